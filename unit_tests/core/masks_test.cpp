// What the binned searches and their hit masks could get wrong: the margin of each filter, rows
// that share sectors, and masks without room.

#include <algorithm>
#include <cmath>

#include "harness/md_systems.hpp"
#include "harness/paths.hpp"
#include "harness/systems.hpp"

namespace plesio::test {
namespace {

class HitMasks : public EveryPath {};

std::vector<Path> binned_paths() {
  auto paths = all_paths();
  auto const has_none = [](Path const& path) { return path.algorithm != Algorithm::binned; };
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

TEST_P(HitMasks, DecidePairsOnBothSidesOfTheMargin) {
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

TEST_P(HitMasks, SettleHundredsOfTiesInARow) {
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

TEST_P(HitMasks, JoinRowsOfEveryLengthInSpatialOrder) {
  // From a few entries to some lines of them, with cells of 2 to 40.
  for (double const cutoff : {1.2, 2.0, 2.55, 2.8, 3.3}) {
    auto const snapshot = in_spatial_order(gas(Box::periodic(14, 14, 14), 2744), cutoff);
    EXPECT_GT(expect_always_exact(snapshot, cutoff), 2744 * 4 * cutoff * cutoff * cutoff);
  }
}

/// So many copies of a cluster, one after the other and far apart.
System copies_of(System const& cluster, int copies) {
  System system;
  for (int copy = 0; copy < copies; ++copy) {
    for (int i = 0; i < cluster.size(); ++i) {
      Vector const& x = cluster.positions[i];
      append(system, cluster, i, {x[0] + 32.0 * copy, x[1], x[2]});
      system.ids.back() += 2 * std::int64_t{copy};
    }
    for (auto const& [a, b] : cluster.bonds) {
      system.bonds.push_back({a + 2 * std::int64_t{copy}, b + 2 * std::int64_t{copy}});
    }
  }
  return system;
}

// A GPU has other kernels for a system that fills it, and brute force reaches only its parts.
TEST_P(HitMasks, ServeALargeShuffledSystemUnderRules) {
  System cluster = molecules(Box::periodic(14, 14, 14), 1500);
  cluster.box = Box::open();
  // Copies of such positions are exact.
  for (Vector& x : cluster.positions) {
    for (double& component : x.values) component = static_cast<float>(component + 32);
  }
  System const system = copies_of(cluster, GetParam().on_gpu ? 100 : 3);
  for (auto const layout : {Layout::csr, Layout::padded}) {
    Options options;
    options.layout = layout;
    options.half = layout == Layout::csr;
    auto const expected = support::reference_rows(cluster, every_rule(2), options);
    auto rows = build(system, every_rule(2), options).rows;
    ASSERT_EQ(rows.size(), system.size());
    for (int i = 0; i < system.size(); ++i) {
      for (auto& entry : rows[i]) entry[0] -= i - i % cluster.size();
      std::sort(rows[i].begin(), rows[i].end());
      ASSERT_EQ(rows[i], expected[i % cluster.size()]) << "row " << i;
    }
  }
}

TEST_P(HitMasks, ServeASparseListOfSmallFixedCapacity) {
  // With one particle in each cell, the masks take far more memory than the entries.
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

TEST_P(HitMasks, ServeEveryBuildWhateverCameBefore) {
  Request const sparse(gas(Box::periodic(14, 14, 14), 300), 2.5);
  Request const dense(gas(Box::periodic(14, 14, 14), 3000), 2.5);
  for (auto const layout : {Layout::csr, Layout::padded}) {
    Options options;
    options.layout = layout;
    auto const rebuild = builder(options);
    for (Request const& request : {sparse, dense, dense, sparse}) {
      auto const built = rebuild(request);
      EXPECT_TRUE(built.rows == build(request.system, request.rules, options).rows);
      EXPECT_EQ(built.statistics.fill, Fill::masks);
      EXPECT_GT(built.statistics.mask_bytes, 0);
      EXPECT_GT(built.statistics.workspace_bytes, built.statistics.mask_bytes);
    }
  }
}

TEST_P(HitMasks, ServeTablesOfAnyNumberOfTypes) {
  for (int const types : {2, 8, 9, 20}) {
    System system(gas(Box::periodic(9, 9, 9), 1500));
    for (int i = 0; i < system.size(); ++i) system.types.push_back(i % types);
    Rules rules(1.2);
    rules.types = types;
    for (int a = 0; a < types; ++a) rules.type_cutoffs.push_back({a, a, 1.3 + 0.02 * a});
    rules.excluded_types = {{0, 1}};
    EXPECT_GT(expect_always_exact(Request(system, rules)), 1500 * 5);
    if (GetParam().on_gpu && types > 8) {
      EXPECT_EQ(build(system, rules).statistics.filter, Filter::scalar);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, HitMasks, testing::ValuesIn(binned_paths()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plesio::test
