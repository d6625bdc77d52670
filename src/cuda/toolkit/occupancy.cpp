#include <algorithm>
#include <array>
#include <limits>
#include <ostream>

#include <plesio/cuda/check.hpp>
#include <plesio/cuda/occupancy.hpp>
#include <plesio/detail/arithmetic.hpp>
#include <plesio/error.hpp>

#include "base/message.hpp"

namespace plesio::cuda {
namespace {

using plesio::detail::divide_up;
using plesio::detail::message;
using plesio::detail::round_up;

constexpr int unlimited = std::numeric_limits<int>::max();
constexpr std::size_t kibibyte = 1024;

/// A multiprocessor has four schedulers. Each has its own quarter of the registers, and hands them
/// to its warps in units of 256.
int blocks_by_registers(cudaFuncAttributes const& kernel, cudaDeviceProp const& device, int warps) {
  constexpr int schedulers = 4;
  int const per_warp = round_up(kernel.numRegs * device.warpSize, 256);
  if (per_warp == 0) return unlimited;
  if (per_warp * round_up(warps, schedulers) > device.regsPerBlock) return 0;
  return device.regsPerMultiprocessor / schedulers / per_warp * schedulers / warps;
}

/// Shared memory is carved out of the L1 cache in a few fixed sizes: the least that holds `bytes`.
std::size_t carveout(cudaDeviceProp const& device, std::size_t bytes) {
  bool const turing = device.major == 7 && device.minor == 5;
  if (turing) bytes = std::max(bytes, 32 * kibibyte);
  for (std::size_t const size : {0, 8, 16, 32, 64, 100, 132, 164, 196}) {
    if (bytes <= size * kibibyte)
      return std::min(size * kibibyte, device.sharedMemPerMultiprocessor);
  }
  return device.sharedMemPerMultiprocessor;
}

int blocks_by_shared_memory(cudaFuncAttributes const& kernel, cudaDeviceProp const& device,
                            std::size_t dynamic_bytes) {
  auto const allowed = static_cast<std::size_t>(std::max(kernel.maxDynamicSharedSizeBytes, 0));
  std::size_t const used = kernel.sharedSizeBytes + dynamic_bytes;
  if (dynamic_bytes > allowed ||
      used > std::max(device.sharedMemPerBlock, device.sharedMemPerBlockOptin)) {
    return 0;
  }
  std::size_t const unit = device.major >= 8 ? 128 : 256;
  std::size_t const per_block = round_up(used + device.reservedSharedMemPerBlock, unit);
  if (per_block == 0) return unlimited;
  std::size_t preferred = device.sharedMemPerMultiprocessor;
  if (kernel.preferredShmemCarveout >= 0)
    preferred = preferred * kernel.preferredShmemCarveout / 100;
  return static_cast<int>(carveout(device, std::max(preferred, per_block)) / per_block);
}

}  // namespace

Occupancy occupancy(cudaFuncAttributes const& kernel, cudaDeviceProp const& device, int block_size,
                    std::size_t dynamic_shared_bytes) {
  if (block_size <= 0) throw InvalidInput(message("block size ", block_size, " is not positive"));
  if (device.warpSize <= 0 || device.maxThreadsPerMultiProcessor < device.warpSize ||
      device.maxBlocksPerMultiProcessor <= 0 || device.regsPerMultiprocessor <= 0) {
    throw InvalidInput("the device's warp size and its limits per multiprocessor must be positive");
  }
  if (block_size > device.maxThreadsPerBlock) return {0, 0, Resource::threads};

  int const warps = divide_up(block_size, device.warpSize);
  int const most_warps = device.maxThreadsPerMultiProcessor / device.warpSize;
  int const by_registers = blocks_by_registers(kernel, device, warps);
  // A kernel's own limit comes from its launch bounds or from its registers; name the right one.
  bool const over_bounds = block_size > kernel.maxThreadsPerBlock && by_registers > 0;
  std::array<int, 4> const limits{over_bounds ? 0 : most_warps / warps,
                                  device.maxBlocksPerMultiProcessor, by_registers,
                                  blocks_by_shared_memory(kernel, device, dynamic_shared_bytes)};
  auto const* const least = std::min_element(limits.begin(), limits.end());
  return {*least, static_cast<double>(*least * warps) / most_warps,
          static_cast<Resource>(least - limits.begin())};
}

cudaDeviceProp current_device() {
  int index = 0;
  check(cudaGetDevice(&index), "finding the current device");
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, index), "reading the device's properties");
  return device;
}

cudaFuncAttributes attributes(void const* kernel) {
  cudaFuncAttributes result{};
  check(cudaFuncGetAttributes(&result, kernel), "reading a kernel's attributes");
  return result;
}

std::ostream& operator<<(std::ostream& out, Resource resource) {
  constexpr std::array names{"threads", "blocks", "registers", "shared memory"};
  return out << names.at(static_cast<std::size_t>(resource));
}

std::ostream& operator<<(std::ostream& out, Occupancy const& occupancy) {
  return out << occupancy.blocks << " blocks per multiprocessor ("
             << std::lround(100 * occupancy.fraction) << "% of its warps), limited by "
             << occupancy.limit;
}

void check(cudaError_t result, char const* action) {
  using plesio::detail::message;
  if (result == cudaSuccess) return;
  // The exception now carries the error; left in place, it would fail the caller's next check.
  static_cast<void>(cudaGetLastError());

  int index = 0;
  cudaDeviceProp device{};
  if ((result == cudaErrorNoKernelImageForDevice || result == cudaErrorInvalidDeviceFunction) &&
      cudaGetDevice(&index) == cudaSuccess &&
      cudaGetDeviceProperties(&device, index) == cudaSuccess) {
    throw Error(message(action, ": this binary has no code for the ", device.name,
                        " (compute capability ", device.major, '.', device.minor,
                        "); rebuild it with CMAKE_CUDA_ARCHITECTURES=", device.major,
                        device.minor));
  }
  throw Error(
      message(action, ": ", cudaGetErrorString(result), " (", cudaGetErrorName(result), ')'));
}

}  // namespace plesio::cuda
