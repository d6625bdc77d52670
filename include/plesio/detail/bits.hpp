#pragma once

#include <cstdint>

#include <plesio/detail/host_device.hpp>

namespace plesio::detail {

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

}  // namespace plesio::detail
