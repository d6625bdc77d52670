// Pruning a list, and rebuilding one of fixed capacity.

#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "harness/paths.hpp"

namespace plesio::test {
namespace {

/// A build, and then a prune after every particle has moved a little.
Request with_prune(System const& system, Rules const& longer, Rules const& shorter) {
  Request request(system, longer);
  request.pruned = shorter;
  request.moved = system.positions;
  support::Random random(3);
  for (auto& x : request.moved) {
    for (double& component : x.values) component += random.real(-0.1, 0.1);
  }
  return request;
}

Options fixed(int capacity, Layout layout) {
  Options options;
  options.capacity = capacity;
  options.layout = layout;
  return options;
}

TEST_P(EveryPath, PrunesToWhatAFreshBuildFinds) {
  auto system = molecules(triclinic(), 400);
  auto const request = with_prune(system, 2.9, 2.5);
  system.positions = request.moved;
  EXPECT_EQ(expect_always_exact(request), build(system, 2.5).pairs);
  EXPECT_GT(expect_always_exact(with_prune(molecules(Box::periodic(2, 3, 4), 30), 4, 3.1)), 0);
}

TEST_P(EveryPath, PrunesExactlyAtTheCutoffAndFarFromTheOrigin) {
  for (double const offset : {0.0, 1e3, 1e7}) {
    auto snapshot = crystal(6, 0.1);
    for (auto& x : snapshot.positions) x[1] += offset;
    auto request = with_prune(snapshot, 0.29, 0.2);
    request.moved = snapshot.positions;
    Options strict;
    strict.strict = true;
    EXPECT_EQ(expect_exact(request, {}), build(snapshot, 0.2).pairs);
    EXPECT_EQ(expect_exact(request, strict), build(snapshot, 0.2, strict).pairs);
  }
}

TEST_P(EveryPath, PrunesByRadius) {
  Rules longer(0.5);
  longer.add_radii = true;
  Rules shorter = longer;
  shorter.cutoff = 0.1;
  EXPECT_GT(expect_always_exact(with_prune(molecules(triclinic(), 300), longer, shorter)), 0);
}

TEST_P(EveryPath, PrunesByTypeAndKeepsFlagsAndLists) {
  auto system = sub_domain(molecules(triclinic(), 200), 1, 2, 2.5);
  system.active = every(2, system.size());
  Rules shorter(2);
  shorter.types = 4;
  shorter.type_cutoffs = {{1, 1, 0.9}, {2, 2, 1}, {2, 3, 1.2}};
  Options options;
  options.newton = options.split = options.sorted = true;
  EXPECT_GT(expect_always_exact(with_prune(system, every_rule(2.5), shorter), options), 0);
  options.capacity = 100;
  expect_always_exact(with_prune(system, every_rule(2.5), shorter), options);
}

TEST_P(EveryPath, RefusesToPruneWithOtherOrBadPositions) {
  auto request = with_prune(gas(triclinic(), 200), 3, 2);
  request.moved[11][0] = std::nan("");
  EXPECT_TRUE(refuses([&] { return builder()(request); }, "particle 11 is NaN"));
  request.moved.pop_back();
  EXPECT_TRUE(refuses([&] { return builder()(request); }, "of 200 particles, but there are 199"));
}

TEST_P(EveryPath, EmptiesAListThatOverflowsAndMakesRoomAfterwards) {
  Request request(molecules(triclinic(), 600), 3.5);
  request.system.ghosts = 50;
  for (int variant = 0; variant < 6; ++variant) {
    Options options = fixed(8, variant % 2 == 0 ? Layout::csr : Layout::padded);
    options.split = options.sorted = true;
    request.filtered = variant / 2 == 1;
    auto const asked = variant / 2 == 2 ? with_prune(request.system, 3.5, 3) : request;
    auto const rebuild = builder(options);
    auto const failed = rebuild(asked);
    EXPECT_FALSE(failed.fitted);
    EXPECT_EQ(failed.rows, std::vector<Row>(550));
    EXPECT_EQ(failed.pairs, 0);
    EXPECT_TRUE(failed.border_rows.empty());

    auto const fitted = rebuild(asked);
    EXPECT_TRUE(fitted.fitted);
    options.capacity = 0;
    EXPECT_TRUE(fitted.rows == builder(options)(asked).rows) << variant;
  }
}

TEST_P(EveryPath, FlagsARadiusThatOutgrowsAFixedPlan) {
  Request request(molecules(triclinic(), 300), 0.1);
  request.rules.add_radii = true;
  auto const rebuild = builder(fixed(100, Layout::csr));
  EXPECT_TRUE(rebuild(request).fitted);
  request.system.radii[8] = 1.5;
  // The host measures the radii in every build, since that costs it no wait.
  EXPECT_EQ(rebuild(request).fitted, !GetParam().on_gpu);
  EXPECT_EQ(rebuild(request).pairs, build(request.system, request.rules).pairs);
}

TEST_P(EveryPath, ReportsABadParticleOfAFixedBuildWhenItFinishes) {
  Request const request(molecules(triclinic(), 300), every_rule(2));
  auto const rebuild = builder(fixed(100, Layout::padded));
  auto bad = request;
  bad.system.positions[123][1] = std::nan("");
  EXPECT_TRUE(refuses([&] { return rebuild(bad); }, "position of particle 123 is NaN"));
  bad.system.types[200] = 9;
  bad.filtered = true;
  EXPECT_TRUE(refuses([&] { return rebuild(bad); }, "position of particle 123"));
  EXPECT_TRUE(rebuild(request).fitted);
  EXPECT_TRUE(refuses([] { return builder(fixed(-1, Layout::csr)); }, "capacity must not be"));
}

}  // namespace
}  // namespace plesio::test
