// The launch toolkit against a real device.

#include <set>

#include <plesio/cuda/launch_shape.hpp>
#include <plesio/cuda/tuning.hpp>

#include "base/message.hpp"
#include "cuda/device_array.hpp"
#include "cuda/devices.hpp"
#include "cuda/foreign_kernel.hpp"
#include "cuda/launch/kernels.hpp"
#include "harness/errors.hpp"

namespace plesio::test {
namespace {

using Count = unsigned long long;

/// Needs about `live` registers and `words` words of shared memory.
template <int live, int words>
__global__ void hungry(float* data, int rounds) {
  __shared__ float shared[words];
  float values[live];
#pragma unroll
  for (int n = 0; n < live; ++n) values[n] = data[n];
  for (int round = 0; round < rounds; ++round) {
    shared[threadIdx.x % words] = values[0];
    __syncthreads();
#pragma unroll
    for (int n = 0; n < live; ++n)
      values[n] = values[n] * values[(n + 1) % live] + shared[round % words];
  }
#pragma unroll
  for (int n = 0; n < live; ++n) data[n] = values[n];
}

/// Of the indices below `items`, counts and adds up those at multiples of `step` from the last.
__global__ void sample_indices(std::int64_t items, std::int64_t step, Count* count_and_sum) {
  auto const index = cuda::thread_index();
  if (index >= items || (items - 1 - index) % step != 0) return;
  atomicAdd(count_and_sum, 1);
  atomicAdd(count_and_sum + 1, index);
}

__global__ void count_visits(int items, int* visits) {
  for (auto n = cuda::thread_index(); n < items; n += cuda::thread_count())
    atomicAdd(visits + n, 1);
}

TEST_F(Gpu, OccupancyEqualsTheRuntimes) {
  auto const device = cuda::current_device();
  std::set<cuda::Resource> seen;
  for (auto* const kernel : {hungry<2, 1>, hungry<50, 1>, hungry<120, 300>, hungry<2, 9000>}) {
    auto const attributes = cuda::attributes(kernel);
    for (int size = 1; size <= attributes.maxThreadsPerBlock; size += 13) {
      for (std::size_t const dynamic : {0, 700, 6000, 12000, 40000}) {
        if (dynamic > static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes)) continue;
        int expected = -1;
        cuda::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&expected, kernel, size, dynamic),
                    "asking the runtime");
        auto const found = cuda::occupancy(attributes, device, size, dynamic);
        ASSERT_EQ(found.blocks, expected) << size << " threads, " << dynamic << " bytes";
        seen.insert(found.limit);
      }
    }
  }
  EXPECT_EQ(seen.size(), 4U);
}

TEST_F(Gpu, ShapesFromAKernelPointerEqualTheRuntimes) {
  for (auto* const kernel : {hungry<2, 1>, hungry<50, 1>, hungry<120, 300>, hungry<2, 9000>}) {
    int grid = 0;
    int size = 0;
    cuda::check(cudaOccupancyMaxPotentialBlockSize(&grid, &size, kernel), "asking the runtime");
    EXPECT_EQ(cuda::best_block_size(kernel), size);
    EXPECT_EQ(cuda::maximal_launch(kernel, size).blocks(), grid);
    EXPECT_EQ(cuda::occupancy(kernel, size).blocks * cuda::current_device().multiProcessorCount,
              grid);
  }
}

TEST_F(Gpu, PersistentLaunchVisitsEachItemOnce) {
  DeviceArray<int> const visits(std::vector<int>(1'000'003, 0));
  auto const shape = cuda::maximal_launch(count_visits, cuda::best_block_size(count_visits));
  count_visits<<<shape.grid, shape.block_size>>>(1'000'003, visits.data());
  EXPECT_TRUE(visits.values() == std::vector<int>(1'000'003, 1));
}

void expect_indices(cudaDeviceProp const& device, std::int64_t items, std::int64_t step) {
  DeviceArray<Count> const result({0, 0});
  auto const shape = cuda::covering_launch(items, device, 1000);
  sample_indices<<<shape.grid, shape.block_size>>>(items, step, result.data());
  std::vector<Count> expected{0, 0};
  for (auto index = items - 1; index >= 0; index -= step) {
    expected[0] += 1;
    expected[1] += index;
  }
  EXPECT_EQ(result.values(), expected) << shape;
}

TEST_F(Gpu, FoldedGridNumbersMoreThanTwoToThe32Threads) {
  expect_indices(cuda::current_device(), 5'000'000'017, 1 << 20);
}

TEST_F(Gpu, GridFoldedIntoThreeAxesNumbersEachThread) {
  auto device = cuda::current_device();
  device.maxGridSize[0] = device.maxGridSize[1] = 4;
  expect_indices(device, 50'001, 1);
}

TEST_F(Gpu, ReportsTheTuningThatItWasCompiledWith) {
  auto const device = cuda::current_device();
  auto const compiled = cuda::compiled_tuning();
  EXPECT_EQ(compiled.architecture, cuda::attributes(count_visits).ptxVersion);
  EXPECT_EQ(compiled.tuning.warp_size, device.warpSize);
  EXPECT_EQ(detail::message(compiled.tuning),
            detail::message(cuda::tuning_for(compiled.architecture)));
}

TEST_F(Gpu, HasRoomForEveryNativeKernel) {
  auto const device = cuda::current_device();
  auto const tuning = cuda::compiled_tuning().tuning;
  int kernels = 0;
  detail::cuda::kernels::for_each([&](auto const& kernel) {
    auto const used = cuda::attributes(kernel.function);
    EXPECT_GT(cuda::occupancy(used, device, tuning.*kernel.info.block_size).blocks, 0)
        << kernel.info.name;
    ++kernels;
  });
  EXPECT_GT(kernels, 0);
}

TEST_F(Gpu, NamesItselfWhenABinaryHasNoCodeForIt) {
  auto const device = cuda::current_device();
  if (device.major == 7) GTEST_SKIP() << "the foreign kernel is compiled for this GPU";
  EXPECT_TRUE(refuses<Error>(launch_foreign_kernel,
                             detail::message("this binary has no code for the ", device.name)));
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

}  // namespace
}  // namespace plesio::test
