#pragma once

#include <cstdint>

#include <plesio/detail/host_device.hpp>

namespace plesio::detail {
inline namespace base {

/// Stands in for atomics where only one thread can reach the memory. Real ones would take a CPU
/// several times as long.
struct PlainAtomics {
  template <class T>
  PLESIO_FUNCTION static T add(T* address, T value) {
    T const before = *address;
    *address = before + value;
    return before;
  }
  template <class T>
  PLESIO_FUNCTION static void max(T* address, T value) {
    if (*address < value) *address = value;
  }
  PLESIO_FUNCTION static int compare_exchange(int* address, int expected, int value) {
    int const before = *address;
    if (before == expected) *address = value;
    return before;
  }
  PLESIO_FUNCTION static void clear_bits(std::uint32_t* address, std::uint32_t bits) {
    *address &= ~bits;
  }
};

}  // namespace base
}  // namespace plesio::detail
