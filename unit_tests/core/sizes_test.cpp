// Sizes that differ widely, and the ways in which radii combine.

#include <cmath>

#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "harness/paths.hpp"
#include "support/uneven.hpp"

namespace plesio::test {
namespace {

Rules radius_rules(Combine combine, double skin = 0.1) {
  Rules rules(skin);
  rules.add_radii = true;
  rules.combine = combine;
  return rules;
}

System with_boulders(int count) {
  System system(support::grains(count, 1.5));
  for (int const i : {3, 50, 51, 400}) system.radii[i] = 4;
  return system;
}

TEST_P(EveryPath, CombinesRadiiInEachWay) {
  System system(io::Snapshot{{{0, 0, 0}, {2, 0, 0}}, Box::open(), {}});
  auto const counts = [&](Combine combine, double first, double second) {
    system.radii = {first, second};
    auto const rows = build(system, radius_rules(combine, 0.5)).rows;
    return std::pair<int, int>(rows[0].size(), rows[1].size());
  };
  EXPECT_EQ(counts(Combine::sum, 1, 0.5), std::pair(1, 1));
  EXPECT_EQ(counts(Combine::maximum, 1, 0.5), std::pair(0, 0));
  EXPECT_EQ(counts(Combine::maximum, 1.5, 0), std::pair(1, 1));
  EXPECT_EQ(counts(Combine::minimum, 9, 1.49), std::pair(0, 0));
  EXPECT_EQ(counts(Combine::minimum, 9, 1.5), std::pair(1, 1));
  EXPECT_EQ(counts(Combine::own, 1.49, 1.5), std::pair(0, 1));

  EXPECT_TRUE(refuses([&] { return build(system, radius_rules(Combine::own), {true}); },
                      "no list is half"));
  Rules forgetful(1);
  forgetful.combine = Combine::maximum;
  EXPECT_TRUE(refuses([&] { return build(system, forgetful); }, "needs Rules::add_radii"));
}

TEST_P(EveryPath, PrunesWithRadiiThatCombineInEachWay) {
  for (Combine const combine : {Combine::maximum, Combine::minimum, Combine::own}) {
    Request request(molecules(triclinic(), 300), radius_rules(Combine::sum, 0.5));
    request.pruned = radius_rules(combine, 0.4);
    request.moved = request.system.positions;
    EXPECT_GT(expect_exact(request, {}), 500);
  }
}

TEST_P(EveryPath, SearchesBouldersInATreeAndTheRestInCells) {
  if (GetParam().algorithm != Algorithm::binned) GTEST_SKIP() << "all pairs has one search";
  Request const request(with_boulders(900), support::grain_rules());
  EXPECT_GT(expect_always_exact(request), 5000);
  for (int const capacity : {0, 1000}) {
    Options options;
    options.shifts = true;
    options.capacity = capacity;
    auto const rebuild = builder(options);
    Built const first = rebuild(request);
    EXPECT_EQ(first.statistics.algorithm, Algorithm::binned);
    EXPECT_EQ(first.statistics.searches, 2);
    EXPECT_TRUE(rebuild(request).rows == first.rows) << "the order of a row has changed";
    expect_exact(request, options);
  }
}

TEST_P(EveryPath, OrdersTheEntriesThatARowGetsFromTheTree) {
  if (GetParam().algorithm != Algorithm::binned) GTEST_SKIP() << "all pairs has one search";
  Request const request(with_boulders(900), support::grain_rules());
  auto const is_boulder = [&](auto const& entry) { return request.system.radii[entry[0]] == 4; };
  Options options;
  options.shifts = true;
  int with_several = 0;
  for (Row const& row : builder(options)(request).rows) {
    auto const end = std::find_if_not(row.begin(), row.end(), is_boulder);
    EXPECT_TRUE(std::is_sorted(row.begin(), end));
    with_several += static_cast<int>(end - row.begin() > 1);
  }
  EXPECT_GT(with_several, 100);
}

TEST_P(EveryPath, GivesASolventItsOwnCutoffsBesideItsSolutes) {
  if (GetParam().algorithm != Algorithm::binned) GTEST_SKIP() << "all pairs has one search";
  // The sites that are two apart lie exactly at the solvent's cutoff, which is not the default.
  // The solutes come first, so that the solvent's kind is not zero.
  System system(crystal(12, 1));
  for (int i = 0; i < system.size(); ++i) system.types.push_back(i % 700 == 0 ? 0 : 1 + i % 2);
  for (double const between_solvents : {2.0, 1.5}) {
    Rules rules(5.5);
    rules.types = 3;
    rules.type_cutoffs = {{1, 1, 2}, {2, 2, 2}, {1, 2, between_solvents}};
    Options options;
    EXPECT_EQ(builder(options)({system, rules}).statistics.searches, 2);
    std::int64_t const with_ties = expect_exact({system, rules}, options);
    options.strict = true;
    EXPECT_LT(expect_exact({system, rules}, options), with_ties - system.size());
  }
}

TEST_P(EveryPath, SearchesADenseMixtureInATierForEachSize) {
  if (GetParam().algorithm != Algorithm::binned) GTEST_SKIP() << "all pairs has one search";
  System system = molecules(triclinic(), 1000);
  for (int i = 0; i < system.size(); ++i) system.radii[i] = i % 10 == 0 ? 3 : 0.7;
  Rules rules = radius_rules(Combine::sum);
  rules.special = {Special::drop, Special::flag, Special::flag};
  Request request(system, rules);
  Options options;
  options.shifts = true;
  for (int variant = 0; variant < 3; ++variant) {
    options.half = variant == 1;
    options.layout = variant == 1 ? Layout::padded : Layout::csr;
    if (variant == 2) request.queries = system;
    EXPECT_EQ(builder(options)(request).statistics.searches, 4);
    EXPECT_GT(expect_exact(request, options), 10000);
  }
}

TEST_P(EveryPath, FindsASizeThatAppearsAfterTheFirstBuildOfFixedCapacity) {
  System system(gas(triclinic(), 600));
  system.types.assign(600, 0);
  Rules rules(0.8);
  rules.types = 2;
  rules.type_cutoffs = {{0, 1, 3.5}};
  Options options;
  options.capacity = 300;
  auto const rebuild = builder(options);
  EXPECT_TRUE(rebuild({system, rules}).fitted);
  system.types[17] = 1;
  Built const built = rebuild({system, rules});
  EXPECT_TRUE(built.fitted);
  EXPECT_EQ(support::first_difference(built.rows, support::reference_rows(system, rules, {})),
            std::nullopt);
}

TEST_P(EveryPath, TakesAnExcludedTypeOutOfTheCellsThatItCrowds) {
  if (GetParam().algorithm != Algorithm::binned) GTEST_SKIP() << "all pairs has one search";
  // Each of the clump's particles is near the same 8 sites of the crystal.
  constexpr int sites = 20 * 20 * 20;
  constexpr int clump = 3000;
  System system(crystal(20, 1));
  add_clump(system, {5.49, 5.49, 5.49}, 0.02, clump);
  system.types.assign(sites, 0);
  system.types.resize(sites + clump, 1);
  Rules rules(1.01);
  rules.types = 2;
  rules.excluded_types = {{1, 1}};
  for (int const capacity : {0, 40}) {
    Options options;
    options.capacity = capacity;
    auto const rebuild = builder(options);
    for (int n = 0; n < 2; ++n) {
      Built const built = rebuild({system, rules});
      EXPECT_EQ(built.pairs, 6 * sites + 2 * 8 * clump);
      EXPECT_EQ(built.statistics.algorithm, Algorithm::tree);
    }
  }
}

TEST_P(EveryPath, ChecksThePositionsOfATypeThatMakesNoPair) {
  System system(gas(triclinic(), 100));
  system.types.assign(100, 0);
  system.types[42] = 1;
  Rules rules(2);
  rules.types = 2;
  rules.excluded_types = {{1, 1}, {0, 1}};
  EXPECT_GT(expect_exact({system, rules}, {}), 100);
  system.positions[42][1] = std::nan("");
  EXPECT_TRUE(refuses([&] { return build(system, rules); }, "particle 42"));
}

TEST_P(EveryTree, FindsTheContactsOfGrainsOfAllSizes) {
  System system(support::grains(700, 100));
  for (int i = 0; i < system.size(); i += 3) system.radii[i] = std::ldexp(1.0, -(i % 70));
  EXPECT_GT(expect_always_exact({system, radius_rules(Combine::sum, 0)}), 1000);
}

TEST_P(EveryTree, SortsTheLongRowOfAGiant) {
  System system(gas(Box::periodic(60, 60, 60), 9001));
  system.box = Box::open();
  system.radii.assign(system.size(), 0);
  system.radii[4000] = 200;
  Row others;
  for (int j = 0; j < system.size(); ++j) {
    if (j != 4000) others.push_back({j, 0, 0, 0, 0});
  }
  Built const built = build(system, radius_rules(Combine::sum, 0));
  EXPECT_TRUE(built.rows[4000] == others);
  EXPECT_EQ(built.pairs, 2 * 9000);
}

}  // namespace
}  // namespace plesio::test
