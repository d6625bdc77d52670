#pragma once

#include <cstdint>
#include <type_traits>

namespace plesio::detail {

/// What a reverse sum can add. The integers may be unsigned.
enum class Number : std::uint8_t { none, float32, float64, int32, int64 };

template <class T>
constexpr Number number_of() {
  if (std::is_same_v<T, float>) return Number::float32;
  if (std::is_same_v<T, double>) return Number::float64;
  if (!std::is_integral_v<T> || sizeof(T) < 4) return Number::none;
  return sizeof(T) == 4 ? Number::int32 : Number::int64;
}

/// What a `Sum` is made of, if it is a number or a template of one.
template <class Sum>
inline constexpr Number member_number = number_of<Sum>();
template <template <class> class Template, class T>
inline constexpr Number member_number<Template<T>> = number_of<T>();

}  // namespace plesio::detail
