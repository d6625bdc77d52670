#pragma once

// See spaces/gpu.hpp.

#include <hip/hip_runtime_api.h>

#include <cmath>
#include <tuple>

#include <plesio/error.hpp>

#include "base/memory.hpp"
#include "base/message.hpp"

namespace plesio::detail::spaces::gpu {

inline constexpr char const* mpi_memory = "rocm";

class KeptDevice : NoCopy {
 public:
  KeptDevice() : is_known_(hipGetDevice(&device_) == hipSuccess) {}
  ~KeptDevice() {
    if (is_known_) std::ignore = hipSetDevice(device_);
  }

 private:
  int device_ = 0;
  bool is_known_;
};

inline void check(hipError_t result, char const* words = "HIP failed: ") {
  if (result != hipSuccess) throw Error(message(words, hipGetErrorString(result)));
}

inline void require_device() {
  int devices = 0;
  check(hipGetDeviceCount(&devices), "this build of Plesio needs a GPU: ");
}

inline void* queue_of(Space const& exec) { return exec.hip_stream(); }
inline Space instance_on(void* queue) { return Space(static_cast<hipStream_t>(queue)); }
inline bool is_on(Space const& /*exec*/, void* /*queue*/) { return true; }

inline void enter(void* queue, bool is_new_thread) {
  check(hipSetDevice(Space().hip_device()));
  // This one handle stands for another stream in each thread.
  if (queue == hipStreamPerThread && is_new_thread) check(hipDeviceSynchronize());
}

inline void wait(Space const& exec) { check(hipStreamSynchronize(exec.hip_stream())); }

inline void copy_to_host(Space const& exec, void* host, void const* device, std::size_t bytes) {
  check(hipMemcpyAsync(host, device, bytes, hipMemcpyDefault, exec.hip_stream()));
  wait(exec);
}

inline void copy_to_device(Space const& exec, void* device, void const* host, std::size_t bytes) {
  check(hipMemcpyAsync(device, host, bytes, hipMemcpyDefault, exec.hip_stream()));
  wait(exec);
}

inline bool is_capturing(Space const& exec) {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  check(hipStreamIsCapturing(exec.hip_stream(), &status));
  if (status == hipStreamCaptureStatusNone) return false;
  throw InvalidInput("a HIP graph cannot capture Plesio's calls: end the capture first");
}

inline double free_bytes(Space const& exec) {
  int integrated = 0;
  std::size_t bytes = 0;
  std::size_t total = 0;
  // A GPU that shares the host's memory counts cached files as used, though they give way.
  check(hipDeviceGetAttribute(&integrated, hipDeviceAttributeIntegrated, exec.hip_device()));
  if (integrated != 0) return free_host_bytes();
  KeptDevice const kept;
  bool const known =
      hipSetDevice(exec.hip_device()) == hipSuccess && hipMemGetInfo(&bytes, &total) == hipSuccess;
  return known ? static_cast<double>(bytes) : HUGE_VAL;
}

inline Reader reader_of(void const* memory) {
  hipPointerAttribute_t found{};
  if (hipPointerGetAttributes(&found, memory) != hipSuccess) {
    std::ignore = hipGetLastError();
    return Reader::any;
  }
  if (found.type == hipMemoryTypeDevice) return Reader::device;
  if (found.type != hipMemoryTypeUnregistered) return Reader::any;
  int reads_host = 0;
  check(hipDeviceGetAttribute(&reads_host, hipDeviceAttributePageableMemoryAccess,
                              Space().hip_device()));
  return reads_host != 0 ? Reader::any : Reader::host;
}

}  // namespace plesio::detail::spaces::gpu
