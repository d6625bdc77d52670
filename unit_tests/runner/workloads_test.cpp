#include "support/workloads.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>

namespace plesio::test {
namespace {

using support::make_workload;
using support::Order;

std::vector<Vector> positions(Order order, std::uint64_t seed) {
  return make_workload("lj-32k", order, seed).frames.front().positions;
}

TEST(Workloads, DependOnTheSeedAlone) {
  EXPECT_TRUE(positions(Order::shuffled, 5) == positions(Order::shuffled, 5));
  EXPECT_FALSE(positions(Order::shuffled, 5) == positions(Order::shuffled, 6));
}

TEST(Workloads, HoldTheSameParticlesInBothOrders) {
  auto spatial = positions(Order::spatial, 1);
  auto shuffled = positions(Order::shuffled, 1);
  EXPECT_FALSE(spatial == shuffled);
  for (auto* list : {&spatial, &shuffled}) {
    std::sort(list->begin(), list->end(), [](Vector const& a, Vector const& b) {
      return std::tie(a[0], a[1], a[2]) < std::tie(b[0], b[1], b[2]);
    });
  }
  EXPECT_TRUE(spatial == shuffled);
}

TEST(Workloads, HaveTheirStatedSizes) {
  for (auto const& [name, size] :
       {std::pair{"lj-1m", 1048576U}, {"water-500k", 512000U}, {"clumps-1m", 1048576U}}) {
    EXPECT_EQ(make_workload(name, Order::shuffled).frames.at(0).positions.size(), size);
  }
  auto const batch = make_workload("batch-4k", Order::spatial);
  ASSERT_EQ(batch.frames.size(), 4096U);
  for (auto const& frame : batch.frames) {
    auto const count = static_cast<double>(frame.positions.size());
    ASSERT_TRUE(count >= 8 && count <= 200);
    auto const& box = frame.box;
    ASSERT_NEAR(count / (box.vector(0)[0] * box.vector(1)[1] * box.vector(2)[2]), 0.08, 1e-12);
  }
}

}  // namespace
}  // namespace plesio::test
