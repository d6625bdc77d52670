// What is particular to a `VerletList` on CUDA: its bricks, and its updates in a graph.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "harness/errors.hpp"
#include "harness/graphs.hpp"
#include "harness/md_systems.hpp"
#include "harness/visited_pairs.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

#ifdef KOKKOS_ENABLE_CUDA

using support::System;

struct BrickCounts {
  int tiles_each;
  int shared = 0;
  int alone = 0;
};

/// Of the tiles that have entries.
template <class Pairs>
BrickCounts count_tiles(Pairs const& pairs) {
  auto const& list =
      detail::Access::storage(pairs).source->start({"", detail::Needs::nothing, false}).compact;
  auto const tiles =
      on_host(Kokkos::View<detail::compact::Tile const*>(list.tiles, list.tile_count));
  BrickCounts counts{list.brick_tiles};
  for (int n = 0; n < list.tile_count; ++n) {
    if (tiles(n).rows == 0 || tiles(n).first_segment < 0) continue;
    ++(tiles(n).is_shared ? counts.shared : counts.alone);
  }
  return counts;
}

template <class Pairs>
std::vector<Digest> digests(Pairs const& pairs, int rows) {
  StoreDigest<Space> const store{Kokkos::View<Digest*>("sums", rows)};
  sum_per_particle<Digest>(pairs, AddDigest{}, store);
  auto const sums = on_host(store.sums);
  return {sums.data(), sums.data() + rows};
}

TEST(Bricks, ShareTheirBlocksAtAnyDensity) {
  System const system = gas(triclinic(), 3000);
  // From a few particles in a cell to more than a hundred.
  for (double const cutoff : {0.8, 2.0, 2.5}) {
    VerletList pairs(Space(), cutoff, 0.1);
    pairs.update(io::positions_view(Space(), system), system.box);
    EXPECT_GT(expect_pairs<Space>(pairs, {system, cutoff}), 3000U);
    EXPECT_GT(count_tiles(pairs).shared, 0);
    EXPECT_EQ(count_tiles(pairs).alone, 0);
  }
}

TEST(Bricks, ServeALargeSystemWithAKnotInIt) {
  System system = gas(Box::periodic(70, 60, 50), 300000);
  add_clump(system, {0, 0, 0}, 1, 7000);
  add_clump(system, {30, 30, 30}, 4, 3000);
  auto const x = io::positions_view(Space(), system);
  VerletList pairs(Space(), 1.7, 0.2);
  pairs.update(x, system.box);
  EXPECT_TRUE(digests(pairs, system.size()) ==
              digests(CellPairs(Space(), x, system.box, 1.7), system.size()));
  BrickCounts const counts = count_tiles(pairs);
  EXPECT_EQ(counts.tiles_each, 8);
  EXPECT_GT(counts.shared, 9000);
  EXPECT_GT(counts.alone, 200);
}

/// Moves each particle along a line of its own.
struct Move {
  Kokkos::View<double* [3]> x;
  double step;

  KOKKOS_FUNCTION void operator()(int i) const {
    for (int k = 0; k < 3; ++k) x(i, k) += step * ((i * (k + 2) + k) % 7 - 3);
  }
};

class VerletGraph : public testing::Test {
 protected:
  VerletGraph() {
    auto const given = support::upload(Space(), system);
    particles.types = given.types;
    particles.groups = given.groups;
    particles.ids = given.ids;
    particles.molecules = given.molecules;
    particles.special_counts = given.special_counts;
    particles.special_partners = given.special_partners;
    // Kokkos copies to the device at the first kernel of each file, which would end a capture.
    Kokkos::parallel_for(detail::range(Space(), system.size()), Move{positions, 0});
  }
  ~VerletGraph() override {
    if (graph != nullptr) cudaGraphExecDestroy(graph);
  }

  void place(System const& now) const {
    Kokkos::deep_copy(positions, io::positions_view(Space(), now));
  }

