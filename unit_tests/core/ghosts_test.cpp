// Owned particles and ghosts, active subsets, queries and the inner and border split.

#include <algorithm>
#include <tuple>

#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "harness/paths.hpp"

namespace plesio::test {
namespace {

System slab() { return sub_domain(molecules(triclinic(), 300), 0, 2, 2); }

Options with(bool Options::*flag) {
  Options options;
  options.*flag = true;
  return options;
}

TEST_P(EveryPath, GivesRowsToOwnedParticlesOrToGhostsToo) {
  auto const system = slab();
  auto const owned = expect_always_exact({system, 2});
  EXPECT_GT(expect_always_exact({system, 2}, with(&Options::ghost_rows)), owned);
  EXPECT_EQ(build(system, 2).rows.size(), static_cast<std::size_t>(system.owned()));
}

TEST_P(EveryPath, TakesASubDomainThatOwnsNothing) {
  auto system = slab();
  system.ghosts = system.size();
  EXPECT_EQ(expect_always_exact({system, every_rule(2)}, with(&Options::split)), 0);
}

TEST_P(EveryPath, TakesGhostsInABoxThatIsPeriodicAlongOtherAxes) {
  auto system = molecules(triclinic({false, true, true}), 300);
  system.ghosts = 120;
  EXPECT_GT(expect_always_exact({system, every_rule(4.5)}, with(&Options::newton)), 0);
}

/// Two ids, the lower first, their distance in thousandths, and the special level.
using PhysicalPair = std::tuple<std::int64_t, std::int64_t, long, int>;

void collect(std::vector<PhysicalPair>& pairs, System const& system, std::vector<Row> const& rows) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (auto const& [j, a, b, c, level] : rows[i]) {
      Vector d = system.box.translation({a, b, c});
      for (int k = 0; k < 3; ++k) d[k] += system.positions[j][k] - system.positions[i][k];
      pairs.emplace_back(std::min(system.ids[i], system.ids[j]),
                         std::max(system.ids[i], system.ids[j]),
                         std::lround(1000 * std::sqrt(detail::dot(d, d))), level);
    }
  }
  std::sort(pairs.begin(), pairs.end());
}

TEST_P(EveryPath, HoldsEachPhysicalPairOnceAcrossSubDomainsWithNewton) {
  Box const small({2.7, 0, 0}, {0.7, 3.1, 0}, {-0.5, 0.4, 2.9});
  for (auto const& [box, count, ranks, subset] : {std::tuple{Box::periodic(9, 8, 7), 300, 3, false},
                                                  {triclinic(), 300, 2, true},
                                                  {small, 25, 1, false},
                                                  {Box::periodic(3, 3, 3), 25, 2, true}}) {
    auto whole = molecules(box, count);
    if (subset) whole.active = every(3, count);
    Rules rules = every_rule(3.3);
    Options options;
    options.half = options.shifts = true;
    std::vector<PhysicalPair> expected;
    collect(expected, whole, support::reference_rows(whole, rules, options));

    rules.global_box = box;
    options.newton = true;
    options.shifts = false;
    std::vector<PhysicalPair> found;
    for (int rank = 0; rank < ranks; ++rank) {
      auto const part = sub_domain(whole, rank, ranks, rules.cutoff);
      collect(found, part, build(part, rules, options).rows);
    }
    EXPECT_GT(expected.size(), 100U);
    EXPECT_TRUE(found == expected) << found.size() << " of " << expected.size() << ", " << ranks;
  }
}

TEST_P(EveryPath, SharesGhostPairsByTheParityOfIds) {
  EXPECT_GT(expect_always_exact({slab(), 2}, with(&Options::newton)), 0);
}

TEST_P(EveryPath, LeavesInactiveRowsEmpty) {
  auto system = slab();
  auto const all = build(system, 2).pairs;
  system.active = every(4, system.size());
  auto const some = expect_always_exact({system, 2}, with(&Options::newton));
  EXPECT_TRUE(some > all / 8 && some < all / 2) << some;
  expect_always_exact({system, 2}, with(&Options::ghost_rows));
  system.active.emplace();
  EXPECT_EQ(expect_exact({system, 2}, {}), 0);
}

TEST_P(EveryPath, KeepsHalfOfAnActiveParticlesOwnImages) {
  auto system = molecules(Box::periodic(2, 2.5, 3), 40);
  system.active = every(2, 40);
  EXPECT_GT(expect_always_exact({system, 3.2}), 0);
}

TEST_P(EveryPath, QueriesOneSetAgainstAnother) {
  Request request(molecules(triclinic(), 400), 2.5);
  for (int const count : {0, 1, 700}) {
    request.queries = molecules(triclinic(), count, 2);
    EXPECT_EQ(expect_always_exact(request) > 0, count > 0);
  }
  request.rules = every_rule(4.5);
  request.queries = molecules(triclinic(), 150, 3);
  request.queries->active = every(2, 150);
  request.system.ghosts = 100;
  EXPECT_GT(expect_always_exact(request, with(&Options::split)), 0);
}

TEST_P(EveryPath, FindsAParticleAtAQuerysOwnPositionAndIndex) {
  Request request(crystal(5, 1), 1);
  request.queries = request.system;
  EXPECT_EQ(expect_always_exact(request), 125 * 7);
  request.system.positions.clear();
  EXPECT_EQ(expect_always_exact(request), 0);
}

TEST_P(EveryPath, SplitsRowsIntoOwnedAndGhostNeighbors) {
  Options options = with(&Options::split);
  expect_always_exact({slab(), every_rule(2)}, options);
  auto const built = build(slab(), 1, options);
  EXPECT_FALSE(built.border_rows.empty());
  EXPECT_LT(built.border_rows.size(), built.rows.size());
  options.sorted = options.ghost_rows = true;
  expect_always_exact({slab(), 2}, options);
}

TEST_P(EveryPath, RefusesGhostsAndQueriesThatMakeNoSense) {
  Options options = with(&Options::half);
  Request request(slab(), 2);
  request.queries = slab();
  EXPECT_TRUE(refuses([&] { return builder(options)(request); }, "no list is half"));
  request.queries->positions[7][1] = HUGE_VAL;
  EXPECT_TRUE(refuses([&] { return builder()(request); }, "query 7 is NaN or infinite"));

  auto system = slab();
  options.newton = true;
  system.ids.clear();
  EXPECT_TRUE(refuses([&] { return build(system, 2, options); }, "need Particles::ids"));
  options.ghost_rows = true;
  EXPECT_TRUE(refuses([&] { return builder(options); }, "ghosts cannot have rows"));
  system.active = {3, 4, system.size()};
  EXPECT_TRUE(refuses([&] { return build(system, 2); }, "entry 2 of Particles::active"));
  system.ghosts = -1;
  EXPECT_TRUE(refuses([&] { return build(system, 2); }, "particles are owned, but there are"));
}

}  // namespace
}  // namespace plesio::test
