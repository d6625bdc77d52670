#pragma once

// Starts one back end of Kokkos at a time, when it is first needed. `Kokkos::initialize` would
// start them all: CUDA's fails without a driver, and neither it nor OpenMP's survives a fork.

#include <Kokkos_Core.hpp>

namespace plesio::detail::python {

/// Starts `Kokkos::Serial`, unless Kokkos is running.
void start_host();

#ifdef KOKKOS_ENABLE_CUDA
/// A new instance on `stream`. Throws `Error` where Kokkos would end the process.
Kokkos::Cuda start_cuda(int device, cudaStream_t stream);
#endif

}  // namespace plesio::detail::python
