#include <cuda_occupancy.h>

#include <array>
#include <set>

#include <plesio/cuda/launch_shape.hpp>
#include <plesio/cuda/occupancy.hpp>

#include "base/message.hpp"
#include "cuda/devices.hpp"
#include "harness/errors.hpp"

namespace plesio::test {
namespace {

using cuda::Resource;
using detail::message;

/// Compares one case with the toolkit's calculator, and adds its limit to `seen`.
testing::AssertionResult agrees_with_toolkit(cudaFuncAttributes const& kernel,
                                             cudaDeviceProp const& device, int block_size,
                                             std::size_t dynamic, std::set<Resource>& seen) {
  cudaOccDeviceProp const properties(device);
  cudaOccFuncAttributes const attributes(kernel);
  cudaOccDeviceState state;
  state.carveoutConfig = kernel.preferredShmemCarveout;
  cudaOccResult expected{};
  auto const error = cudaOccMaxActiveBlocksPerMultiprocessor(&expected, &properties, &attributes,
                                                             &state, block_size, dynamic);
  auto const found = cuda::occupancy(kernel, device, block_size, dynamic);
  seen.insert(found.limit);
  std::array const limits{expected.blockLimitWarps, expected.blockLimitBlocks,
                          expected.blockLimitRegs, expected.blockLimitSharedMem};
  if (error == CUDA_OCC_SUCCESS && found.blocks == expected.activeBlocksPerMultiprocessor &&
      limits.at(static_cast<std::size_t>(found.limit)) == found.blocks) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << message("sm_", device.major, device.minor, ", ", kernel.numRegs, " registers, ",
                    block_size, " threads, ", dynamic, " bytes, carveout ", state.carveoutConfig,
                    ": ", found, ", but the toolkit says ", expected.activeBlocksPerMultiprocessor);
}

TEST(Occupancy, EqualsTheToolkitsForAnyRegistersAndBlockSize) {
  std::set<Resource> seen;
  for (auto const& device : described_devices()) {
    for (int registers = 0; registers <= 255; ++registers) {
      for (int size = 1; size <= 1100; size += 7) {
        ASSERT_TRUE(agrees_with_toolkit(described_kernel(registers), device, size, 0, seen));
      }
    }
  }
  EXPECT_EQ(seen, (std::set{Resource::threads, Resource::blocks, Resource::registers}));
}

TEST(Occupancy, EqualsTheToolkitsForAnySharedMemoryAndCarveout) {
  std::set<Resource> seen;
  for (auto const& device : described_devices()) {
    for (int n = 0; n < 14; ++n) {
      auto kernel = described_kernel(32, 1000);
      kernel.preferredShmemCarveout = std::array{-1, 0, 5, 25, 50, 80, 100}.at(n / 2);
      if (n % 2 == 1) {
        kernel.maxDynamicSharedSizeBytes = static_cast<int>(device.sharedMemPerBlockOptin) - 1000;
      }
      for (std::size_t dynamic = 0; dynamic < 240'000; dynamic += 97) {
        ASSERT_TRUE(agrees_with_toolkit(kernel, device, 64, dynamic, seen));
      }
    }
  }
  EXPECT_EQ(seen.count(Resource::shared_memory), 1U);
}

TEST(Occupancy, NamesTheLimitingResource) {
  auto const describe = [](int registers, std::size_t shared, int size) {
    return message(cuda::occupancy(described_kernel(registers, shared), hopper(), size));
  };
  EXPECT_EQ(describe(16, 0, 256),
            "8 blocks per multiprocessor (100% of its warps), limited by threads");
  EXPECT_EQ(describe(16, 0, 32),
            "32 blocks per multiprocessor (50% of its warps), limited by blocks");
  EXPECT_TRUE(contains(describe(128, 0, 256),
                       "2 blocks per multiprocessor (25% of its warps), limited by registers"));
  EXPECT_TRUE(contains(describe(16, 40000, 256),
                       "5 blocks per multiprocessor (63% of its warps), limited by shared memory"));
}

TEST(Occupancy, IsZeroBeyondAKernelsLaunchBounds) {
  auto kernel = described_kernel(32);
  kernel.maxThreadsPerBlock = 128;
  EXPECT_EQ(cuda::occupancy(kernel, hopper(), 128).blocks, 16);
  EXPECT_EQ(cuda::occupancy(kernel, hopper(), 129).blocks, 0);
  EXPECT_EQ(cuda::best_block_size(kernel, hopper()), 128);
}

TEST(Occupancy, RefusesMeaninglessInput) {
  EXPECT_TRUE(
      refuses([] { return cuda::occupancy(described_kernel(32), hopper(), 0); }, "block size 0"));
  EXPECT_TRUE(
      refuses([] { return cuda::occupancy(described_kernel(32), {}, 32); }, "must be positive"));
}

TEST(BestBlockSize, EqualsTheToolkits) {
  for (auto const& device : described_devices()) {
    for (int registers = 8; registers <= 255; registers += 3) {
      auto const kernel = described_kernel(registers, std::size_t{150} * registers);
      cudaOccDeviceProp const properties(device);
      cudaOccFuncAttributes const attributes(kernel);
      cudaOccDeviceState const state;
      int grid = 0;
      int size = 0;
      ASSERT_EQ(
          cudaOccMaxPotentialOccupancyBlockSize(&grid, &size, &properties, &attributes, &state),
          CUDA_OCC_SUCCESS);
      ASSERT_EQ(cuda::best_block_size(kernel, device), size) << registers;
      ASSERT_EQ(cuda::maximal_launch(kernel, device, size).blocks(), grid) << registers;
    }
  }
}

}  // namespace
}  // namespace plesio::test
