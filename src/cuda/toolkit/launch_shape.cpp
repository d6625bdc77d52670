#include <algorithm>
#include <ostream>

#include <plesio/cuda/launch_shape.hpp>
#include <plesio/detail/arithmetic.hpp>
#include <plesio/error.hpp>

#include "base/message.hpp"

namespace plesio::cuda {
namespace {

using plesio::detail::divide_up;
using plesio::detail::message;

/// The resident blocks per multiprocessor, which must be some.
int resident_blocks(cudaFuncAttributes const& kernel, cudaDeviceProp const& device, int block_size,
                    std::size_t shared_bytes) {
  auto const resident = occupancy(kernel, device, block_size, shared_bytes);
  if (resident.blocks > 0) return resident.blocks;
  throw InvalidInput(message("a block of ", block_size, " threads with ", shared_bytes,
                             " bytes of dynamic shared memory cannot run: it needs more ",
                             resident.limit, " than the kernel may have"));
}

}  // namespace

int best_block_size(cudaFuncAttributes const& kernel, cudaDeviceProp const& device,
                    std::size_t dynamic_shared_bytes) {
  int best = std::min(device.warpSize, kernel.maxThreadsPerBlock);
  int most_threads = best * resident_blocks(kernel, device, best, dynamic_shared_bytes);
  for (int size = 2 * device.warpSize; size <= device.maxThreadsPerBlock; size += device.warpSize) {
    int const threads = size * occupancy(kernel, device, size, dynamic_shared_bytes).blocks;
    if (threads < most_threads) continue;
    most_threads = threads;
    best = size;
  }
  return best;
}

LaunchShape maximal_launch(cudaFuncAttributes const& kernel, cudaDeviceProp const& device,
                           int block_size, std::size_t dynamic_shared_bytes) {
  int const blocks = resident_blocks(kernel, device, block_size, dynamic_shared_bytes);
  return {dim3(blocks * device.multiProcessorCount), block_size, dynamic_shared_bytes};
}

LaunchShape covering_launch(std::int64_t items, cudaDeviceProp const& device, int block_size,
                            std::size_t dynamic_shared_bytes) {
  if (items < 0) throw InvalidInput(message("cannot launch threads for ", items, " items"));
  if (block_size <= 0 || block_size > device.maxThreadsPerBlock) {
    throw InvalidInput(
        message("block size ", block_size, " is outside 1 to ", device.maxThreadsPerBlock));
  }
  if (*std::min_element(device.maxGridSize, device.maxGridSize + 3) <= 0) {
    throw InvalidInput("the device's grid limits must be positive");
  }
  auto const size = static_cast<std::uint64_t>(block_size);
  auto const blocks = std::max<std::uint64_t>(divide_up<std::uint64_t>(items, size), 1);
  auto const most_x = std::min<std::uint64_t>(device.maxGridSize[0], (1ULL << 31U) / size);
  auto const z = divide_up<std::uint64_t>(blocks, most_x * device.maxGridSize[1]);
  if (z > static_cast<std::uint64_t>(device.maxGridSize[2])) {
    throw InvalidInput(message(items, " items are more than one grid of this device can cover"));
  }
  // Equal shares along each axis leave fewer idle blocks than filling x to its limit.
  auto const y = divide_up(blocks, most_x * z);
  auto const x = divide_up(blocks, y * z);
  return {dim3(x, y, z), block_size, dynamic_shared_bytes};
}

std::ostream& operator<<(std::ostream& out, LaunchShape const& shape) {
  return out << "<<<(" << shape.grid.x << ", " << shape.grid.y << ", " << shape.grid.z << "), "
             << shape.block_size << ", " << shape.shared_bytes << ">>>";
}

}  // namespace plesio::cuda
