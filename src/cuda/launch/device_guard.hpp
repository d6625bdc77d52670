#pragma once

#include <cuda_runtime_api.h>

#include <plesio/cuda/check.hpp>

namespace plesio::detail::cuda {

/// Makes a device the calling thread's current one for a while.
class DeviceGuard {
 public:
  explicit DeviceGuard(int device) : device_(device) {
    plesio::cuda::check(cudaGetDevice(&previous_), "asking for the current GPU");
    if (previous_ != device) plesio::cuda::check(cudaSetDevice(device), "choosing the GPU");
  }
  DeviceGuard(DeviceGuard const&) = delete;
  DeviceGuard& operator=(DeviceGuard const&) = delete;
  ~DeviceGuard() {
    if (previous_ != device_) cudaSetDevice(previous_);
  }

 private:
  int device_;
  int previous_ = 0;
};

}  // namespace plesio::detail::cuda
