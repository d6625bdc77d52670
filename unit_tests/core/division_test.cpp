// Which size classes share the cells.

#include "rules/division.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace plesio::test {
namespace {

using namespace detail::rules;

constexpr Vector sides{100, 100, 100};
constexpr Demands one_build{true, false};

Division by_type(Rules rules, Population population, Demands const& demands = one_build) {
  rules.types = 2;
  population.sides = sides;
  TypeKinds const kinds(rules);
  return divide(make_size_classes(rules, kinds, {}), population, demands);
}

Division by_radius(double largest, std::vector<double> const& counts,
                   Combine combine = Combine::sum) {
  Rules rules;
  rules.add_radii = true;
  rules.combine = combine;
  auto const octaves = octaves_of(rules, 1, largest);
  EXPECT_EQ(octaves.size(), counts.size());
  return divide(make_size_classes(rules, {}, octaves), {counts, sides}, one_build);
}

TEST(Division, LeavesLikeSizesToTheCells) {
  Rules rules(3);
  rules.type_cutoffs = {{0, 1, 0}, {1, 1, 2}};
  EXPECT_FALSE(by_type(rules, {{1}, {}}).needs_tree);
  EXPECT_FALSE(by_radius(2, {1}).needs_tree);
  EXPECT_FALSE(by_radius(3, {500, 500}).needs_tree);
  EXPECT_EQ(by_radius(2, {1}, Combine::maximum).classes.bulk, 0);
}

TEST(Division, GivesAFewGiantsToTheTree) {
  Division const division = by_radius(32, {4, 0, 0, 0, 1e5});
  EXPECT_TRUE(division.needs_tree);
  EXPECT_EQ(division.classes.bulk, 1);
  EXPECT_EQ(division.tiers.at(0).cutoff, 4);
  EXPECT_EQ(division.classes.class_of(0, 1.5), 0);
  EXPECT_EQ(division.classes.class_of(0, 20), 1);
  EXPECT_LT(division.tree_share, 1e-4);
}

TEST(Division, IsNotMisledByGiantsThatAreFarAway) {
  Rules rules;
  rules.add_radii = true;
  auto const classes = make_size_classes(rules, {}, octaves_of(rules, 1, 8));
  Division const division = divide(classes, {{4, 0, 2e4}, {1e9, 1e9, 1e9}}, one_build);
  EXPECT_EQ(division.tiers.at(0).cutoff, 4);
  EXPECT_TRUE(division.needs_tree);
}

TEST(Division, GivesADenseMixtureOfTwoSizesATierForEach) {
  Rules rules(2);
  rules.type_cutoffs = {{0, 1, 5}, {1, 1, 8}};
  Division const dense = by_type(rules, {{9e5, 1e5}, {}});
  EXPECT_FALSE(dense.needs_tree);
  ASSERT_EQ(dense.tiers.size(), 2U);
  EXPECT_EQ(dense.tiers[0].cutoff, 8);
  EXPECT_EQ(dense.tiers[0].cutoff_across, 5);
  EXPECT_EQ(dense.tiers[1].cutoff, 2);
  rules.type_cutoffs.back().cutoff = 80;
  EXPECT_TRUE(by_type(rules, {{9e5, 1e5}, {}}).tiers.empty());
}

TEST(Division, GivesAWideSpreadToTheTreeWithTheCommonSizesFirst) {
  std::vector<double> counts(14);
  for (int n = 0; n < 14; ++n) counts[n] = std::pow(8, n);
  Division const division = by_radius(1e4, counts);
  EXPECT_EQ(division.classes.bulk, 0);
  EXPECT_EQ(division.classes.class_of(0, 1), 0);
  EXPECT_EQ(division.classes.class_of(0, 1e4), 13);
}

TEST(Division, PlansForAnEmptyClassOnlyIfItLasts) {
  Rules rules(3);
  rules.type_cutoffs = {{0, 1, 30}};
  EXPECT_FALSE(by_type(rules, {{1e5, 0}, {}}).needs_tree);
  EXPECT_TRUE(by_type(rules, {{1e5, 0}, {}}, {true, true}).needs_tree);
  EXPECT_EQ(by_type(rules, {{1e5, 10}, {}}).tiers.at(0).cutoff, 3);
}

TEST(Division, LetsATypeThatExcludesItselfShareTheCellsWhileItIsMixed) {
  Rules rules(3);
  rules.excluded_types = {{1, 1}};
  Division const mixed = by_type(rules, {{1e5, 1e3}, {}});
  EXPECT_FALSE(mixed.needs_tree);
  EXPECT_TRUE(mixed.relies_on_mixing);
  Division const crowded = by_type(rules, {{1e5, 1e3}, {}, false});
  EXPECT_EQ(crowded.classes.bulk, 1);
  EXPECT_FALSE(crowded.relies_on_mixing);

  rules.excluded_types.push_back({0, 1});
  Division const apart = by_type(rules, {{1e3, 1e5}, {}});
  EXPECT_EQ(apart.classes.paired, 1);
  EXPECT_EQ(apart.classes.bulk, 1);
}

}  // namespace
}  // namespace plesio::test