  template <class Pairs>
  void capture_steps(Pairs& pairs, int steps, double step) {
    if (graph != nullptr) cudaGraphExecDestroy(graph);
    sum_per_particle<Digest>(pairs, AddDigest{}, store);
    graph = capture(Space().cuda_stream(), [&] {
      for (int n = 0; n < steps; ++n) {
        Kokkos::parallel_for(detail::range(Space(), system.size()), Move{positions, step});
        EXPECT_FALSE(pairs.update(particles, system.box));
        sum_per_particle<Digest>(pairs, AddDigest{}, store);
      }
    });
  }

  /// Returns the sums of the replay's loops.
  std::vector<Digest> replay() const {
    Kokkos::deep_copy(store.sums, Digest{});
    EXPECT_EQ(cudaGraphLaunch(graph, Space().cuda_stream()), cudaSuccess);
    auto const sums = on_host(store.sums);
    return {sums.data(), sums.data() + sums.size()};
  }

  [[nodiscard]] System present() const {
    System now = system;
    auto const x = on_host(positions);
    for (int i = 0; i < now.size(); ++i) now.positions[i] = {x(i, 0), x(i, 1), x(i, 2)};
    return now;
  }

  System system = molecules(Box::periodic(14, 13, 12), 2500);
  Kokkos::View<double* [3]> positions = io::positions_view(Space(), system);
  Particles<> particles{positions};
  StoreDigest<Space> store{Kokkos::View<Digest*>("sums", 2500)};
  cudaGraphExec_t graph = nullptr;
};

TEST_F(VerletGraph, RebuildsOnTheDeviceWhenThatIsDue) {
  for (Rules const& rules : {Rules(2), every_rule(2)}) {
    VerletList pairs(Space(), rules, 0.4, {false, Kernels::native, 0.3});
    pairs.update(particles, system.box);
    capture_steps(pairs, 1, 0.01);
    int rebuilds = 0;
    for (int step = 0; step < 13; ++step) {
      auto const before = on_host(pairs.order());
      auto const sums = replay();
      ASSERT_TRUE(pairs.finish());
      auto const after = on_host(pairs.order());
      rebuilds += static_cast<int>(!std::equal(before.data(), before.data() + 2500, after.data()));
      System const now = present();
      auto const found = visited<Space>(pairs);
      expect_same(found, {now, rules});
      EXPECT_TRUE(sums == digests_of(found, {now, rules}));
    }
    // The fastest particle takes five steps for half the skin.
    EXPECT_EQ(rebuilds, 2);
    EXPECT_FALSE(pairs.update(particles, system.box));
  }
}

TEST_F(VerletGraph, RunsManyStepsInMixedPrecision) {
  VerletList<Space, float> pairs(Space(), 2, 0.3);
  pairs.update(particles, system.box);
  capture_steps(pairs, 25, 0.02);
  EXPECT_EQ(replay()[7].stores, 25);
  EXPECT_EQ(replay()[7].stores, 25);
  ASSERT_TRUE(pairs.finish());
  EXPECT_GT(expect_pairs<Space>(pairs, {present(), 2, {}, 3e-6}), 50000U);
}

TEST_F(VerletGraph, StopsItsLoopsAndSaysSoIfTheListOutgrowsItsMemory) {
  VerletList pairs(Space(), 2, 0.3);
  pairs.update(particles, system.box);
  capture_steps(pairs, 2, 0);
  System dense = system;
  for (Vector& x : dense.positions) x /= 2;
  place(dense);
  EXPECT_TRUE(replay() == std::vector<Digest>(2500));
  EXPECT_TRUE(refuses<Error>([&] { return digests(pairs, 2500); }, "`finish` tells why"));
  EXPECT_TRUE(refuses<Error>([&] { pairs.update(particles, system.box); }, "`finish` tells why"));
  EXPECT_FALSE(pairs.finish());
  EXPECT_TRUE(pairs.update(particles, system.box));
  capture_steps(pairs, 2, 0.05);
  EXPECT_EQ(replay()[7].stores, 2);
  EXPECT_TRUE(pairs.finish());
  EXPECT_GT(expect_pairs<Space>(pairs, {present(), 2}), 200000U);
}

