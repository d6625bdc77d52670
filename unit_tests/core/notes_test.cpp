// What a count that takes notes for its fill could get wrong: the filter on tensor cores, rows that
// share sectors, and notes without room. `expect_exact` builds twice where notes are taken.

#include <algorithm>
#include <cmath>

#include "harness/paths.hpp"
#include "harness/systems.hpp"

namespace plesio::test {
namespace {

/// Other paths take no notes, and would only spend time here.
class TakingNotes : public EveryPath {};

std::vector<Path> paths_with_notes() {
  auto paths = all_paths();
  auto const has_none = [](Path const& path) { return path.name != "Cuda_native_binned"; };
  paths.erase(std::remove_if(paths.begin(), paths.end(), has_none), paths.end());
  return paths;
}

/// Sorts by cubes of `side`, as an MD code would.
Snapshot in_spatial_order(Snapshot snapshot, double side) {
  auto const cube = [&](Vector const& x) {
    return std::array{std::floor(x[2] / side), std::floor(x[1] / side), std::floor(x[0] / side)};
  };
  std::stable_sort(snapshot.positions.begin(), snapshot.positions.end(),
                   [&](Vector const& a, Vector const& b) { return cube(a) < cube(b); });
  return snapshot;
}

TEST_P(TakingNotes, DecidesPairsOnBothSidesOfTheBand) {
  // Partners lie from 1e-9 to 1e-3 of the cutoff off it, in every direction and part of a cell.
  support::Random random(5);
  for (Box const& box : {Box::periodic(20, 20, 20), Box::periodic(3.9, 2.9, 40),
                         Box({9, 0, 0}, {4.4, 9, 0}, {-4.4, 4.4, 9})}) {
    auto snapshot = gas(box, 1500);
    for (auto x : std::vector(snapshot.positions)) {
      Vector const d{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
      double const off = std::copysign(std::pow(10, random.real(-9, -3)), random.real(-1, 1));
      double const scale = (1 + off) / std::sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
      for (int k = 0; k < 3; ++k) x[k] += scale * d[k];
      snapshot.positions.push_back(x);
    }
    EXPECT_GT(expect_exact(snapshot, 1, {}), 1400);
  }
}

TEST_P(TakingNotes, SettlesMoreTiesThanItsQueueHolds) {
  // Each particle has 600 others at exactly the cutoff.
  auto snapshot = crystal(3, 1);
  for (auto const& x : std::vector(snapshot.positions)) {
    snapshot.positions.insert(snapshot.positions.end(), 99, x);
  }
  Options strict;
  strict.strict = true;
  EXPECT_EQ(expect_exact(snapshot, 1, strict), 2700 * 99);
  EXPECT_EQ(expect_always_exact(snapshot, 1), 2700 * 699);
}

TEST_P(TakingNotes, JoinsRowsOfEveryLengthInSpatialOrder) {
  // From a few entries to some lines of them, with cells of 2 to 40.
  for (double const cutoff : {1.2, 2.0, 2.55, 2.8, 3.3}) {
    auto const snapshot = in_spatial_order(gas(Box::periodic(14, 14, 14), 2744), cutoff);
    EXPECT_GT(expect_always_exact(snapshot, cutoff), 2744 * 4 * cutoff * cutoff * cutoff);
  }
}

TEST_P(TakingNotes, SearchesAgainWhereAFixedCapacityLeavesThemNoRoom) {
  // One particle in each cell takes far more notes than entries.
  auto snapshot = crystal(48, 1.02);
  snapshot.positions.push_back({5.6, 5.6, 5.6});
  for (auto const layout : {Layout::csr, Layout::padded}) {
    Options options;
    options.layout = layout;
    auto const expected = build(snapshot, 1, options);
    options.capacity = 8;
    auto const built = build(snapshot, 1, options);
    EXPECT_TRUE(built.fitted);
    EXPECT_EQ(built.pairs, 2 * 8);
    EXPECT_TRUE(built.rows == expected.rows);
  }
}

TEST_P(TakingNotes, GivesTheSameRowsWhetherOrNotTheyHadRoom) {
  Request const sparse(gas(Box::periodic(14, 14, 14), 300), 2.5);
  Request const dense(gas(Box::periodic(14, 14, 14), 3000), 2.5);
  for (auto const layout : {Layout::csr, Layout::padded}) {
    Options options;
    options.layout = layout;
    auto const rebuild = builder(options);
    for (Request const& request : {sparse, dense, dense, sparse}) {
      EXPECT_TRUE(rebuild(request).rows == build(request.system, request.rules, options).rows);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, TakingNotes, testing::ValuesIn(paths_with_notes()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plesio::test
