#pragma once

#include <locale>
#include <sstream>
#include <string>

#include <plesio/triple.hpp>

namespace plesio::detail {
inline namespace base {

inline std::ostream& operator<<(std::ostream& out, Vector const& v) {
  return out << '(' << v[0] << ", " << v[1] << ", " << v[2] << ')';
}

/// A number of which three digits are worth showing.
struct Rough {
  double value;
};

inline std::ostream& operator<<(std::ostream& out, Rough const& number) {
  auto const precision = out.precision(3);
  out << number.value;
  out.precision(precision);
  return out;
}

/// Joins the parts of an error message.
template <class... Parts>
std::string message(Parts const&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(10);
  (out << ... << parts);
  return out.str();
}

}  // namespace base
}  // namespace plesio::detail
