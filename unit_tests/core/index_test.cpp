// An index from C++ and from C, against brute force.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <set>

#include <plesio/plesio.h>
#include <plesio/index.hpp>

#include "harness/each_kernels.hpp"
#include "harness/errors.hpp"
#include "harness/systems.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

using Distances = std::vector<std::pair<double, int>>;

auto points_view(std::vector<Vector> const& positions) {
  Kokkos::View<double**, Kokkos::LayoutRight> view("positions", positions.size(), 3);
  auto const host = Kokkos::create_mirror_view(view);
  for (std::size_t n = 0; n < 3 * positions.size(); ++n)
    host(n / 3, n % 3) = positions[n / 3][static_cast<int>(n % 3)];
  Kokkos::deep_copy(view, host);
  return view;
}

/// All points but one that is `left_out`, in order of their distance from `x`.
Distances distances_from(Vector const& x, io::Snapshot const& points, int left_out = -1) {
  Distances all;
  for (int j = 0; j < static_cast<int>(points.positions.size()); ++j) {
    if (j != left_out) all.emplace_back(norm(points.box.minimum_image(points.positions[j] - x)), j);
  }
  std::sort(all.begin(), all.end());
  return all;
}

template <class Indices, class Lengths>
testing::AssertionResult is_row(Indices const& indices, Lengths const& distances, int i,
                                Distances expected, double cutoff) {
  expected.resize(indices.extent(1), {HUGE_VAL, -1});
  for (std::size_t n = 0; n < expected.size(); ++n) {
    auto const [distance, j] = expected[n].first <= cutoff ? expected[n] : std::pair{HUGE_VAL, -1};
    if (indices(i, n) != j ||
        (distances(i, n) != distance && !(std::abs(distances(i, n) - distance) < 1e-12)))
      return testing::AssertionFailure() << "row " << i << " lacks " << j << " in column " << n;
  }
  return testing::AssertionSuccess();
}

class IndexOfPoints : public EachKernels {
 protected:
  /// Calls `check(index, points, queries)` in each kind of box.
  template <class Check>
  static void in_each_box(Check const& check) {
    for (Box const& box : {Box::open(), Box::periodic(9, 8, 10), Box::periodic(0.5, 8, 30),
                           triclinic(), triclinic({true, false, true})}) {
      io::Snapshot points = gas(Box::periodic(9, 8, 10), 200);
      add_clump(points, {1, 1, 1}, 0.01, 60);
      points.box = box;
      io::Snapshot queries = gas(Box::periodic(9, 8, 10), 80, 2);
      add_clump(queries, {-40, 3, 25}, 20, 10);
      check(Index(Space(), points_view(points.positions), box, options()), points,
            queries.positions);
    }
  }
};

TEST_P(IndexOfPoints, FindsTheNearestAtTheirNearestImages) {
  in_each_box([](auto const& index, auto const& points, auto const& queries) {
    for (auto const& [k, cutoff] : {std::pair{1, no_cutoff}, {12, 2.0}, {270, no_cutoff}}) {
      for (bool const is_own : {false, true}) {
        auto const found = is_own ? index.nearest(Space(), own_points, k, cutoff)
                                  : index.nearest(Space(), points_view(queries), k, cutoff);
        auto const indices = on_host(found.indices);
        auto const distances = on_host(found.distances);
        auto const& rows = is_own ? points.positions : queries;
        for (int i = 0; i < static_cast<int>(rows.size()); ++i) {
          ASSERT_EQ(indices.extent_int(1), k);
          ASSERT_TRUE(is_row(indices, distances, i,
                             distances_from(rows[i], points, is_own ? i : -1), cutoff));
        }
      }
    }
  });
}

TEST_P(IndexOfPoints, FindsAndCountsThoseWithinEachRadius) {
  in_each_box([](auto const& index, auto const& points, auto const& queries) {
    std::vector<double> radii;
    std::set<std::pair<int, int>> expected;
    std::vector<int> counts(queries.size());
    for (int i = 0; i < static_cast<int>(queries.size()); ++i) {
      radii.push_back(0.7 * (i % 11));
      for (auto const& [distance, j] : distances_from(queries[i], points)) {
        if (distance <= radii.back()) counts[i] += static_cast<int>(expected.emplace(i, j).second);
      }
    }
    auto const each = support::copy_to(Space(), "radii", radii);
    auto const counted = on_host(index.count(Space(), points_view(queries), each));
    EXPECT_TRUE(std::equal(counts.begin(), counts.end(), counted.data()));
    auto const edges = index.within(Space(), points_view(queries), each, "ijD");
    auto const i = on_host(edges.i);
    auto const j = on_host(edges.j);
    auto const vectors = on_host(edges.vectors);
    ASSERT_EQ(i.size(), expected.size());
    for (std::size_t n = 0; n < i.size(); ++n) {
      ASSERT_EQ(expected.erase({i(n), j(n)}), 1U);
      Vector const d = points.box.minimum_image(points.positions[j(n)] - queries[i(n)]);
      ASSERT_LT(norm(d - Vector{vectors(n, 0), vectors(n, 1), vectors(n, 2)}), 1e-12);
    }
  });
}

