// Cutoffs by type and by radius, exclusions and special bonds.

#include <algorithm>
#include <cmath>

#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "harness/paths.hpp"

namespace plesio::test {
namespace {

constexpr auto keep = Special::keep;
constexpr auto drop = Special::drop;
constexpr auto flag = Special::flag;

Rules by_radius(double skin) {
  Rules rules(skin);
  rules.add_radii = true;
  return rules;
}

/// Particles 1 apart along x, each bonded to the next.
System chain(int count, Box const& box = Box::open()) {
  System system(Snapshot{{}, box, {}});
  for (int i = 0; i < count; ++i) {
    system.positions.push_back({1.0 * i, 0, 0});
    system.ids.push_back(100 - i);
    if (i > 0) system.bonds.push_back({101 - i, 100 - i});
  }
  return system;
}

TEST_P(EveryPath, TakesACutoffForEachPairOfTypes) {
  auto system = molecules(triclinic(), 500);
  support::Random random(5);
  for (int const types : {1, 3, 300}) {
    Rules rules(0);
    rules.types = types;
    for (int a = 0; a < types; ++a) {
      for (int b = 0; b <= a; ++b) rules.type_cutoffs.push_back({a, b, random.real(0.2, 3)});
    }
    for (int& type : system.types) type = random.integer(0, types - 1);
    EXPECT_GT(expect_always_exact({system, rules}), 0);
  }
}

TEST_P(EveryPath, SettlesPairsAtExactlyTheirOwnCutoff) {
  System system(crystal(8, 1));
  for (int i = 0; i < system.size(); ++i) {
    system.types.push_back(i % 2);
    system.radii.push_back(i % 2 == 0 ? 0.5 : 1.5);
  }
  Rules by_type(2);
  by_type.types = 2;
  by_type.type_cutoffs = {{0, 0, 1}, {1, 1, 3}};
  for (bool const strict : {false, true}) {
    Options options;
    options.strict = strict;
    EXPECT_EQ(expect_always_exact({system, by_type}, options),
              expect_always_exact({system, by_radius(0)}, options));
    EXPECT_EQ(build(system, by_type, options).rows[0].size(), strict ? 18U : 22U);
  }
}

TEST_P(EveryPath, TakesSizesThatDifferWidely) {
  auto system = molecules(Box::periodic(12, 13, 14), 1200);
  support::Random random(2);
  for (double& radius : system.radii) radius = random.integer(0, 60) == 0 ? 2.5 : 0.25;
  EXPECT_GT(expect_always_exact({system, by_radius(0.05)}), 0);

  // More sizes than there are classes, and one of none at all.
  for (double& radius : system.radii) radius = 2 * std::pow(0.01, random.real(0, 1));
  system.radii[5] = 0;
  Request request(system, by_radius(0));
  request.rules.special = {flag, drop, keep};
  EXPECT_GT(expect_always_exact(request), 0);
  request.queries = system;
  request.queries->radii.assign(system.radii.rbegin(), system.radii.rend());
  EXPECT_GT(expect_exact(request, {}), 0);
}

TEST_P(EveryPath, MakesNoPairWithACutoffOfZero) {
  System system(Snapshot{{{1, 1, 1}, {1, 1, 1}}, {}, {}});
  system.radii = {0, 0};
  system.types = {0, 0};
  EXPECT_EQ(build(system, by_radius(0)).pairs, 0);
  Rules rules(1);
  rules.types = 1;
  rules.excluded_types = {{0, 0}};
  EXPECT_EQ(build(system, rules).pairs, 0);
  EXPECT_EQ(build(system, by_radius(1e-60)).pairs, 2);
}

TEST_P(EveryPath, AppliesEachExclusion) {
  auto const system = molecules(triclinic(), 450);
  auto const all = build(system, 2.5).pairs;
  std::vector<Rules> each(6, Rules(2.5));
  each[0].excluded_types = {{1, 2}, {3, 3}};
  each[1].excluded_groups = {{1, 2}, {1U << 31U, 1U << 31U}};
  each[2].exclude_intra = all_groups;
  each[3].exclude_inter = 1;
  each[4].exclude_intra = 2;
  each[4].exclude_inter = 3;
  each[5] = by_radius(0.5);
  each[5].excluded_types = {{0, 1}};
  for (auto& rules : each) {
    rules.types = 4;
    auto const kept = expect_always_exact({system, rules});
    EXPECT_TRUE(kept > 0 && kept < all) << kept;
  }
}

TEST_P(EveryPath, PutsParticlesWithoutGroupsInEveryGroup) {
  auto system = chain(4);
  system.molecules = {7, 7, 7, 8};
  Rules rules(5);
  rules.exclude_intra = 4;
  EXPECT_EQ(build(system, rules).pairs, 6);
}

TEST_P(EveryPath, DropsKeepsOrFlagsEachSpecialLevel) {
  Options options;
  options.sorted = true;
  Rules rules(4.5);
  rules.special = {flag, flag, flag};
  EXPECT_EQ(build(chain(6), rules, options).rows[1],
            (Row{{0, 0, 0, 0, 1}, {2, 0, 0, 0, 1}, {3, 0, 0, 0, 2}, {4, 0, 0, 0, 3}, {5}}));
  rules.special = {keep, drop, flag};
  EXPECT_EQ(build(chain(6), rules, options).rows[0], (Row{{1}, {3, 0, 0, 0, 3}, {4}}));

  auto const system = molecules(triclinic(), 450);
  rules.cutoff = 1.6;
  for (auto const& special :
       {std::array{drop, drop, drop}, {flag, keep, keep}, {keep, flag, drop}}) {
    rules.special = special;
    expect_always_exact({system, rules}, options);
  }
}

TEST_P(EveryPath, TreatsAPartnersFarImageAsAnOrdinaryNeighbor) {
  Options options;
  options.sorted = options.shifts = true;
  Rules rules(2.2);
  rules.special = {drop, drop, drop};
  EXPECT_EQ(build(chain(2, Box::periodic(3, 9, 9)), rules, options).rows[0], (Row{{1, -1}}));

  rules.cutoff = 4;
  rules.special = {drop, flag, flag};
  Box const rotated({2, 2, 1}, {-2.5, 1.5, 1}, {0.3, -1.4, 3});
  for (auto const& box : {Box::periodic(2.5, 3, 7), rotated}) {
    expect_always_exact({molecules(box, 30), rules});
  }
}

TEST_P(EveryPath, TakesManyPartnersAndLargeMoleculesInDenseCells) {
  auto system = molecules(Box::periodic(4.2, 4.2, 4.2), 900);
  for (int i = 0; i < system.size(); ++i) system.molecules[i] = i % 3;
  for (int i = 1; i < 150; ++i) system.bonds.push_back({system.ids[0], system.ids[i]});
  Options options;
  options.layout = Layout::padded;
  EXPECT_GT(expect_exact({system, every_rule(2)}, options), 0);
  options.layout = Layout::csr;
  options.half = true;
  EXPECT_GT(expect_exact({system, every_rule(2)}, options), 0);
}

TEST_P(EveryPath, AppliesRulesToFloatsAndToParticlesThatFlewOff) {
  Request request(molecules(triclinic({true, true, false}), 300), every_rule(2.5));
  request.as_float = true;
  request.system.positions[3][2] = 1e30;
  request.system.positions[4][2] = 2e30;
  EXPECT_GT(expect_always_exact(request), 0);
}

TEST_P(EveryPath, KeepsThePairsThatAPredicateAccepts) {
  Request request(molecules(triclinic(), 400), every_rule(2.5));
  auto const all = expect_exact(request, {});
  request.filtered = true;
  auto const kept = expect_always_exact(request);
  EXPECT_TRUE(kept > all / 2 && kept < all) << kept;
}

TEST_P(EveryPath, GivesRowsInTheSameOrderEveryTimeUnderRules) {
  auto const system = molecules(Box::periodic(11, 11, 11), 1500);
  auto const first = build(system, every_rule(2.5)).rows;
  auto const rebuild = builder();
  for (int run = 0; run < 3; ++run) {
    static_cast<void>(rebuild({system, by_radius(0.1 * run)}));
    EXPECT_TRUE(rebuild({system, every_rule(2.5)}).rows == first);
  }
}

TEST_P(EveryPath, CombinesEveryFeatureAtRandom) {
  for (int seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    support::Random random(seed);
    auto const coin = [&] { return random.integer(0, 1) == 1; };
    Box const box = triclinic({coin(), coin(), coin()});
    Request request(molecules(box, random.integer(1, 400), seed), every_rule(random.real(1, 5)));
    auto& system = request.system;
    system.ghosts = coin() ? random.integer(0, system.size()) : 0;
    if (coin()) system.active = every(random.integer(1, 4), system.size());
    if (coin()) request.rules.exclude_inter = 1;
    if (coin()) {
      request.rules.add_radii = true;
      request.rules.type_cutoffs.clear();
      request.rules.cutoff /= 10;
      for (double& radius : system.radii) radius *= coin() ? 0.2 : 2;
    }
    request.filtered = coin();
    Options options{coin(), coin() ? Layout::csr : Layout::padded, coin(), coin(), coin()};
    options.newton = coin();
    options.ghost_rows = !options.newton && coin();
    options.split = coin();
    options.capacity = coin() ? 450 : 0;
    expect_exact(request, options);
  }
}

TEST_P(EveryPath, NamesTheFirstBadTypeOrRadiusAndStaysUsable) {
  auto const good = molecules(triclinic(), 300);
  auto const rebuild = builder();
  for (int const type : {-1, 4}) {
    auto bad = good;
    bad.types[41] = bad.types[200] = type;
    EXPECT_TRUE(refuses([&] { return rebuild({bad, every_rule(2)}); }, "type of particle 41 "));
  }
  for (double const radius : {-0.1, HUGE_VAL, std::nan("")}) {
    auto bad = good;
    bad.radii[17] = bad.radii[18] = radius;
    EXPECT_TRUE(refuses([&] { return rebuild({bad, by_radius(0)}); }, "radius of particle 17 "));
  }
  auto mixed = good;
  mixed.types[41] = 9;
  mixed.positions[40][0] = mixed.positions[42][0] = NAN;
  EXPECT_TRUE(refuses([&] { return rebuild({mixed, every_rule(2)}); }, "position of particle 40 "));
  EXPECT_EQ(rebuild({good, every_rule(2)}).rows, build(good, every_rule(2)).rows);
}

TEST_P(EveryPath, RefusesRulesThatMakeNoSense) {
  auto system = molecules(triclinic(), 50);
  auto const refused = [&](auto const& change, char const* cause) {
    Rules rules = every_rule(2);
    change(rules);
    return refuses([&] { return build(system, rules); }, cause);
  };
  EXPECT_TRUE(refused([](Rules& r) { r.types = 3; }, "names type 3, but Rules::types is 3"));
  EXPECT_TRUE(refused([](Rules& r) { r.types = 40000; }, "40000 types"));
  EXPECT_TRUE(refused([](Rules& r) { r.add_radii = true; }, "from radii or from types"));
  EXPECT_TRUE(refused([](Rules& r) { r.type_cutoffs[0].cutoff = -1; }, "a type cutoff must be"));
  EXPECT_TRUE(refused([](Rules& r) { r.type_cutoffs[0].cutoff = 6; }, "cutoff 6 is at least half"));
  system.molecules.clear();
  EXPECT_TRUE(refused([](Rules&) {}, "need Particles::molecules"));
  system.types.pop_back();
  EXPECT_TRUE(refused([](Rules&) {}, "types has 49 entries, but there are 50 positions"));
}

}  // namespace
}  // namespace plesio::test
