#pragma once

// Double arithmetic that rounds alike on every back end. A fused multiply-add would move pairs
// across the cutoff and particles across cell faces, so `add` and `multiply` each round.

#include <cstdint>

#include <plesio/box.hpp>
#include <plesio/detail/host_device.hpp>

#ifdef __CUDA_ARCH__
#include <plesio/detail/rounding/cuda.hpp>
#elif defined(__HIP_DEVICE_COMPILE__)
#include <plesio/detail/rounding/hip.hpp>
#else
#include <plesio/detail/rounding/plain.hpp>
#endif

namespace plesio::detail {
inline namespace base {

PLESIO_FUNCTION double dot(Vector const& a, Vector const& b) {
  return add(add(multiply(a[0], b[0]), multiply(a[1], b[1])), multiply(a[2], b[2]));
}

/// The sum of `rows`, each times its weight.
template <class Weight>
PLESIO_FUNCTION Vector combine(Triple<Weight> const& weights, Triple<Vector> const& rows) {
  Vector const w{static_cast<double>(weights[0]), static_cast<double>(weights[1]),
                 static_cast<double>(weights[2])};
  Vector sum{};
  for (int k = 0; k < 3; ++k) sum[k] = dot(w, {rows[0][k], rows[1][k], rows[2][k]});
  return sum;
}

/// The vectors of `box`, with zeros on open axes.
PLESIO_FUNCTION Triple<Vector> periodic_vectors(Box const& box) {
  Triple<Vector> vectors{};
  for (int a = 0; a < 3; ++a) {
    if (box.is_periodic(a)) vectors[a] = box.vector(a);
  }
  return vectors;
}

/// Rounds down a value that fits an int. Baseline x86-64 would call a function for `std::floor`.
PLESIO_FUNCTION int floor_to_int(double value) {
#ifdef __CUDA_ARCH__
  return __double2int_rd(value);
#else
  int const truncated = static_cast<int>(value);
  return truncated - static_cast<int>(value < truncated);
#endif
}

template <class T>
PLESIO_FUNCTION constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
PLESIO_FUNCTION constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
PLESIO_FUNCTION constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
PLESIO_FUNCTION constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

/// Divides by a positive `divisor`, and rounds towards minus infinity. Most quotients are -1, 0 or
/// 1, and those take no division.
PLESIO_FUNCTION constexpr int divide_down(int value, int divisor) {
  if (value >= -divisor && value / 2 < divisor) {
    return value < 0 ? -1 : static_cast<int>(value >= divisor);
  }
  return value >= 0 ? value / divisor : -1 - (-1 - value) / divisor;
}

/// The first number from `low` up to `high` that is not `before`, as `std::partition_point` finds.
template <class Before>
PLESIO_FUNCTION int partition_point(int low, int high, Before const& before) {
  while (low < high) {
    int const middle = low + (high - low) / 2;
    if (before(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// The next state of a hash. Another state or another value alone always gives another result.
PLESIO_FUNCTION std::uint64_t mixed(std::uint64_t state, std::uint64_t value) {
  state = (state + value + 1) * 0x9E3779B97F4A7C15U;
  state = (state ^ (state >> 32U)) * 0xD6E8FEB86659FD93U;
  return state ^ (state >> 32U);
}

/// Spreads the bits of an id over 32.
PLESIO_FUNCTION std::uint32_t hash_of(std::int64_t value) {
  return static_cast<std::uint32_t>(mixed(UINT64_MAX, value) >> 32U);
}

PLESIO_FUNCTION int count_bits(std::uint32_t mask) {
#ifdef __CUDA_ARCH__
  return __popc(mask);
#else
  return __builtin_popcount(mask);
#endif
}

PLESIO_FUNCTION int lowest_bit(std::uint32_t mask) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(mask)) - 1;
#else
  return __builtin_ctz(mask);
#endif
}

/// On the host a table replaces a shift, because baseline x86-64 cannot shift the lanes of a vector
/// by different amounts, and a loop would stay scalar.
class BitTable {
 public:
  constexpr BitTable() {
    for (unsigned k = 0; k < 32; ++k) values_[k] = 1U << k;
  }

  /// Bit `k` if `condition` holds.
  template <bool on_host>
  [[nodiscard]] PLESIO_FUNCTION std::uint32_t bit_if(bool condition, int k) const {
    return (on_host ? values_[k] : 1U << k) & -static_cast<std::uint32_t>(condition);
  }

 private:
  std::uint32_t values_[32]{};
};

}  // namespace base
}  // namespace plesio::detail
