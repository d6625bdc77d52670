#pragma once

/// \file
/// What a function that runs `in_lanes` computes with. Its `Real` is double or float on a GPU, and
/// on a CPU may hold several of those. A `Real` adds, subtracts, multiplies, divides and compares,
/// also with plain numbers, and comparisons combine by `&&`, `||` and `!`.

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <plesio/detail/loops/simd/lane_math.hpp>
#include <plesio/detail/loops/simd/lane_words.hpp>

#ifdef __SYCL_DEVICE_ONLY__
#include <sycl/sycl.hpp>
#endif

namespace plesio {
namespace detail {
#ifdef __SYCL_DEVICE_ONLY__
// Under icpx's default flags, the standard's exp and log of a float keep only four digits.
namespace scalar_math = ::sycl;
#else
namespace scalar_math = ::std;
#endif
}  // namespace detail

/// The int that goes with a `Real`, such as a type. It adds and multiplies.
template <class Real>
using Int = typename detail::IndexOf<Real>::Type;

namespace math {

/// `a` where `condition` holds, and otherwise `b`.
template <class Real>
PLESIO_FUNCTION Real select(bool condition, Real a, std::common_type_t<Real> b) {
  return condition ? a : b;
}

/// Whether `condition` holds in any lane, so that work which few pairs need can be skipped.
PLESIO_FUNCTION bool any(bool condition) { return condition; }

/// The entry of a table. It is a `Real`, or a template of one whose members are all `Real`.
template <class Value>
PLESIO_FUNCTION Value const& lookup(Value const* table, int index) {
  return table[index];
}

/// The same for eight numbers, which lanes find far faster.
template <class Scalar>
PLESIO_FUNCTION Scalar pick(Scalar const (&table)[8], int index) {
  return table[index];
}

/// Takes the whole part out of `x`, which is from 0 to 2²³, and returns that.
template <class Real>
PLESIO_FUNCTION int split(Real& x) {
#ifdef __CUDA_ARCH__
  // Conversions are slower than additions.
  if constexpr (std::is_same_v<Real, double>) {
    double const shifted = __dadd_rd(x, 0x1p52);
    x -= __dadd_rn(shifted, -0x1p52);
    return __double2loint(shifted);
  } else {
    float const shifted = __fadd_rd(x, 0x1p23F);
    x -= __fadd_rn(shifted, -0x1p23F);
    return __float_as_int(shifted) & 0x7FFFFF;
  }
#else
  auto const whole = static_cast<int>(x);
  x -= static_cast<Real>(whole);
  return whole;
#endif
}

using detail::scalar_math::cos;
using detail::scalar_math::erfc;
using detail::scalar_math::exp;
using detail::scalar_math::log;
using detail::scalar_math::sin;
using detail::scalar_math::sqrt;

#ifdef PLESIO_HAS_LANES
/// \cond

template <class T, int bytes>
detail::Lanes<T, bytes> select(detail::LaneFlags<T, bytes> const& condition,
                               std::common_type_t<detail::Lanes<T, bytes>> const& a,
                               std::common_type_t<detail::Lanes<T, bytes>> b) {
  detail::Instructions<T, bytes>::take_where(b.raw, condition.raw, a.raw);
  return b;
}

template <class T, int bytes>
bool any(detail::LaneFlags<T, bytes> const& condition) {
  detail::Lanes<T, bytes> const zero = 0;
  return detail::Instructions<T, bytes>::bits_where_less(zero.raw, select(condition, 1, 0).raw) !=
         0;
}

template <class Value, class T, int bytes>
auto lookup(Value const* table, detail::LaneIndices<T, bytes> const& index) {
  using Words = detail::LaneWords<detail::Lanes<T, bytes>>;
  alignas(bytes) std::uint32_t each[bytes / 4];
  Words::spill(each, index.raw);
  return Words::template gather<Value>(
      [&](int lane) { return table + each[lane * sizeof(T) / 4]; });
}

template <class T, int bytes>
detail::Lanes<T, bytes> pick(T const (&table)[8], detail::LaneIndices<T, bytes> const& index) {
  using Cpu = detail::Instructions<T, bytes>;
  detail::Lanes<T, bytes> x;
  Cpu::pick(x.raw, table, reinterpret_cast<typename Cpu::Flags>(index.raw));
  return x;
}

template <class T, int bytes>
detail::LaneIndices<T, bytes> split(detail::Lanes<T, bytes>& x) {
  detail::Lanes<T, bytes> whole = x;
  detail::Instructions<T, bytes>::floor(whole.raw);
  x -= whole;
  // The sum has the whole part in its lowest bits.
  whole += sizeof(T) == 8 ? 0x1p52 : 0x1p23;
  detail::LaneIndices<T, bytes> index;
  index.raw = reinterpret_cast<decltype(index.raw)>(whole.raw) & 0x7FFFFFU;
  return index;
}

template <class T, int bytes>
detail::Lanes<T, bytes> sqrt(detail::Lanes<T, bytes> x) {
  detail::Instructions<T, bytes>::sqrt(x.raw);
  return x;
}

template <class T, int bytes>
detail::Lanes<T, bytes> rsqrt(detail::Lanes<T, bytes> x) {
  detail::Instructions<T, bytes>::rsqrt(x.raw);
  return x;
}

#define PLESIO_OF_LANES(name)                               \
  template <class T, int bytes>                             \
  detail::Lanes<T, bytes> name(detail::Lanes<T, bytes> x) { \
    detail::lane_math::name(x);                             \
    return x;                                               \
  }
PLESIO_OF_LANES(exp)
PLESIO_OF_LANES(log)
PLESIO_OF_LANES(sin)
PLESIO_OF_LANES(cos)
PLESIO_OF_LANES(erfc)
#undef PLESIO_OF_LANES

/// \endcond
#endif

/// One over the square root, to within two units in the last place. It is faster than either.
template <class Real>
PLESIO_FUNCTION Real rsqrt(Real const& x) {
#ifdef __CUDA_ARCH__
  return ::rsqrt(x);
#else
  return 1 / sqrt(x);
#endif
}

/// These two give `limit` if `x` is not a number.
template <class Real>
PLESIO_FUNCTION Real min(Real const& x, std::common_type_t<Real> const& limit) {
  return select(x < limit, x, limit);
}
template <class Real>
PLESIO_FUNCTION Real max(Real const& x, std::common_type_t<Real> const& limit) {
  return select(x > limit, x, limit);
}

}  // namespace math
}  // namespace plesio
