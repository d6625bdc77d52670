#pragma once

// HIP's `__dmul_rn` is a plain product, which the compiler may fuse. It cannot see through `asm`.

#include <plesio/detail/host_device.hpp>

namespace plesio::detail {
inline namespace base {

PLESIO_FUNCTION double rounded(double value) {
  asm("" : "+v"(value));
  return value;
}

PLESIO_FUNCTION double add(double a, double b) { return rounded(a + b); }
PLESIO_FUNCTION double multiply(double a, double b) { return rounded(a * b); }

}  // namespace base
}  // namespace plesio::detail
