#pragma once

#include <Kokkos_Core.hpp>
#include <iostream>

namespace plesio::test {

/// If not, it tells ctest that the tests are skipped.
inline bool kokkos_can_start() {
#ifdef KOKKOS_ENABLE_CUDA
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::cout << "[  SKIPPED ] this Kokkos cannot start without a GPU\n";
    return false;
  }
#endif
  return true;
}

}  // namespace plesio::test