TEST_P(IndexOfPoints, FindsEachPairOnce) {
  in_each_box([](auto const& index, auto const& points, auto const& /*queries*/) {
    std::set<std::pair<int, int>> expected;
    for (int i = 0; i < index.size(); ++i) {
      for (auto const& [distance, j] : distances_from(points.positions[i], points)) {
        if (distance <= 2 && i < j) expected.emplace(i, j);
      }
    }
    auto const edges = index.pairs(Space(), 2, "ij");
    auto const i = on_host(edges.i);
    auto const j = on_host(edges.j);
    ASSERT_EQ(i.size(), expected.size());
    for (std::size_t n = 0; n < i.size(); ++n) ASSERT_EQ(expected.erase({i(n), j(n)}), 1U);
  });
}

TEST_P(IndexOfPoints, NamesWhatIsWrongAndStaysUsable) {
  auto const x = points_view({{0, 0, 0}, {1, 0, 0}});
  Index const index(Space(), x, {}, options());
  EXPECT_TRUE(refuses([&] { return index.nearest(Space(), x, 0); }, "k must be positive"));
  EXPECT_TRUE(refuses([&] { return index.count(Space(), x, -1.0); }, "the radius must be"));
  EXPECT_TRUE(refuses([&] { return index.within(Space(), x, 1.0, "S"); }, "'S' is none of"));
  EXPECT_TRUE(refuses(
      [&] {
        return index.count(Space(), points_view({{0, NAN, 0}}), 1.0);
      },
      "query 0 is NaN"));
  EXPECT_EQ(index.pairs(Space(), 1).i.size(), 1U);
}

PLESIO_ON_EACH_KERNELS(IndexOfPoints);

TEST(BoxFromAngles, HasThoseLengthsAndAngles) {
  Vector const lengths{3, 4, 5};
  Vector const degrees{70, 100, 125};
  Box const box = Box::from_angles(lengths, degrees);
  for (int a = 0; a < 3; ++a) {
    Vector const u = box.vector((a + 1) % 3);
    Vector const v = box.vector((a + 2) % 3);
    EXPECT_NEAR(norm(box.vector(a)), lengths[a], 1e-14);
    EXPECT_NEAR(std::acos(plesio::dot(u, v) / (norm(u) * norm(v))) * 180 / M_PI, degrees[a], 1e-12);
  }
  EXPECT_EQ(Box::from_angles(lengths, {90, 90, 90}).vector(2), (Vector{0, 0, 5}));
  EXPECT_TRUE(refuses([&] { return Box::from_angles(lengths, {120, 120, 120}); }, "no box has"));
}

TEST(IndexFromC, AnswersEachKindOfQuery) {
  auto const x = points_view({{0.5, 0, 0}, {9.5, 0, 0}, {3.5, 0, 0}});
  Kokkos::View<int*> const integers("integers", 6);
  auto const written = [&] {
    auto const host = on_host(integers);
    return std::vector(host.data(), host.data() + host.size());
  };
  double const lengths[]{10, 10, 10};
  double const degrees[]{90, 90, 60};
  plesio_box box{};
  ASSERT_EQ(plesio_box_from_angles(lengths, degrees, &box), PLESIO_OK);
  plesio_options options{};
  options.size = sizeof options;
  options.memory = on_gpu() ? PLESIO_DEVICE : PLESIO_HOST;
  options.threads = PLESIO_ALL_CORES;
  plesio_array const points{x.data(), PLESIO_FLOAT64, 3, 3, 0, 0};
  plesio_index* index = nullptr;
  ASSERT_EQ(plesio_index_create(&options, &points, &box, nullptr, &index), PLESIO_OK);

  plesio_query query{};
  query.size = sizeof query;
  plesio_array const table{integers.data(), PLESIO_INT32, 3, 2, 0, 0};
  EXPECT_EQ(plesio_index_nearest(index, &query, &table, nullptr, nullptr), PLESIO_OK);
  EXPECT_EQ(written(), (std::vector{1, 2, 0, 2, 0, 1}));

  query.radius = 3;
  query.half = 1;
  plesio_edges edges{};
  edges.size = sizeof edges;
  edges.i = {integers.data(), PLESIO_INT32, 1, 0, 0, 0};
  std::int64_t count = 0;
  EXPECT_EQ(plesio_index_within(index, &query, &edges, &count, nullptr), PLESIO_OVERFLOW);
  EXPECT_EQ(count, 2);
  edges.i.rows = count;
  EXPECT_EQ(plesio_index_within(index, &query, &edges, &count, nullptr), PLESIO_OK);
  EXPECT_EQ(written(), (std::vector{0, 0, 0, 2, 0, 1}));

  query.half = 0;
  query.positions = points;
  EXPECT_EQ(plesio_index_count(index, &query, &edges.i, nullptr), PLESIO_INVALID_INPUT);
  EXPECT_TRUE(contains(plesio_message(), "counts has 2 rows, but needs 3"));
  edges.i.rows = 3;
  EXPECT_EQ(plesio_index_count(index, &query, &edges.i, nullptr), PLESIO_OK);
  EXPECT_EQ(written(), (std::vector{3, 2, 2, 2, 0, 1}));
  plesio_index_destroy(index);
}

}  // namespace
}  // namespace plesio::test
