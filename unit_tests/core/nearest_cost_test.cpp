// Searches that would take minutes or terabytes if their cost did not follow their result.

#include <algorithm>

#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "harness/paths.hpp"

namespace plesio::test {
namespace {

Options few_nearest(int count) {
  Options options;
  options.nearest = count;
  options.shifts = options.sorted = true;
  return options;
}

System cloud(int count, double side, bool is_periodic = false) {
  System system(gas(Box::periodic(side, side, side), count));
  if (!is_periodic) system.box = Box::open();
  return system;
}

TEST_P(EveryPath, TakesATreeForTheNearestWithinALongCutoff) {
  if (GetParam().algorithm != Algorithm::binned)
    GTEST_SKIP() << "the caller has asked for all pairs";
  for (bool const is_periodic : {false, true}) {
    System const system = cloud(30000, 30, is_periodic);
    Built const wanted = build(system, no_cutoff, few_nearest(8));
    for (auto const& [cutoff, capacity] : {std::pair{12.0, 0}, {100.0, 8}, {1e9, 0}}) {
      Options options = few_nearest(8);
      options.capacity = capacity;
      Built const built = build(system, cutoff, options);
      EXPECT_EQ(built.statistics.algorithm, Algorithm::tree);
      EXPECT_LT(built.statistics.workspace_bytes, 1000 * system.size());
      EXPECT_TRUE(built.fitted && built.rows == wanted.rows) << cutoff;
    }
    EXPECT_EQ(build(system, 2, few_nearest(8)).statistics.algorithm, Algorithm::binned);
  }
}

TEST_P(EveryPath, KeepsEachRuleForTheNearestWithinALongCutoff) {
  Request request(molecules(Box::periodic(4, 4, 4), 700), every_rule(3));
  // Some rows are cut short by their cutoffs.
  request.rules.type_cutoffs.push_back({1, 1, 0.1});
  request.rules.type_cutoffs.push_back({1, 3, 0.2});
  EXPECT_GT(expect_exact(request, few_nearest(5)), 3000);
  EXPECT_EQ(builder(few_nearest(5))(request).statistics.algorithm, Algorithm::tree);

  System batch;
  for (int n = 0; n < 3; ++n) batch.join(gas(triclinic(), 4, n + 1));
  Built const far = build(batch, 900, few_nearest(6));
  EXPECT_EQ(far.statistics.algorithm, Algorithm::tree);
  EXPECT_TRUE(far.rows == build(batch, no_cutoff, few_nearest(6)).rows);
}

TEST_P(EveryPath, RefusesABatchInTheWrongUnitBeforeItSearches) {
  System batch;
  for (int n = 0; n < 4000; ++n) batch.join(gas(Box::periodic(5, 5, 5), 8, n + 1));
  Options options;
  options.shifts = true;
  EXPECT_TRUE(refuses<Error>([&] { return build(batch, 500, options); }, "a list of about"));
}

TEST_P(EveryTree, FindsTheNearestOfQueriesFarFromAPlaneOrAPile) {
  for (Triple<bool> const& periodic : {Triple<bool>{}, {true, true, false}}) {
    Request request(cloud(2000, 40), no_cutoff);
    request.system.box = Box({40, 0, 0}, {0, 40, 0}, {}, periodic);
    for (Vector& x : request.system.positions) x[2] = 0;
    request.queries = gas(Box::periodic(40, 40, 40), 60, 2);
    for (Vector& x : request.queries->positions) x[2] += 60;
    for (int const count : {1, 8, 100})
      EXPECT_EQ(expect_exact(request, few_nearest(count)), 60 * count);

    // The pile lies outside the box.
    request.system.positions.assign(200000, {-2, 1, 3});
    request.queries->positions.resize(200000, {1, 1, 1});
    EXPECT_TRUE((builder(few_nearest(3))(request).rows.back() == Row{{0}, {1}, {2}}));
  }
}

TEST_P(EveryTree, PutsManyQueriesInOrder) {
  Request request(molecules(triclinic(), 40), no_cutoff);
  request.queries = molecules(triclinic(), 5000, 2);
  request.queries->ghosts = 100;
  Options options = few_nearest(2);
  auto const kernels =
      portable_kernels_of([&] { EXPECT_EQ(expect_exact(request, options), 2 * 4900); });
  if (GetParam().kernels == Kernels::portable) {
    EXPECT_GT(std::count(kernels.begin(), kernels.end(), "plesio::tree::order"), 0);
  }
  request.rules = every_rule(2);
  options.capacity = 2;
  EXPECT_GT(expect_exact(request, options), 2000);
}

TEST_P(EveryPath, PassesOverParticlesWithoutARadiusAtOnePlace) {
  if (GetParam().algorithm != Algorithm::binned)
    GTEST_SKIP() << "the caller has asked for all pairs";
  for (Combine const combine : {Combine::sum, Combine::minimum}) {
    Request request(cloud(500, 8), 0);
    request.rules.add_radii = true;
    request.rules.combine = combine;
    request.system.radii.assign(500, 0.9);
    auto const pairs = expect_exact(request, {});
    request.system.positions.resize(400000, {-2, -2, -2});
    request.system.radii.resize(400000, 0);
    EXPECT_EQ(builder()(request).pairs, pairs);
  }
}

}  // namespace
}  // namespace plesio::test
