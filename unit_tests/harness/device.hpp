#pragma once

#include <Kokkos_Core.hpp>
#include <iostream>

#include "spaces/gpu.hpp"

namespace plesio::test {

/// If not, it tells ctest that the tests are skipped.
inline bool kokkos_can_start() try {
  detail::spaces::gpu::require_device();
  return true;
} catch (std::exception const& error) {
  std::cout << "[  SKIPPED ] " << error.what() << '\n';
  return false;
}

}  // namespace plesio::test
