#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <iosfwd>

namespace plesio::cuda {

/// What a multiprocessor can run out of.
enum class Resource : std::uint8_t { threads, blocks, registers, shared_memory };

/// How much of a kernel is resident on one multiprocessor at a time.
struct Occupancy {
  /// The most resident blocks; 0 if the kernel cannot be launched like this.
  int blocks = 0;
  /// The resident warps as a share of the most that the multiprocessor holds.
  double fraction = 0;
  /// What keeps out one more block. If several do, the first in the order of `Resource`.
  Resource limit = Resource::threads;
};

/// Arithmetic alone, so it needs no GPU. Exact from compute capability 7.0 on.
/// Throws `InvalidInput` if `block_size` or one of the device's limits is not positive.
[[nodiscard]] Occupancy occupancy(cudaFuncAttributes const& kernel, cudaDeviceProp const& device,
                                  int block_size, std::size_t dynamic_shared_bytes = 0);

/// The properties of the current device. It is a slow query: keep the result.
[[nodiscard]] cudaDeviceProp current_device();

/// The attributes of a `__global__` function on the current device.
[[nodiscard]] cudaFuncAttributes attributes(void const* kernel);

template <class... Parameters>
[[nodiscard]] cudaFuncAttributes attributes(void (*kernel)(Parameters...)) {
  return attributes(reinterpret_cast<void const*>(kernel));
}

/// The occupancy of a `__global__` function on the current device.
template <class... Parameters>
[[nodiscard]] Occupancy occupancy(void (*kernel)(Parameters...), int block_size,
                                  std::size_t dynamic_shared_bytes = 0) {
  return occupancy(attributes(kernel), current_device(), block_size, dynamic_shared_bytes);
}

std::ostream& operator<<(std::ostream& out, Resource resource);
std::ostream& operator<<(std::ostream& out, Occupancy const& occupancy);

}  // namespace plesio::cuda
