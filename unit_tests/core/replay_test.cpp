// Lists of fixed capacity, whose totals the host may not know: after an overflow, and after a CUDA
// graph has rebuilt them.

#include <Kokkos_Core.hpp>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "harness/each_kernels.hpp"
#include "harness/errors.hpp"
#include "harness/graphs.hpp"
#include "harness/md_systems.hpp"
#include "harness/watch.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

class FixedList : public EachKernels {
 protected:
  static Options fixed(int capacity, Layout layout = Layout::csr) {
    Options chosen = options(layout);
    chosen.capacity = capacity;
    return chosen;
  }
};
PLESIO_ON_EACH_KERNELS(FixedList);

TEST_P(FixedList, NeverPassesForEmptyAfterAnOverflow) {
  auto const snapshot = crystal(8, 1);
  auto const x = io::positions_view(Space(), snapshot);
  Builder builder(Space(), fixed(2));
  Builder pruner(Space(), options());
  NeighborList<> longer;
  NeighborList<> shorter;
  auto const prune = [&] { pruner.prune(shorter, longer, x, snapshot.box, 1.1); };
  builder.build(longer, x, snapshot.box, 1.5);
  EXPECT_TRUE(refuses(prune, "overflowed"));
  EXPECT_TRUE(refuses([&] { return host_copy(Space(), longer); }, "overflowed"));
  EXPECT_FALSE(builder.finish(longer));
  EXPECT_TRUE(refuses(prune, "overflowed"));
  builder.build(longer, x, snapshot.box, 1.5);
  prune();
  EXPECT_EQ(shorter.pairs(), 6 * 512);
}

TEST_P(FixedList, KeepsItsTableBetweenTwoSizes) {
  auto const box = Box::periodic(12, 12, 12);
  auto const few = io::positions_view(Space(), gas(Box::periodic(6, 6, 6), 400));
  auto const many = io::positions_view(Space(), gas(box, 1500));
  for (int const capacity : {0, 128}) {
    Builder builder(Space(), fixed(capacity, Layout::padded));
    NeighborList<> list;
    auto const alternate = [&] {
      for (auto const& x : {few, many}) {
        builder.build(list, x, box, 2);
        EXPECT_TRUE(builder.finish(list));
      }
    };
    alternate();
    alternate();
    EXPECT_EQ(watch(alternate).allocations, std::vector<std::string>());
  }
}

struct HasNoShift {
  KOKKOS_FUNCTION bool operator()(int /*i*/, Neighbor const& n) const { return n.shift == Shift{}; }
};

TEST_P(FixedList, ShowsNoShiftsUnlessItHasThem) {
  auto const snapshot = crystal(8, 1);
  Options chosen = fixed(32);
  chosen.nearest = 6;
  Builder builder(Space(), chosen);
  NeighborList<> list;
  auto const x = io::positions_view(Space(), snapshot);
  builder.build(list, x, snapshot.box, 1.5, HasNoShift{});
  ASSERT_TRUE(builder.finish(list));
  EXPECT_EQ(list.pairs(), 6 * 512);
  EXPECT_EQ(host_copy(Space(), list).shift(0, 5), Shift{});
}

#ifdef KOKKOS_ENABLE_CUDA

/// Needs more scratch memory than Kokkos starts with.
struct WideSum {
  using value_type = double[];  // NOLINT(readability-identifier-naming): Kokkos's name.
  int value_count = 16;

  KOKKOS_FUNCTION void operator()(int i, double* sums) const { sums[i % value_count] += 1; }
};

void expect_current_edges(cudaStream_t stream, Options const& options) {
  Kokkos::Cuda const exec(stream);
  auto const x = io::positions_view(exec, crystal(8, 1));
  Builder builder(exec, options);
  NeighborList<> list;
  auto const step = [&] { builder.build(list, x, Box::open(), 1.1); };
  step();
  auto* const graph = capture(stream, step);
  auto const replay = [&](double spacing) {
    Kokkos::deep_copy(x, io::positions_view(exec, crystal(8, spacing)));
    EXPECT_EQ(cudaGraphLaunch(graph, stream), cudaSuccess);
  };
  replay(1);
  ASSERT_TRUE(builder.finish(list));
  EdgeViews<> views;
  Kokkos::View<int*> const i("i", list.pairs());
  views.i = i;

  replay(0.7);
  EXPECT_EQ(edges(exec, list, x, Box::open()).i.extent(0), 6 * 7 * 64 + 12 * 49 * 8);
  write_edges(exec, list, x, Box::open(), views);
  EXPECT_TRUE(refuses([&] { return builder.finish(list); }, "edges"));
  replay(0.1);
  EXPECT_TRUE(refuses([&] { return edges(exec, list, x, Box::open()); }, "overflowed"));
  EXPECT_EQ(cudaGraphExecDestroy(graph), cudaSuccess);
}

void expect_own_memory(cudaStream_t stream, Options const& options) {
  Kokkos::Cuda const exec(stream);
  auto const system = molecules(Box::periodic(14, 14, 14), 2000);
  auto const particles = support::upload(exec, system);
  auto const large = crystal(64, 1);
  auto const x = io::positions_view(exec, large);
  Builder builder(exec, options);
  Skin skin(exec, 2, 0.5);
  skin.remember(x, large.box);
  NeighborList<> list;
  Kokkos::View<int const> due;
  auto const step = [&] {
    due = skin.check(x, large.box);
    builder.build(list, particles, system.box, every_rule(2.5));
  };
  step();
  ASSERT_TRUE(builder.finish(list));
  auto const pairs = list.pairs();
  auto* const graph = capture(stream, step);

  // Later work replaces Kokkos's scratch memory, the table of types and the workspace.
  Kokkos::View<double[16], Kokkos::HostSpace> const sums("sums");
  Kokkos::parallel_reduce(Kokkos::RangePolicy<Kokkos::Cuda>(exec, 0, 1 << 20), WideSum{}, sums);
  NeighborList<> other;
  builder.build(other, particles, system.box, every_rule(1.5));
  builder.build(other, x, large.box, 1.1);
  ASSERT_TRUE(builder.finish(other));

  ASSERT_EQ(cudaGraphLaunch(graph, stream), cudaSuccess);
  EXPECT_TRUE(builder.finish(list));
  EXPECT_EQ(list.pairs(), pairs);
  EXPECT_EQ(on_host(due)(), 0);
  EXPECT_EQ(cudaGraphExecDestroy(graph), cudaSuccess);
}

void on_own_stream(void (*test)(cudaStream_t, Options const&), Options const& options) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  test(stream, options);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST_P(FixedList, GivesTheEdgesOfTheLastReplay) { on_own_stream(expect_current_edges, fixed(32)); }
TEST_P(FixedList, ReplaysWhateverCameSince) { on_own_stream(expect_own_memory, fixed(128)); }

#else

TEST_P(FixedList, GivesTheEdgesOfTheLastReplay) { GTEST_SKIP() << "this Kokkos has no Cuda"; }
TEST_P(FixedList, ReplaysWhateverCameSince) { GTEST_SKIP() << "this Kokkos has no Cuda"; }

#endif

}  // namespace
}  // namespace plesio::test