TEST_F(VerletGraph, FollowsRadiiUntilTheyOutgrowTheSkin) {
  auto const radii = support::copy_to(Space(), "radii", system.radii);
  particles.radii = radii;
  Rules rules(0.2);
  rules.add_radii = true;
  VerletList pairs(Space(), rules, 0.4, {false, Kernels::native, 0.3});
  pairs.update(particles, system.box);
  capture_steps(pairs, 6, 0.01);
  auto const grow = [&] {
    for (double& radius : system.radii) radius += 0.15;
    Kokkos::deep_copy(radii, support::copy_to(Space(), "radii", system.radii));
  };
  grow();
  EXPECT_EQ(replay()[7].stores, 6);
  ASSERT_TRUE(pairs.finish());
  EXPECT_GT(expect_pairs<Space>(pairs, {present(), rules}), 50000U);
  grow();
  EXPECT_TRUE(replay() == std::vector<Digest>(2500));
  EXPECT_FALSE(pairs.finish());
}

TEST_F(VerletGraph, SeesTypesThatChangeBetweenReplays) {
  auto const types = support::copy_to(Space(), "types", system.types);
  particles.types = types;
  VerletList pairs(Space(), every_rule(2), 0.4, {false, Kernels::native, 0.5});
  pairs.update(particles, system.box);
  capture_steps(pairs, 1, 0);
  std::rotate(system.types.begin(), system.types.begin() + 1, system.types.end());
  Kokkos::deep_copy(types, support::copy_to(Space(), "types", system.types));
  auto const sums = replay();
  ASSERT_TRUE(pairs.finish());
  auto const found = visited<Space>(pairs);
  expect_same(found, {system, every_rule(2)});
  EXPECT_TRUE(sums == digests_of(found, {system, every_rule(2)}));

  Kokkos::deep_copy(Kokkos::subview(types, 7), 4);
  EXPECT_TRUE(replay() == std::vector<Digest>(2500));
  EXPECT_TRUE(refuses([&] { return pairs.finish(); }, "the type of particle 7"));
}

TEST_F(VerletGraph, StopsIfAParticleTakesATypeThatItWasNotPlannedFor) {
  system.types.assign(2500, 0);
  auto const types = support::copy_to(Space(), "types", system.types);
  particles.types = types;
  Rules rules(1);
  rules.types = 2;
  rules.type_cutoffs = {{0, 1, 5}};
  VerletList pairs(Space(), rules, 0.3);
  pairs.update(particles, system.box);
  capture_steps(pairs, 1, 0);
  Kokkos::deep_copy(Kokkos::subview(types, 7), system.types[7] = 1);
  EXPECT_TRUE(replay() == std::vector<Digest>(2500));
  EXPECT_FALSE(pairs.finish());
  pairs.update(particles, system.box);
  EXPECT_GT(expect_pairs<Space>(pairs, {system, rules}), 10000U);
}

TEST_F(VerletGraph, RebuildsTheRowsOfUnevenSizes) {
  // The second giant reaches half the box, so its list has shifts.
  for (double const giant : {2.5, 5.0}) {
    for (double& radius : system.radii) radius = 0.3;
    system.radii[11] = giant;
    particles.radii = support::copy_to(Space(), "radii", system.radii);
    place(system);
    Rules rules = every_rule(0);
    rules.type_cutoffs = {};
    rules.add_radii = true;
    rules.special[1] = rules.special[2] = rules.special[0] = Special::keep;
    VerletList pairs(Space(), rules, 0.2, {false, Kernels::native, 0.5});
    pairs.update(particles, system.box);
    ASSERT_EQ(
        detail::Access::storage(pairs).source->start({"", detail::Needs::nothing, false}).store,
        detail::LoopRows::Store::listed);
    capture_steps(pairs, 1, 0.03);
    for (int step = 0; step < 4; ++step) {
      auto const sums = replay();
      ASSERT_TRUE(pairs.finish());
      auto const found = visited<Space>(pairs);
      expect_same(found, {present(), rules});
      EXPECT_TRUE(sums == digests_of(found, {present(), rules}));
    }
    EXPECT_FALSE(pairs.update(particles, system.box));

    System dense = system;
    for (Vector& x : dense.positions) x /= 4;
    place(dense);
    EXPECT_TRUE(replay() == std::vector<Digest>(2500));
    EXPECT_FALSE(pairs.finish());
    place(system);
    pairs.update(particles, system.box);
    EXPECT_TRUE(replay() == std::vector<Digest>(2500));
    EXPECT_TRUE(refuses([&] { return pairs.finish(); }, "capture it again"));
  }
}

