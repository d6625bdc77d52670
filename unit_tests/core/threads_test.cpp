// The threads of Plesio's own.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <atomic>
#include <thread>

#include <plesio/builder.hpp>
#include <plesio/edges.hpp>

#include "harness/each_kernels.hpp"
#include "harness/errors.hpp"
#include "harness/systems.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

TEST(Crew, TakesEachItemOnceAndInAllItsThreads) {
  constexpr int threads = 3;
  detail::threads::Crew const crew(threads, 1 << 20);
  ASSERT_EQ(detail::threads::Crew::size(), threads);
  for (int const pause : {0, 0, 5}) {
    std::this_thread::sleep_for(std::chrono::milliseconds(pause));
    std::vector<int> visits(1000);
    std::atomic<int> arrived{0};
    detail::threads::Crew::share(1000, [&](std::int64_t first, std::int64_t last) {
      // No range ends before each thread is in one.
      for (++arrived; arrived < threads;) std::this_thread::yield();
      for (auto n = first; n < last; ++n) ++visits[n];
    });
    EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), 1000);
  }
}

TEST(Crew, ServesABuilderOnSerialAndChangesNoRow) {
  if (!detail::is_serial<Space>) GTEST_SKIP() << "the default execution space has its own threads";
  io::Snapshot const points = gas(Box::periodic(20, 20, 20), 8000);
  auto const x = support::upload(Space(), points);
  auto const entries = [&](int threads) {
    Options options;
    options.threads = threads;
    Builder builder(Space(), options);
    NeighborList<> list;
    builder.build(list, x, points.box, 1.5);
    auto const j = on_host(edges(Space(), list, x, points.box, "j").j);
    return std::vector(j.data(), j.data() + j.size());
  };
  static int largest_crew = 0;
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
      [](char const* /*label*/, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
        largest_crew = std::max(largest_crew, detail::threads::Crew::size());
      });
  auto const alone = entries(0);
  EXPECT_EQ(largest_crew, 1);
  EXPECT_EQ(entries(4), alone);
  EXPECT_EQ(largest_crew, 4);
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
  EXPECT_TRUE(refuses([&] { return entries(-2); }, "threads must not be negative"));
}

}  // namespace
}  // namespace plesio::test
