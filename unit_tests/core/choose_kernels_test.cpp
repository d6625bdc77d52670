// The table in docs/architecture.md of which kernel runs when, for devices that need not be here.

#include "search/choose_kernels.hpp"

#include <gtest/gtest.h>

namespace plesio::detail::search {
namespace {

constexpr DeviceTraits portable_cpu{Family::portable, false, 0};
constexpr DeviceTraits portable_gpu{Family::portable, true, 0};
constexpr DeviceTraits simd{Family::simd, false, 0};
constexpr DeviceTraits turing{Family::cuda, true, 75};
constexpr DeviceTraits hopper{Family::cuda, true, 90};

RequestTraits request_for(int particles) {
  RequestTraits request{};
  request.algorithm = Algorithm::automatic;
  request.particles = particles;
  return request;
}

TEST(ChooseKernels, TestsAllPairsOnlyOfFewParticles) {
  for (auto const& [device, most] :
       {std::pair(portable_cpu, 16), {simd, 16}, {portable_gpu, 128}, {hopper, 1024}}) {
    EXPECT_EQ(choose_kernels(request_for(most), device).algorithm, Algorithm::all_pairs);
    EXPECT_EQ(choose_kernels(request_for(most), device).filter, Filter::none);
    EXPECT_EQ(choose_kernels(request_for(most + 1), device).algorithm, Algorithm::binned);
  }
}

TEST(ChooseKernels, FollowsTheOptionButAlwaysBinsABatch) {
  auto request = request_for(5000);
  request.algorithm = Algorithm::all_pairs;
  EXPECT_EQ(choose_kernels(request, hopper).algorithm, Algorithm::all_pairs);
  request.is_batch = true;
  EXPECT_EQ(choose_kernels(request, hopper).algorithm, Algorithm::binned);
}

TEST(ChooseKernels, GivesEachFamilyItsFilter) {
  auto const request = request_for(5000);
  EXPECT_EQ(choose_kernels(request, portable_cpu).filter, Filter::scalar);
  EXPECT_EQ(choose_kernels(request, portable_gpu).filter, Filter::scalar);
  EXPECT_EQ(choose_kernels(request, simd).filter, Filter::simd);
  EXPECT_EQ(choose_kernels(request, turing).filter, Filter::scalar);
  EXPECT_EQ(choose_kernels(request, hopper).filter, Filter::tensor);
}

TEST(ChooseKernels, KeepsTensorCoresForAllButLargeTablesOfCutoffs) {
  auto request = request_for(5000);
  request.is_batch = request.removes_later = true;
  request.kinds = 8;
  EXPECT_EQ(choose_kernels(request, hopper).filter, Filter::tensor);
  request.kinds = 9;
  EXPECT_EQ(choose_kernels(request, hopper).filter, Filter::scalar);
  EXPECT_EQ(choose_kernels(request, simd).filter, Filter::simd);
  request.has_radii = true;
  EXPECT_EQ(choose_kernels(request, hopper).filter, Filter::tensor);
}

TEST(ChooseKernels, TriesTheKernelForSparseCellsOnLargeSystemsWithPlainLists) {
  auto const large = request_for(1 << 16);
  EXPECT_TRUE(choose_kernels(large, hopper).tries_sparse);
  EXPECT_FALSE(choose_kernels(large, portable_gpu).tries_sparse);
  EXPECT_FALSE(choose_kernels(request_for(50000), hopper).tries_sparse);
  for (auto const flag : {&RequestTraits::is_batch, &RequestTraits::needs_tiles}) {
    auto request = large;
    request.*flag = true;
    EXPECT_FALSE(choose_kernels(request, hopper).tries_sparse);
  }
  auto request = large;
  request.kinds = 2;
  EXPECT_FALSE(choose_kernels(request, hopper).tries_sparse);
  request.has_radii = true;
  EXPECT_TRUE(choose_kernels(request, hopper).tries_sparse);
}

TEST(ChooseKernels, ThinsRowsOnlyIfNothingIsRemovedFromThemLater) {
  auto request = request_for(5000);
  request.nearest = 12;
  EXPECT_EQ(choose_kernels(request, hopper).nearest, 12);
  EXPECT_EQ(choose_kernels(request, simd).nearest, 12);
  request.removes_later = true;
  EXPECT_EQ(choose_kernels(request, hopper).nearest, 0);
}

}  // namespace
}  // namespace plesio::detail::search
