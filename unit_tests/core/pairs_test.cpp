// Which pairs a list holds, on every path.

#include <algorithm>
#include <cmath>

#include "harness/paths.hpp"
#include "harness/systems.hpp"

namespace plesio::test {
namespace {

Options with(bool Options::*flag) {
  Options options;
  options.*flag = true;
  return options;
}

TEST_P(EveryPath, FindsThePairsOfALiquid) {
  EXPECT_GT(expect_always_exact(gas(Box::periodic(12, 9, 14), 1200), 2.8), 80'000);
}

TEST_P(EveryPath, TakesEachAxisPeriodicOrOpen) {
  for (int mask = 0; mask < 8; ++mask) {
    SCOPED_TRACE(mask);
    auto const box = triclinic({mask % 2 == 1, mask / 2 % 2 == 1, mask / 4 == 1});
    EXPECT_GT(expect_exact(gas(box, 300), 2.4, with(&Options::shifts)), 3000);
  }
}

TEST_P(EveryPath, CountsTheShellsOfACrystal) {
  // 6 at distance 1, 12 at the root of 2, 8 at the root of 3, and 6 at exactly the cutoff.
  EXPECT_EQ(expect_always_exact(crystal(6, 1), 2), 216 * 32);
  EXPECT_EQ(expect_exact(crystal(6, 1), 2, with(&Options::strict)), 216 * 26);
  EXPECT_EQ(expect_exact(crystal(6, 1), std::nextafter(2.0, 0.0), {}), 216 * 26);
}

TEST_P(EveryPath, SettlesTiesAsTheDefinitionRoundsThem) {
  // A spacing of 0.1 is no binary fraction, so the 30 neighbors at the cutoff fall on both sides.
  // The count is NumPy's for the same operations; a fused multiply-add gives another.
  EXPECT_EQ(expect_always_exact(crystal(7, 0.1), 0.3), 35056);
}

TEST_P(EveryPath, SettlesPairsThatFloatCannotTellApart) {
  support::Random random(7);
  for (double const noise : {1e-5, 1e-6, 1e-7, 1e-9, 1e-13}) {
    auto snapshot = crystal(7, 1);
    for (auto& position : snapshot.positions) {
      for (double& x : position.values) x += 1000 + random.real(-noise, noise);
    }
    auto const pairs = expect_exact(snapshot, 3, {});
    EXPECT_GT(pairs, 343 * 92);
    EXPECT_LT(pairs, 343 * 122);
  }
}

TEST_P(EveryPath, WidensFloatPositionsExactly) {
  EXPECT_GT(expect_exact(gas(triclinic(), 400), 2.5, {}, true), 10'000);
  EXPECT_GT(expect_exact(crystal(7, 0.1), 0.3, {}, true), 343 * 92);
}

TEST_P(EveryPath, ReportsEveryImageOfASmallBox) {
  Box const box({1.8, 0, 0}, {0.5, 1.6, 0}, {-0.6, 0.3, 2});
  EXPECT_GT(expect_always_exact(gas(box, 3), 7.3), 2000);
}

TEST_P(EveryPath, HoldsEachSelfImageOnceInAHalfList) {
  Options options;
  options.half = options.shifts = options.sorted = true;
  auto const built = build(crystal(1, 1), 1, options);
  EXPECT_EQ(built.rows, (std::vector<Row>{{{0, 0, 0, 1}, {0, 0, 1, 0}, {0, 1, 0, 0}}}));
}

TEST_P(EveryPath, GivesShiftsForThePositionsAsGiven) {
  Snapshot const snapshot{{{0.5, 0, 0}, {39.5, -20, 0}}, Box::periodic(10, 10, 10), {}};
  auto const built = build(snapshot, 1.5, with(&Options::shifts));
  EXPECT_EQ(built.rows, (std::vector<Row>{{{1, -4, 2, 0}}, {{0, 4, -2, 0}}}));
}

TEST_P(EveryPath, TakesSkewedRotatedAndLeftHandedBoxes) {
  for (Box const& box :
       {Box({6, 0, 0}, {31, 5, 0}, {-17, 23, 7}), Box({2.5, 8, 0}, {9, 0, 0}, {-3, 1.5, 10}),
        Box({-3.6, -4.1, -7.2}, {4.9, -6.5, -1.9}, {-3.1, -5.5, 8.5}),
        Box({3, 4, 5}, {1, 0, 7}, {0, 8, 1}, {true, false, false})}) {
    EXPECT_GT(expect_always_exact(gas(box, 70), 3.7), 400);
  }
}

TEST_P(EveryPath, IgnoresTheVectorsOfOpenAxes) {
  auto snapshot = gas(triclinic(), 100);
  snapshot.box = Box({9, 0, 0}, {0, 0, 0}, {-3, 1.5, 10}, {true, false, true});
  EXPECT_GT(expect_always_exact(snapshot, 6.1), 5000);
}

TEST_P(EveryPath, TakesParticlesFarOutsideTheBox) {
  auto snapshot = gas(triclinic(), 150);
  support::Random random(3);
  for (auto& x : snapshot.positions) {
    for (int k = 0; k < 3; ++k) x[k] += random.real(-1e6, 1e6);
  }
  EXPECT_GT(expect_always_exact(snapshot, 3.1), 3000);
}

TEST_P(EveryPath, TakesParticlesOnTheFaces) {
  Snapshot snapshot{{}, Box::periodic(8, 8, 8), {}};
  auto const places = {0.0, -1e-300, 8.0, std::nextafter(8.0, 0.0), 4.0, 2.0};
  for (double const x : places) {
    for (double const y : places) snapshot.positions.push_back({x, y, 8 - x});
  }
  EXPECT_GT(expect_always_exact(snapshot, 2), 200);
}

TEST_P(EveryPath, TakesLongRowsAndCoincidentParticles) {
  auto snapshot = gas(triclinic(), 100);
  snapshot.positions.insert(snapshot.positions.begin() + 50, 70, {1, 1, 1});
  add_clump(snapshot, {0, 0, 0}, 2.5, 500);
  EXPECT_GT(expect_always_exact(snapshot, 2.2), 200'000);
}

TEST_P(EveryPath, NeedsNoMemoryForEmptyVolume) {
  for (Box const& box : {Box::open(), Box::periodic(1e7, 1e7, 1e7), Box::periodic(1e13, 9, 1e13)}) {
    Snapshot snapshot{{}, box, {}};
    for (double const corner : {-3.0, 1e6, -4e6})
      add_clump(snapshot, {corner, corner, corner}, 7, 90);
    EXPECT_GT(expect_always_exact(snapshot, 2), 1000);
  }
}

TEST_P(EveryPath, TakesParticlesThatFlewOffAlongAnOpenAxis) {
  auto snapshot = gas(triclinic({true, true, false}), 120);
  for (double const z : {1e12, 1e12 + 1, 2e12, -1e300, -1e300})
    snapshot.positions.push_back({1, 1, z});
  expect_always_exact(snapshot, 2.5);
  auto const rows = build(snapshot, 2.5).rows;
  EXPECT_EQ(std::vector<Row>(rows.begin() + 120, rows.end()),
            (std::vector<Row>{{{121}}, {{120}}, {}, {{124}}, {{123}}}));
}

TEST_P(EveryPath, TakesAClumpAtTheEdgeOfTheGrid) {
  // Coordinates beyond 2 to the 28 cutoffs are clamped.
  Snapshot snapshot{{}, Box::open(), {}};
  add_clump(snapshot, {0, 0, 0}, 10, 1000);
  add_clump(snapshot, {0x1p28 - 8, 0, 0}, 10, 900);
  EXPECT_GT(expect_exact(snapshot, 1, {}), 5000);
}

TEST_P(EveryPath, TakesAWholeSystemThatIsFarFromZero) {
  for (Box const& box : {Box::open(), Box({5, 0, 0}, {5000, 5, 0}, {0, 0, 5})}) {
    Snapshot snapshot{{}, box, {}};
    add_clump(snapshot, {1e6, -1e13, 1e10}, 5, 60);
    EXPECT_GT(expect_exact(snapshot, 2, {}), 400);
  }
}

TEST_P(EveryPath, WorksInAnyUnit) {
  for (double const unit : {1e-60, 1e-10, 1e60}) {
    EXPECT_EQ(expect_exact(crystal(5, unit), 1.5 * unit, {}), 125 * 18);
  }
}

TEST_P(EveryPath, TakesSystemsWithoutPairs) {
  EXPECT_EQ(expect_always_exact(gas(triclinic(), 0), 1), 0);
  EXPECT_EQ(expect_always_exact(gas(triclinic(), 1), 1), 0);
  EXPECT_EQ(expect_always_exact(crystal(5, 1), 0.9), 0);
}

TEST_P(EveryPath, FillsAndSortsRowsOfEachShortLengthAmongEmptyOnes) {
  // Each clump lies between the sites, and its particles are near each other alone.
  System system(crystal(18, 1));
  std::int64_t pairs = 0;
  for (int n = 0; n < 36; ++n) {
    int const size = n < 34 ? n + 2 : n + 95;
    int const line = n / 6;
    add_clump(system, {2 * (n % 6) + 0.36, 2 * line + 0.36, 0.36}, 0.28, size);
    pairs += std::int64_t{size} * (size - 1);
  }
  Options options = with(&Options::sorted);
  EXPECT_EQ(expect_exact({system, 0.5}, options), pairs);
  options.layout = Layout::padded;
  EXPECT_EQ(expect_exact({system, 0.5}, options), pairs);
}

TEST_P(EveryPath, SortsRowsByIndexAndShift) {
  for (auto const layout : {Layout::csr, Layout::padded}) {
    Options options = with(&Options::sorted);
    options.layout = layout;
    EXPECT_GT(expect_exact(gas(triclinic(), 300), 3, options), 10'000);
    EXPECT_GT(expect_exact(gas(triclinic(), 20), 14, options), 20 * 256);
    // Rows that are too long for the sort's scratch memory.
    EXPECT_EQ(expect_exact(gas(triclinic({}), 1100), 30, options), 1100 * 1099);
    EXPECT_GT(expect_exact(gas(Box::periodic(1, 1, 1), 7), 4.5, options), 7 * 2500);
  }
}

}  // namespace
}  // namespace plesio::test
