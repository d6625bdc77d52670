// The tree's curve, and the nearest without a cutoff.

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "harness/paths.hpp"
#include "search/hilbert.hpp"
#include "support/uneven.hpp"

namespace plesio::test {
namespace {

Options nearest(int count, bool shifts = false) {
  Options options;
  options.nearest = count;
  options.shifts = shifts;
  return options;
}

TEST(HilbertCurve, StepsFromEachCellToOneBesideIt) {
  detail::search::HilbertCurve const curve;
  std::map<unsigned, Triple<int>> cells;
  for (unsigned n = 0; n < 4096; ++n) {
    Triple<unsigned> const cell{n % 16, n / 16 % 16, n / 256};
    cells[curve.key(64U * cell) >> 18U] = triple_cast<int>(cell);
  }
  ASSERT_EQ(cells.size(), 4096U);
  for (unsigned key = 1; key < 4096; ++key) {
    Triple<int> const step = cells[key] - cells[key - 1];
    ASSERT_EQ(dot(step, step), 1) << key;
  }
}

TEST(HilbertCurve, StepsFromEachCellOfAPlaneToOneBesideIt) {
  std::map<unsigned, Triple<int>> cells;
  for (int n = 0; n < 4096; ++n) {
    auto const key = detail::search::HilbertCurve::key_in_plane(512 * (n % 64), 512 * (n / 64));
    cells[key >> 18U] = {n % 64, n / 64, 0};
  }
  ASSERT_EQ(cells.size(), 4096U);
  for (unsigned key = 1; key < 4096; ++key) {
    Triple<int> const step = cells[key] - cells[key - 1];
    ASSERT_EQ(dot(step, step), 1) << key;
  }
}

TEST_P(EveryTree, FindsTheNearestInAPlummerSphere) {
  Request const request(support::plummer_sphere(600), no_cutoff);
  EXPECT_EQ(expect_exact(request, nearest(50)), 50 * 600);
  Options options = nearest(7);
  options.layout = Layout::padded;
  options.capacity = 7;
  EXPECT_EQ(expect_exact(request, options), 7 * 600);
}

TEST_P(EveryTree, OrdersTheTiesOfACrystalForAnyNumberOfTheNearest) {
  for (int const count : {1, 30, 88, 89, 300})
    EXPECT_EQ(expect_exact({crystal(7, 1), no_cutoff}, nearest(count, true)), 343 * count);
}

TEST_P(EveryTree, TakesNoPortableKernelOnAGpuThatHasNativeOnes) {
  if (!GetParam().on_gpu) GTEST_SKIP() << "the statistics show the kernels of a CPU";
  auto const kernels = portable_kernels_of([] {
    EXPECT_GT(expect_exact({support::grains(3000, 100), support::grain_rules()}, {}), 3000);
    EXPECT_EQ(expect_exact({support::plummer_sphere(3000), no_cutoff}, nearest(50)), 150000);
  });
  for (char const* name :
       {"plesio::census", "plesio::tree::keys", "plesio::tree::pairs", "plesio::tree::nearest"}) {
    EXPECT_EQ(std::count(kernels.begin(), kernels.end(), name) > 0,
              GetParam().kernels == Kernels::portable)
        << name;
  }
}

TEST_P(EveryTree, TakesImagesWhenThereAreFewerParticlesThanTheNearest) {
  EXPECT_EQ(expect_exact({gas(triclinic(), 3), no_cutoff}, nearest(100)), 300);
  EXPECT_EQ(expect_exact({gas(triclinic({false, false, false}), 3), no_cutoff}, nearest(1 << 30)),
            6);
  EXPECT_TRUE(
      refuses([] { return build(gas(triclinic(), 3), no_cutoff, nearest(3)); }, "ask for shifts"));
  EXPECT_EQ(build(gas(triclinic(), 400), no_cutoff, nearest(3)).pairs, 1200);
}

TEST_P(EveryTree, FindsTheNearestOfQueriesThatLieAnywhere) {
  for (Triple<bool> const& periodic : {Triple<bool>{}, {true, false, true}, {true, true, true}}) {
    Request request(gas(triclinic(periodic), 300), no_cutoff);
    request.queries = gas(Box::periodic(40, 40, 40), 100, 2);
    EXPECT_EQ(expect_exact(request, nearest(20)), 2000);
  }
}

TEST_P(EveryTree, LeavesARowEmptyIfNothingCanBeItsNeighbor) {
  System system = molecules(triclinic(), 60);
  Rules rules(no_cutoff);
  rules.excluded_groups = {{2, all_groups}};
  EXPECT_GT(expect_exact({system, rules}, nearest(9)), 100);

  Request lonely(System(), no_cutoff);
  lonely.system.box = system.box;
  lonely.queries = system;
  EXPECT_EQ(expect_exact(lonely, nearest(9)), 0);
}

TEST_P(EveryTree, FindsTheNearestAtAllScalesAndAmongParticlesAtOnePlace) {
  System system(io::Snapshot{{{1e140, 0, 0}, {0, -1e30, 0}}, Box::open(), {}});
  for (double const scale : {1e-12, 1e-5, 1e6}) add_clump(system, {scale, 0, 0}, scale, 100);
  EXPECT_EQ(expect_exact({system, no_cutoff}, nearest(5)), 5 * 302);

  // All pairs of these would take minutes.
  system.positions.assign(100000, {1, 2, 3});
  Built const built = build(system, no_cutoff, nearest(2));
  EXPECT_TRUE((built.rows[1] == Row{{0}, {2}}));
  EXPECT_TRUE((built.rows.back() == Row{{0}, {1}}));
}

TEST_P(EveryTree, RefusesWhatNeedsACutoff) {
  Request request(molecules(triclinic(), 20), no_cutoff);
  auto const is_refused = [&](Options const& options, char const* cause) {
    return refuses([&] { return builder(options)(request); }, cause);
  };
  EXPECT_TRUE(is_refused({}, "Options::nearest"));
  EXPECT_TRUE(is_refused(nearest(1 << 30, true), "at most"));
  request.filtered = true;
  EXPECT_TRUE(is_refused(nearest(3, true), "a predicate"));
  request.filtered = false;
  request.rules.add_radii = true;
  EXPECT_TRUE(is_refused(nearest(3, true), "finite"));

  request = {gas(triclinic({true, true, false}), 20), no_cutoff};
  request.queries = io::Snapshot{{{0, 0, 1e9}}, {}, {}};
  EXPECT_TRUE(is_refused(nearest(3, true), "query 0 are so far away"));
}

}  // namespace
}  // namespace plesio::test
