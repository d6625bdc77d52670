#pragma once

// For the host and for SYCL. The library is compiled with -ffp-contract=off, and says so by
// PLESIO_UNFUSED. In a caller's code, whose flags may be any, each result passes through a
// volatile.

#include <plesio/detail/host_device.hpp>

namespace plesio::detail {
inline namespace base {

#ifdef PLESIO_UNFUSED
using Rounded = double;
#else
using Rounded = double volatile;
#endif

PLESIO_FUNCTION double add(double a, double b) {
  Rounded const sum = a + b;
  return sum;
}

PLESIO_FUNCTION double multiply(double a, double b) {
  Rounded const product = a * b;
  return product;
}

}  // namespace base
}  // namespace plesio::detail
