#include <plesio/cuda/launch_shape.hpp>
#include <plesio/cuda/tuning.hpp>

#include "base/message.hpp"
#include "cuda/devices.hpp"
#include "harness/errors.hpp"

namespace plesio::test {
namespace {

using detail::message;

constexpr std::int64_t two_to(unsigned exponent) { return std::int64_t{1} << exponent; }

TEST(LaunchShape, FoldsOnlyBeyondTwoToThe31Items) {
  auto const shape = [](std::int64_t items) {
    return message(cuda::covering_launch(items, hopper(), 256, 16));
  };
  EXPECT_EQ(shape(0), "<<<(1, 1, 1), 256, 16>>>");
  EXPECT_EQ(shape(257), "<<<(2, 1, 1), 256, 16>>>");
  EXPECT_EQ(shape(two_to(31)), "<<<(8388608, 1, 1), 256, 16>>>");
  EXPECT_EQ(shape(two_to(31) + 1), "<<<(4194305, 2, 1), 256, 16>>>");
  EXPECT_EQ(shape(two_to(47)), "<<<(8388608, 32768, 2), 256, 16>>>");
}

TEST(LaunchShape, CoversEveryItemWithinTheDevicesLimits) {
  auto device = hopper();
  device.maxGridSize[0] = 7;
  device.maxGridSize[1] = 5;
  device.maxGridSize[2] = 3;
  for (int items = 1; items <= 7 * 5 * 3 * 3; ++items) {
    auto const shape = cuda::covering_launch(items, device, 3);
    ASSERT_GE(shape.threads(), items);
    ASSERT_TRUE(shape.grid.x <= 7 && shape.grid.y <= 5 && shape.grid.z <= 3) << shape;
    ASSERT_LT(shape.threads() - items, 3 * shape.grid.y * shape.grid.z);
  }
  EXPECT_TRUE(refuses([&] { return cuda::covering_launch(316, device, 3); }, "more than one grid"));
}

TEST(LaunchShape, RefusesWhatCannotRun) {
  EXPECT_TRUE(refuses([] { return cuda::covering_launch(-1, hopper(), 32); }, "-1 items"));
  EXPECT_TRUE(refuses([] { return cuda::covering_launch(1, hopper(), 2048); }, "block size 2048"));
  EXPECT_TRUE(refuses([] { return cuda::maximal_launch(described_kernel(200), hopper(), 1024); },
                      "more registers"));
  EXPECT_TRUE(refuses([] { return cuda::best_block_size(described_kernel(32), hopper(), 50000); },
                      "more shared memory"));
}

TEST(Tuning, TakesTheNewestRowThatADeviceReaches) {
  EXPECT_EQ(cuda::tuning_for(75).architecture, 0);
  EXPECT_EQ(cuda::tuning_for(89).architecture, 86);
  EXPECT_EQ(cuda::tuning_for(90).architecture, 90);
  EXPECT_EQ(cuda::tuning_for(100).architecture, 90);
}

TEST(Tuning, RestrictsEveryField) {
  using cuda::Tuning;
  auto const breaks = [](int Tuning::*field, int value) {
    auto row = cuda::tuning_for(90);
    row.*field = value;
    return cuda::detail::broken_restriction(row) != nullptr;
  };
  EXPECT_FALSE(breaks(&Tuning::bin_block_size, 96));
  for (auto const& [field, value] : {std::pair{&Tuning::warp_size, 64},
                                     {&Tuning::bin_block_size, 100},
                                     {&Tuning::build_block_size, 0},
                                     {&Tuning::pair_block_size, 2048},
                                     {&Tuning::count_blocks, 99},
                                     {&Tuning::fill_blocks, 0},
                                     {&Tuning::ruled_block_size, 48},
                                     {&Tuning::ruled_blocks, 17},
                                     {&Tuning::threads_per_particle, 3}}) {
    EXPECT_TRUE(breaks(field, value)) << value;
  }
}

}  // namespace
}  // namespace plesio::test
