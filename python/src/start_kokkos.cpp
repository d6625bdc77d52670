// Starts one back end of Kokkos at a time, when it is first needed. `Kokkos::initialize` would
// start them all: CUDA's fails without a driver, and neither it nor OpenMP's survives a fork.

#include "kernels.hpp"

#include <unistd.h>
#include <thread>
#include <tuple>

#include <cstdlib>
#include <map>
#include <mutex>

#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/error.hpp>

#include "base/message.hpp"
#include "spaces/stream.hpp"

namespace plesio::detail::python {
namespace {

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

__global__ void do_nothing() {}

void check(cudaError_t result, int device) {
  if (result == cudaSuccess) return;
  cudaGetLastError();
  throw Error(message("this package cannot use GPU ", device, ": ", cudaGetErrorString(result)));
}

Kokkos::Cuda start_cuda(int device, cudaStream_t stream) {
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

}  // namespace

Context const& context_on(int device, void* stream) {
  // None is ever destroyed: at exit, a stream or a thread may be gone that it would wait for.
  static auto& known = *new std::map<std::tuple<int, void*, std::thread::id>, Context>;
  std::thread::id thread;  // NOLINT(misc-const-correctness): it is set only with CUDA.
#ifdef KOKKOS_ENABLE_CUDA
  if (stream == cudaStreamPerThread) thread = std::this_thread::get_id();
#endif
  static std::mutex mutex;
  std::scoped_lock const lock(mutex);
  auto& own = known[{device, stream, thread}];
  if (own.stream) return own;
  start_host();
  if (device == host) return own = spaces::context_of(Kokkos::Serial());
#ifdef KOKKOS_ENABLE_CUDA
  return own = spaces::context_of(start_cuda(device, static_cast<cudaStream_t>(stream)));
#else
  throw InvalidInput("the positions are on a GPU, but this package was built without CUDA");
#endif
}

}  // namespace plesio::detail::python
