#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <iosfwd>

#include <plesio/cuda/occupancy.hpp>

namespace plesio::cuda {

/// The arguments of a launch: `kernel<<<shape.grid, shape.block_size, shape.shared_bytes>>>`.
struct LaunchShape {
  dim3 grid;
  int block_size = 0;
  std::size_t shared_bytes = 0;

  [[nodiscard]] std::int64_t blocks() const { return std::int64_t{grid.x} * grid.y * grid.z; }
  [[nodiscard]] std::int64_t threads() const { return blocks() * block_size; }
};

/// The block size, in whole warps, that keeps the most threads resident; the largest of equals.
/// Throws `InvalidInput` if no block of the kernel fits.
[[nodiscard]] int best_block_size(cudaFuncAttributes const& kernel, cudaDeviceProp const& device,
                                  std::size_t dynamic_shared_bytes = 0);

/// As many blocks as the whole device keeps resident, for a persistent kernel that loops over its
/// work. Throws `InvalidInput`, naming the resource, if not even one block fits.
[[nodiscard]] LaunchShape maximal_launch(cudaFuncAttributes const& kernel,
                                         cudaDeviceProp const& device, int block_size,
                                         std::size_t dynamic_shared_bytes = 0);

/// A thread for each of `items`, and at least one block. The grid folds into y, and then z, so that
/// x never spans more than 2^31 threads. Kernels compare `thread_index()` with `items`.
/// Throws `InvalidInput` if `items` is negative or the device cannot launch such a grid.
[[nodiscard]] LaunchShape covering_launch(std::int64_t items, cudaDeviceProp const& device,
                                          int block_size, std::size_t dynamic_shared_bytes = 0);

/// `best_block_size` for a `__global__` function on the current device.
template <class... Parameters>
[[nodiscard]] int best_block_size(void (*kernel)(Parameters...),
                                  std::size_t dynamic_shared_bytes = 0) {
  return best_block_size(attributes(kernel), current_device(), dynamic_shared_bytes);
}

/// `maximal_launch` for a `__global__` function on the current device.
template <class... Parameters>
[[nodiscard]] LaunchShape maximal_launch(void (*kernel)(Parameters...), int block_size,
                                         std::size_t dynamic_shared_bytes = 0) {
  return maximal_launch(attributes(kernel), current_device(), block_size, dynamic_shared_bytes);
}

std::ostream& operator<<(std::ostream& out, LaunchShape const& shape);

#ifdef __CUDACC__
/// The calling thread's place among all threads of a folded grid of one-dimensional blocks.
__device__ inline std::int64_t thread_index() {
  std::int64_t const block =
      blockIdx.x + gridDim.x * (blockIdx.y + std::int64_t{gridDim.y} * blockIdx.z);
  return block * blockDim.x + threadIdx.x;
}

/// The number of threads in the grid: the stride of a persistent kernel's loop.
__device__ inline std::int64_t thread_count() {
  return std::int64_t{gridDim.x} * gridDim.y * gridDim.z * blockDim.x;
}
#endif

}  // namespace plesio::cuda