TEST_F(VerletGraph, MovesWithoutACheck) {
  VerletList pairs(Space(), 2, 0.4);
  pairs.update(particles, system.box);
  graph = capture(Space().cuda_stream(), [&] {
    Kokkos::parallel_for(detail::range(Space(), system.size()), Move{positions, 0.01});
    pairs.move(particles, system.box);
    sum_per_particle<Digest>(pairs, AddDigest{}, store);
    EXPECT_TRUE(refuses([&] { return pairs.due(particles, system.box); }, "waits for the device"));
  });
  auto const sums = replay();
  auto const found = visited<Space>(pairs);
  expect_same(found, {present(), 2});
  EXPECT_TRUE(sums == digests_of(found, {present(), 2}));
}

TEST_F(VerletGraph, KeepsTheMemoryOfASkinThatHasGrown) {
  Skin skin(Space(), 2, 0.4);
  skin.remember(positions, system.box);
  Kokkos::View<int const> due;
  graph = capture(Space().cuda_stream(), [&] { due = skin.check(positions, system.box); });
  auto const is_due = [&] {
    EXPECT_EQ(cudaGraphLaunch(graph, Space().cuda_stream()), cudaSuccess);
    return on_host(due)();
  };
  EXPECT_EQ(is_due(), 0);
  Kokkos::parallel_for(detail::range(Space(), system.size()), Move{positions, 1});
  EXPECT_EQ(is_due(), 1);
  skin.remember(positions, system.box);
  EXPECT_EQ(is_due(), 0);
  auto const more = io::positions_view(Space(), gas(system.box, 90000));
  skin.remember(more, system.box);
  EXPECT_EQ(is_due(), 1);
  EXPECT_FALSE(skin.needs_rebuild(more, system.box));
}

TEST_F(VerletGraph, ReportsABadPositionAndAGraphThatNoLongerServes) {
  VerletList pairs(Space(), 2, 0.3);
  pairs.update(particles, system.box);
  capture_steps(pairs, 1, 0);
  System bad = system;
  bad.positions[77][1] = std::nan("");
  place(bad);
  EXPECT_TRUE(replay() == std::vector<Digest>(2500));
  EXPECT_TRUE(refuses([&] { return pairs.finish(); }, "particle 77"));

  place(system);
  pairs.update(particles, system.box);
  capture_steps(pairs, 1, 0);
  pairs.rebuild(io::positions_view(Space(), gas(system.box, 9000)), system.box);
  EXPECT_TRUE(replay() == std::vector<Digest>(2500));
  EXPECT_TRUE(refuses([&] { return pairs.finish(); }, "capture it again"));
}

TEST_F(VerletGraph, RefusesWhatItCannotRecord) {
  VerletList pairs(Space(), 2, 0.3);
  VerletList portable(Space(), 2, 0.3, {false, Kernels::portable});
  auto const is_refused = [&](auto& list, Box const& box, char const* cause) {
    cudaGraphExecDestroy(capture(Space().cuda_stream(), [&] {
      EXPECT_TRUE(refuses([&] { list.update(particles, box); }, cause));
    }));
  };
  is_refused(pairs, system.box, "needs a successful update");
  pairs.update(particles, system.box);
  portable.update(particles, system.box);
  is_refused(pairs, Box::periodic(14, 13, 12.01), "rebuild it before the capture");
  is_refused(portable, system.box, "only with native kernels");
}

#else

TEST(Bricks, NeedCuda) { GTEST_SKIP() << "this Kokkos has no Cuda back end"; }

#endif

}  // namespace
}  // namespace plesio::test
