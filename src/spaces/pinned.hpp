#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/detail/kokkos_bridge.hpp>

namespace plesio::detail::spaces {

#if KOKKOS_VERSION < 40000 && defined(KOKKOS_ENABLE_CUDA)
using DevicePinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif KOKKOS_VERSION < 40000 && defined(KOKKOS_ENABLE_HIP)
using DevicePinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#elif defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
using DevicePinnedSpace = Kokkos::SharedHostPinnedSpace;
#else
using DevicePinnedSpace = Kokkos::HostSpace;
#endif

/// A `T` in the host's memory that kernels can write to. It spares a small result its copy.
template <class ExecutionSpace, class T>
using Pinned = Kokkos::View<
    T, std::conditional_t<runs_on_host<ExecutionSpace>, Kokkos::HostSpace, DevicePinnedSpace>>;

}  // namespace plesio::detail::spaces
