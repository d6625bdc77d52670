#include <cmath>

#include <plesio/box.hpp>

#include "geometry/cut_grid.hpp"
#include "harness/errors.hpp"

namespace plesio::test {
namespace {

TEST(Box, RefusesSingularPeriodicVectors) {
  EXPECT_TRUE(refuses([] { return Box::periodic(1, 0, 1); }, "singular: vector b is zero"));
  EXPECT_TRUE(refuses([] { return Box({1, 0, 0}, {0, 1, 0}, {1, 1, 0}); }, "singular"));
  EXPECT_TRUE(refuses(
      [] {
        return Box({0.1, 0.2, 0.3}, {0.3, 0.6, 0.9}, {}, {true, true, false});
      },
      "singular"));
}

TEST(Box, TakesAnyFiniteVectorOnAnOpenAxis) {
  Box const box({1, 0, 0}, {2, 0, 0}, {}, {true, false, false});
  EXPECT_EQ(box.vector(1), (Vector{2, 0, 0}));
  EXPECT_FALSE(box.is_periodic(1));
  EXPECT_TRUE(refuses(
      [] {
        return Box({1, 0, 0}, {}, {0, 0, NAN}, {true, false, false});
      },
      "vector c is not finite"));
}

TEST(Box, NeedsShiftsFromHalfItsShortestPeriod) {
  EXPECT_FALSE(Box::open().needs_shifts(1e9));
  EXPECT_FALSE(Box::periodic(9, 4, 7).needs_shifts(1.999));
  EXPECT_TRUE(Box::periodic(9, 4, 7).needs_shifts(2));

  // The shortest period is b - 10a = (0, 3, 0), which is none of the given vectors.
  Box const skewed({5, 0, 0}, {50, 3, 0}, {0, 0, 8});
  EXPECT_FALSE(skewed.needs_shifts(1.499));
  EXPECT_TRUE(skewed.needs_shifts(1.5));
}

TEST(Lattice, FindsAPeriodThatNoTwoVectorsGive) {
  // Three vectors at nearly 120 degrees: only their sum is short.
  Box const box({2, 0, 0.1}, {-1, std::sqrt(3.0), 0.1}, {-1, -std::sqrt(3.0), 0.1});
  EXPECT_NEAR(detail::geometry::shortest_period(detail::geometry::reduced_lattice(box)), 0.3,
              1e-12);
}

TEST(Grid, OfASkewedBoxIsThatOfItsReducedBox) {
  Box const box({10, 0, 0}, {700, 20, 0}, {-300, 4000, 30});
  auto const grid = detail::geometry::search_grid(box, detail::geometry::reduced_lattice(box), 2.4);
  EXPECT_EQ(grid.divisions, (Triple<int>{4, 8, 12}));
  EXPECT_EQ(grid.stencil_radius, (Triple<int>{1, 1, 1}));
}

TEST(Grid, FollowsASystemThatIsFarFromZeroButNotOneParticle) {
  auto const grid = detail::geometry::search_grid({}, detail::geometry::reduced_lattice({}), 1);
  Vector const x[] = {{1e12, 1e30, 1}, {1e12 + 1, 2, 2}, {0, 3, 3}};
  Vector const origin = detail::geometry::origin_for(grid, {x, 3, 1, 3, true}, 0, 3);
  EXPECT_EQ(origin, (Vector{1e12, 0, 0}));
  EXPECT_FALSE(detail::geometry::locate(grid, origin, x[1]).clamped);
  EXPECT_TRUE(detail::geometry::locate(grid, origin, x[2]).clamped);
}

}  // namespace
}  // namespace plesio::test
