// What a builder does from one build to the next, and with input that it must refuse.

#include <limits>

#include "harness/errors.hpp"
#include "harness/paths.hpp"
#include "harness/systems.hpp"

namespace plesio::test {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

std::string difference(Built const& built, Snapshot const& snapshot, double cutoff) {
  return support::first_difference(built.rows,
                                   support::brute_force(snapshot, cutoff, built.options))
      .value_or("");
}

TEST_P(EveryPath, GrowsAndShrinksAListWithoutLosingPairs) {
  std::pair<int, double> const builds[] = {{40, 1.0},  {40, 3.9},  {500, 1.0},
                                           {500, 3.9}, {505, 3.9}, {490, 2.0},
                                           {0, 2.0},   {60, 9.0},  {3, 0.1}};
  for (auto const layout : {Layout::csr, Layout::padded}) {
    Options options;
    options.layout = layout;
    options.shifts = true;
    auto const rebuild = builder(options);
    for (auto const& [count, cutoff] : builds) {
      auto const snapshot = gas(triclinic(), count, count);
      EXPECT_EQ(difference(rebuild({snapshot, cutoff}), snapshot, cutoff), "") << count;
    }
  }
}

TEST_P(EveryPath, GivesRowsInTheSameOrderEveryTime) {
  auto dense = gas(Box::periodic(14, 14, 14), 2500);
  auto sparse = dense;
  sparse.box = Box::open();
  sparse.positions.push_back({1e5, 1e5, 1e5});
  for (auto const& snapshot : {dense, sparse}) {
    auto const first = build(snapshot, 2.5).rows;
    auto const rebuild = builder();
    for (int run = 0; run < 3; ++run) EXPECT_TRUE(rebuild({snapshot, 2.5}).rows == first);
  }
}

TEST_P(EveryPath, NamesTheFirstBadPositionAndStaysUsable) {
  auto const good = gas(triclinic({true, true, false}), 700);
  for (auto const layout : {Layout::csr, Layout::padded}) {
    Options options;
    options.layout = layout;
    auto const rebuild = builder(options);
    for (double const value : {nan, infinity, -infinity}) {
      auto bad = good;
      bad.positions[317][2] = value;
      bad.positions[650][0] = value;
      EXPECT_TRUE(refuses([&] { return rebuild({bad, 2}); }, "particle 317 is NaN or infinite"));
      EXPECT_EQ(difference(rebuild({good, 2}), good, 2), "");
    }
  }
}

TEST_P(EveryPath, RefusesAParticleTooFarOutToWrap) {
  auto snapshot = gas(triclinic(), 50);
  snapshot.positions[9][1] = 1e18;
  EXPECT_TRUE(refuses([&] { return build(snapshot, 2); }, "particle 9 at"));
}

TEST_P(EveryPath, RefusesABadCutoff) {
  for (double const cutoff : {0.0, -1.0, nan, infinity}) {
    EXPECT_TRUE(refuses([&] { return build(crystal(3, 1), cutoff); }, "cutoff must be positive"));
  }
  EXPECT_TRUE(refuses([&] { return build(crystal(3, 1), 1e-200); }, "cutoff 1e-200 is outside"));
  EXPECT_TRUE(refuses([&] { return build(crystal(3, 1), 1e10); }, "more than a row can hold"));
}

TEST_P(EveryPath, RefusesToDropShiftsThatTellImagesApart) {
  EXPECT_TRUE(refuses([&] { return build(crystal(4, 1), 2); }, "ask for shifts"));
  EXPECT_EQ(build(crystal(4, 1), 1.99).pairs, 64 * 26);
}

}  // namespace
}  // namespace plesio::test
