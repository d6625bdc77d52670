#pragma once

// CUDA names each rounding, and never fuses those.

#include <plesio/detail/host_device.hpp>

namespace plesio::detail {
inline namespace base {

PLESIO_FUNCTION double add(double a, double b) { return __dadd_rn(a, b); }
PLESIO_FUNCTION double multiply(double a, double b) { return __dmul_rn(a, b); }

}  // namespace base
}  // namespace plesio::detail
