#pragma once

// The way into the native kernels, for code that nvcc need not compile.

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <plesio/cuda/launch_shape.hpp>

#include "search/backend.hpp"

namespace plesio::detail {

/// The device memory that native kernels need besides the job's arrays.
struct CudaScratch {
  /// Of a cooperative kernel.
  static constexpr int max_blocks = 1024;

  unsigned drawn;
  std::int64_t block_sums[max_blocks];
  Survey surveys[max_blocks];
  /// Room for one group of masks that nothing reads.
  alignas(16) unsigned spilled_notes[4 * (1 + tile_size)];
};

/// Where native kernels run.
struct CudaContext {
  int device_index;
  cudaDeviceProp device;
  cudaStream_t stream;
  CudaScratch* scratch;
  /// Pinned host memory, which a copy reaches sooner.
  Status* status;
  /// Keeps the stream and that memory alive.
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
