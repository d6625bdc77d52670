#pragma once

// The way into the native kernels, for code that nvcc need not compile.

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <plesio/cuda/launch_shape.hpp>

#include "core/steps.hpp"

namespace plesio::detail {

/// The device memory that native kernels need besides the job's arrays.
struct CudaScratch {
  static constexpr int max_scan_blocks = 1024;

  unsigned drawn;
  std::int64_t block_sums[max_scan_blocks];
};

/// Where native kernels run.
struct CudaContext {
  int device_index;
  cudaDeviceProp device;
  cudaStream_t stream;
  CudaScratch* scratch;
  /// Keeps the stream and the scratch memory alive.
  std::shared_ptr<void> owner;
};

/// Throws `Error` if the library has no code for the device.
std::unique_ptr<Steps> cuda_steps(CudaContext context);

struct KernelReport {
  std::string name;
  cudaFuncAttributes attributes;
  int block_size;
};

/// Each native kernel, as it would be launched on the current device.
std::vector<KernelReport> report_kernels();

}  // namespace plesio::detail
