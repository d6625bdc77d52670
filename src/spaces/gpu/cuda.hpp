#pragma once

// See spaces/gpu.hpp.

#include <cmath>
#include <cstring>
#include <memory>

#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/error.hpp>

#include "base/cuda_driver.hpp"
#include "base/memory.hpp"
#include "base/message.hpp"

namespace plesio::detail::spaces::gpu {

using KeptDevice = KeptContext;

// Memory from `cudaMallocAsync`, the default of Kokkos 4.2 to 4.4, does not work with CUDA IPC.
#ifdef KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC
inline constexpr char const* mpi_memory = "";
#else
inline constexpr char const* mpi_memory = "cuda";
#endif

inline void check(cudaError_t result, char const* words = "CUDA failed: ") {
  if (result != cudaSuccess) throw Error(message(words, cudaGetErrorString(result)));
}

inline void require_device() {
  int devices = 0;
  check(cudaGetDeviceCount(&devices), "this build of Plesio needs a GPU: ");
}

inline void* queue_of(Space const& exec) { return exec.cuda_stream(); }
inline Space instance_on(void* queue) { return Space(static_cast<cudaStream_t>(queue)); }
inline bool is_on(Space const& /*exec*/, void* /*queue*/) { return true; }

inline void enter(void* queue, bool is_new_thread) {
  // Kokkos makes its GPU the current one only when it launches a kernel.
  cudaSetDevice(Space().cuda_device());
  // This one handle stands for another stream in each thread.
  if (queue == cudaStreamPerThread && is_new_thread) cudaDeviceSynchronize();
}

inline void wait(Space const& exec) { check(cudaStreamSynchronize(exec.cuda_stream())); }

/// A few bytes come from a GPU soonest if a kernel writes them to pinned memory. Pinning takes
/// long, so each host thread keeps one page.
class PinnedPage : NoCopy {
 public:
  static constexpr std::size_t size = 4096;

  PinnedPage() {
    if (cudaHostRegister(data(), size, cudaHostRegisterPortable | cudaHostRegisterMapped) !=
            cudaSuccess ||
        cudaHostGetDevicePointer(&mapped_, data(), 0) != cudaSuccess) {
      cudaGetLastError();
    }
  }
  ~PinnedPage() { cudaHostUnregister(data()); }

  [[nodiscard]] void* data() const { return page_.get(); }
  /// Its address for kernels, or null if it could not be pinned.
  [[nodiscard]] void* mapped() const { return mapped_; }

 private:
  struct alignas(size) Page {
    char bytes[size];
  };

  std::unique_ptr<Page> page_ = std::make_unique<Page>();
  void* mapped_ = nullptr;
};

struct CopyBytes {
  char* target;
  char const* source;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const { target[n] = source[n]; }
};

inline void copy_to_device(Space const& exec, void* device, void const* host, std::size_t bytes) {
  check(cudaMemcpyAsync(device, host, bytes, cudaMemcpyDefault, exec.cuda_stream()));
  wait(exec);
}

inline void copy_to_host(Space const& exec, void* host, void const* device, std::size_t bytes) {
  thread_local PinnedPage const page;
  if (bytes > PinnedPage::size || page.mapped() == nullptr) {
    check(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDefault, exec.cuda_stream()));
    wait(exec);
    return;
  }
  Kokkos::parallel_for(
      "plesio::read", range(exec, static_cast<std::int64_t>(bytes)),
      CopyBytes{static_cast<char*>(page.mapped()), static_cast<char const*>(device)});
  wait(exec);
  std::memcpy(host, page.data(), bytes);
}

inline bool is_capturing(Space const& exec) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(exec.cuda_stream(), &status));
  return status != cudaStreamCaptureStatusNone;
}

/// Only CUDA has this. The others refuse to be captured.
inline void attach_to_graph(Space const& exec, Owner const& token) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(exec.cuda_stream(), &status, nullptr, &graph));
  cudaUserObject_t object = nullptr;
  auto const release = [](void* held) { delete static_cast<Owner*>(held); };
  check(
      cudaUserObjectCreate(&object, new Owner(token), release, 1, cudaUserObjectNoDestructorSync));
  check(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
}

inline double free_bytes(Space const& exec) {
  int integrated = 0;
  std::size_t bytes = 0;
  std::size_t total = 0;
  // A GPU that shares the host's memory counts cached files as used, though they give way.
  cudaDeviceGetAttribute(&integrated, cudaDevAttrIntegrated, exec.cuda_device());
  if (integrated != 0) return free_host_bytes();
  KeptDevice const kept;
  bool const known = cudaSetDevice(exec.cuda_device()) == cudaSuccess &&
                     cudaMemGetInfo(&bytes, &total) == cudaSuccess;
  return known ? static_cast<double>(bytes) : HUGE_VAL;
}

inline Reader reader_of(void const* memory) {
  cudaPointerAttributes found{};
  if (cudaPointerGetAttributes(&found, memory) != cudaSuccess) {
    cudaGetLastError();
    return Reader::any;
  }
  if (found.type == cudaMemoryTypeDevice) return Reader::device;
  if (found.type != cudaMemoryTypeUnregistered) return Reader::any;
  int reads_host = 0;
  cudaDeviceGetAttribute(&reads_host, cudaDevAttrPageableMemoryAccess, Space().cuda_device());
  return reads_host != 0 ? Reader::any : Reader::host;
}

}  // namespace plesio::detail::spaces::gpu
