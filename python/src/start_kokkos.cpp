#include "start_kokkos.hpp"

#include <unistd.h>

#include <cstdlib>

#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/error.hpp>

#include "base/message.hpp"

namespace plesio::detail::python {

void start_host() {
  if (Kokkos::is_initialized()) return;
  auto const settings = quiet_settings();
#if KOKKOS_VERSION >= 30700
  Kokkos::Impl::pre_initialize(settings);
  Kokkos::Serial::impl_initialize(settings);
  Kokkos::Impl::post_initialize(settings);
#else
  Kokkos::initialize(settings);
#endif
}

#ifdef KOKKOS_ENABLE_CUDA
namespace {

__global__ void do_nothing() {}

void check(cudaError_t result, int device) {
  if (result == cudaSuccess) return;
  cudaGetLastError();
  throw Error(message("this package cannot use GPU ", device, ": ", cudaGetErrorString(result)));
}

}  // namespace

Kokkos::Cuda start_cuda(int device, cudaStream_t stream) {
  start_host();
  check(cudaSetDevice(device), device);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &capture), device);
  if (capture != cudaStreamCaptureStatusNone) {
    throw InvalidInput("make one call on a stream before you capture a CUDA graph on it");
  }
  // This fails if the kernels were compiled for another kind of GPU.
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, do_nothing), device);

  static pid_t starter = 0;
  if (starter == 0) {
    Kokkos::Cuda::impl_initialize(Kokkos::InitializationSettings().set_device_id(device));
    starter = getpid();
    std::atexit([] {
      if (getpid() == starter) Kokkos::Cuda::impl_finalize();
    });
  }
  return Kokkos::Cuda(stream);
}
#endif

}  // namespace plesio::detail::python
