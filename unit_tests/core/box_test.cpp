#include <cmath>

#include <plesio/box.hpp>

#include "geometry/plan_geometry.hpp"
#include "harness/errors.hpp"
#include "support/random.hpp"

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

TEST(Vector, HasArithmetic) {
  Vector v{1, 2, 2};
  EXPECT_EQ(2 * v - v / 2 + -v * 3, (Vector{-1.5, -3, -3}));
  EXPECT_EQ(cross(v, {0, 1, 0}), (Vector{-2, 0, 1}));
  EXPECT_EQ(dot(v, {3, 0, 1}), 5);
  EXPECT_EQ(norm(v), 3);
  ((v += {1, 1, 1}) -= {0, 0, 7}) *= 3;
  EXPECT_EQ(triple_cast<int>(v /= 2), (Shift{3, 4, -6}));
}

TEST(Box, MeasuresAndWrapsAlongItsOwnVectors) {
  Box const box({4, 0, 0}, {2, 8, 0}, {0, 1, -2}, {true, true, false});
  EXPECT_EQ(box.volume(), 64);
  Vector const x = -1.25 * box.vector(0) + 3.5 * box.vector(1) + 7 * box.vector(2);
  EXPECT_EQ(box.fractional(x), (Vector{-1.25, 3.5, 7}));
  EXPECT_EQ(box.fractional(box.wrap(x)), (Vector{0.75, 0.5, 7}));
  EXPECT_EQ(box.fractional(box.wrap(x, -0.5 * box.vector(0))), (Vector{-0.25, 0.5, 7}));
}

TEST(Box, GivesOpenAxesWithoutVectorsUnitOnes) {
  Vector const x{7, -3, 2};
  EXPECT_EQ(Box::open().volume(), 0);
  EXPECT_EQ(Box::open().fractional(x), x);
  EXPECT_EQ(Box::open().wrap(x), x);
  EXPECT_EQ(Box::open().minimum_image(x), x);
  Box const sheet({4, 0, 0}, {0, 2, 0}, {}, {true, true, false});
  EXPECT_EQ(sheet.fractional(x), (Vector{1.75, -1.5, 2}));
  Box const wire({}, {4, 0, 0}, {8, 0, 0}, {false, true, false});
  EXPECT_EQ(wire.wrap(x), (Vector{3, -3, 2}));
  EXPECT_EQ(wire.minimum_image(x), (Vector{-1, -3, 2}));
}

TEST(Box, FindsTheMinimumImageHoweverSkewedItIs) {
  support::Random random(1);
  auto const draw = [&](double most) {
    return most * Vector{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
  };
  for (int trial = 0; trial < 400; ++trial) {
    Triple<bool> const periodic{true, trial % 5 > 0, trial % 3 > 0};
    Box const plain(Vector{3, 0, 0} + draw(1), Vector{0, 3, 0} + draw(1), Vector{0, 0, 3} + draw(1),
                    periodic);
    Vector const b = plain.vector(1) + random.integer(-40, 40) * plain.vector(0);
    Box const skewed(plain.vector(0), b,
                     plain.vector(2) + (periodic[1] ? random.integer(-9, 9) : 0) * b, periodic);
    Vector const d = draw(5);
    Vector best = d;
    for (int n = 0; n < 17 * 17 * 17; ++n) {
      Vector const image = d + plain.translation({n % 17 - 8, periodic[1] ? n / 17 % 17 - 8 : 0,
                                                  periodic[2] ? n / 289 - 8 : 0});
      if (norm(image) < norm(best)) best = image;
    }
    EXPECT_LT(norm(plain.minimum_image(d) - best), 1e-12) << trial;
    EXPECT_LT(norm(skewed.minimum_image(d) - best), 1e-9) << trial;
  }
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
