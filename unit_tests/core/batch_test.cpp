// Many systems in one build, on every path.

#include <cmath>

#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "harness/paths.hpp"

namespace plesio::test {
namespace {

/// Systems that overlap in space: small and large, periodic, partly so and open, and some empty.
System mixed_batch() {
  System batch;
  batch.join(gas(triclinic(), 0));
  batch.join(molecules(triclinic(), 150, 1));
  batch.join(molecules(Box({1.8, 0, 0}, {0.5, 1.6, 0}, {-0.6, 0.3, 2}), 3, 2));
  batch.join(molecules(triclinic({}), 40, 3));
  batch.join(gas(Box::open(), 0));
  batch.join(molecules(Box({6, 0, 0}, {31, 5, 0}, {-17, 23, 7}), 70, 4));
  batch.join(molecules(triclinic({true, false, true}), 1, 5));
  batch.join(molecules(Box::periodic(17, 17, 17), 900, 6));
  batch.join(gas(triclinic(), 0));
  return batch;
}

System copies(Snapshot const& system, int count) {
  System batch;
  for (int n = 0; n < count; ++n) batch.join(system);
  return batch;
}

TEST_P(EveryPath, GivesEachSystemOfABatchItsOwnPairs) {
  Request request(mixed_batch(), 2.9);
  request.edges = true;
  EXPECT_GT(expect_always_exact(request), 20'000);
}

TEST_P(EveryPath, KeepsEqualSystemsOfABatchApart) {
  EXPECT_EQ(expect_always_exact(Request(copies(crystal(3, 1), 200), 1)), 200 * 27 * 6);
}

TEST_P(EveryPath, AppliesRulesInABatch) {
  auto batch = mixed_batch();
  EXPECT_GT(expect_always_exact(Request(batch, every_rule(2.9))), 3000);
  batch.active = every(3, batch.size());
  for (int i = 0; i < batch.size(); i += 2) batch.radii[i] *= 0.1;
  Request request(batch, 0.1);
  request.rules.add_radii = request.filtered = true;
  EXPECT_GT(expect_always_exact(request), 300);
}

TEST_P(EveryPath, RebuildsBatchesOfAnySizeAndSingleSystemsInTurn) {
  Options options;
  options.shifts = true;
  auto const rebuild = builder(options);
  for (int const count : {3, 0, 40, 1, 0}) {
    auto const system = count > 0 ? copies(crystal(2, 1), count) : System(crystal(2, 1));
    EXPECT_EQ(rebuild({system, 1}).pairs, system.size() * 6);
  }
  EXPECT_EQ(rebuild({copies(gas(triclinic(), 0), 2), 1}).pairs, 0);
}

TEST_P(EveryPath, NamesTheFirstBadSystemOrParticleOfABatch) {
  for (int const capacity : {0, 40}) {
    Options options;
    options.capacity = capacity;
    auto const rebuild = builder(options);
    auto const good = copies(crystal(4, 1), 9);
    auto const refused = [&](auto const& change, char const* cause) {
      auto bad = good;
      change(bad);
      return refuses([&] { return rebuild({bad, 1}); }, cause);
    };
    auto const small = [](System& bad) { bad.boxes[7] = bad.boxes[4] = Box::periodic(4, 1.5, 4); };
    EXPECT_TRUE(refused(small, "system 4"));
    EXPECT_TRUE(refused(small, "ask for shifts"));
    EXPECT_TRUE(
        refused([](System& bad) { bad.boxes[2] = Box::periodic(1e-4, 1e-4, 1e-4); }, "system 2"));
    EXPECT_TRUE(refused(
        [](System& bad) {
          bad.boxes[3] = Box({4, 0, 0}, {4e7, 4, 0}, {0, 0, 4});
        },
        "system 3"));
    EXPECT_TRUE(refused([](System& bad) { bad.positions[500][1] = bad.positions[70][2] = NAN; },
                        "particle 70 "));
    EXPECT_TRUE(refused([](System& bad) { bad.positions[99][0] = 1e18; }, "particle 99 "));
    EXPECT_TRUE(
        refused([](System& bad) { bad.sizes[0] = 60; }, "572 particles, but there are 576"));
    EXPECT_TRUE(refused([](System& bad) { bad.sizes[1] = -1; }, "system 1 has -1 particles"));
    EXPECT_TRUE(refused([](System& bad) { bad.sizes.pop_back(); }, "8 sizes, but 9 boxes"));
    EXPECT_TRUE(refused([](System& bad) { bad.ghosts = 1; }, "cannot have ghosts"));
    EXPECT_EQ(rebuild({good, 1}).pairs, 9 * 64 * 6);
  }
}

TEST_P(EveryPath, PrunesABatch) {
  System system = copies(crystal(4, 1), 2);
  system.join(crystal(2, 0.7));
  Request request(system, 1.5);
  request.pruned = 1.2;
  request.moved = system.positions;
  request.moved[70][1] += 0.1;
  Options options;
  options.shifts = true;
  EXPECT_GT(expect_exact(request, options), 2 * 64 * 6);
}

}  // namespace
}  // namespace plesio::test
