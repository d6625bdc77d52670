// The searches of an index in which rows share their work. Each reports the rows that it served.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <set>

#include <plesio/index.hpp>
#include <plesio/io/positions_view.hpp>

#include "engine/index/index.hpp"
#include "harness/each_kernels.hpp"
#include "harness/loop_cases.hpp"
#include "harness/systems.hpp"
#include "spaces/stream.hpp"
#include "support/brute_force.hpp"

namespace plesio::test {
namespace {

using Points = std::vector<Vector>;

/// An index with the native kernels, which says how many rows took a shared search.
class NativeIndex {
  using Engine = detail::engine::Index;

 public:
  explicit NativeIndex(Points const& points, Box const& box = {},
                       std::vector<int> const& system = {})
      : x_(view_of(points)),
        system_(support::copy_to(Space(), "system", system)),
        index_(context_, {detail::erase_positions<Space>(x_), system_column()},
               system.empty() ? 1 : system.back() + 1, box, Kernels::native, 0) {}

  /// The rows one after another, and how many were shared. Without `queries`, the points' own.
  [[nodiscard]] std::pair<std::vector<int>, int> nearest(Points const& queries, int k) const {
    auto const x = view_of(queries);
    Engine::Request request;
    if (!queries.empty()) request.queries = {detail::erase_positions<Space>(x), system_column()};
    Kokkos::View<int**, Kokkos::LayoutRight> const table("table", index_.rows(request), k);
    int const shared = index_.nearest(context_, request,
                                      {IntegerOutput<Space::memory_space, 2>(table).column(), {}});
    auto const found = on_host(table);
    return {{found.data(), found.data() + found.size()}, shared};
  }

  [[nodiscard]] std::pair<std::multiset<std::pair<int, int>>, int> pairs(double radius,
                                                                         bool strict) const {
    Kokkos::View<int*> i;
    Kokkos::View<int*> j;
    int const shared =
        index_.within(context_, {{}, radius, {}, strict, true}, [&](std::int64_t count) {
          detail::EdgeColumns columns;
          columns.i =
              IntegerOutput<Space::memory_space>(i = Kokkos::View<int*>("i", count)).column();
          columns.j =
              IntegerOutput<Space::memory_space>(j = Kokkos::View<int*>("j", count)).column();
          return columns;
        });
    auto const first = on_host(i);
    auto const second = on_host(j);
    std::multiset<std::pair<int, int>> found;
    for (std::size_t n = 0; n < first.size(); ++n) found.emplace(first(n), second(n));
    return {found, shared};
  }

 private:
  using Positions = decltype(io::positions_view(Space(), io::Snapshot{}));

  static Positions view_of(Points const& points) {
    return io::positions_view(Space(), io::Snapshot{points, {}, {}});
  }

  [[nodiscard]] detail::Integers system_column() const {
    return system_.size() > 0 ? IntegerOutput<Space::memory_space>(system_).column()
                              : detail::Integers{};
  }

  detail::Context context_ = detail::spaces::context_of(Space());
  Positions x_;
  Kokkos::View<int*> system_;
  Engine index_;
};

/// How many of the nearest to find, and whether for the points themselves.
std::vector<std::pair<int, bool>> bundle_requests() {
  std::vector<std::pair<int, bool>> requests;
  for (int const k : {1, 4, 5, 17, 25, 32, 42, 50, 64}) {
    if (on_gpu() || k % 8 < 2) requests.insert(requests.end(), {{k, true}, {k, false}});
  }
  return requests;
}

TEST(NearestInBundles, AreThoseOfThePortableKernels) {
  if (!has_native_kernels()) GTEST_SKIP() << "only the native kernels have bundles";
  constexpr int side = on_gpu() ? 30 : 14;
  constexpr int size = side * side * side;
  io::Snapshot clumped = gas(Box::periodic(30, 30, 30), size - size / 9);
  add_clump(clumped, {4, 4, 4}, 0.3, size / 9 - 100);
  add_clump(clumped, {20, 9, 9}, 1e-20, 100);
  // Many distances in a crystal are equal, or equal but for rounding.
  for (io::Snapshot const& points : {clumped, crystal(side, 1.1)}) {
    io::Snapshot const queries = gas(points.box, size, 5);
    for (Box const& box : {Box::open(), points.box}) {
      Index const portable(Space(), io::positions_view(Space(), points), box,
                           Options{false, {}, false, false, false, {}, Kernels::portable});
      NativeIndex const native(points.positions, box);
      for (auto const& [k, is_own] : bundle_requests()) {
        auto const expected =
            on_host((is_own ? portable.nearest(Space(), own_points, k)
                            : portable.nearest(Space(), io::positions_view(Space(), queries), k))
                        .indices);
        auto const [found, shared] = native.nearest(is_own ? Points() : queries.positions, k);
        for (int n = 0; n < size * k; ++n) ASSERT_EQ(found[n], expected(n / k, n % k)) << k;
        bool const has_ties = is_own && points.positions != clumped.positions;
        EXPECT_GE(shared, has_ties ? 0 : size / (on_gpu() ? 4 : 10)) << k;
      }
    }
  }
}

class SharedOnACpu : public testing::Test {
 protected:
  static constexpr int size = 500;

  void SetUp() override {
    if (on_gpu() || !has_simd_kernels) GTEST_SKIP() << "these are the SIMD kernels' searches";
  }

  static Points cube(int count, std::uint64_t seed, double scale = 1, double offset = 0) {
    Points points = gas(Box::periodic(1, 1, 1), count, seed).positions;
    for (Vector& x : points) x = scale * x + Vector{offset, -offset, offset};
    return points;
  }

  /// The `k` nearest of each row by brute force.
  static std::vector<int> nearest(Points const& points, Points const& queries, int k,
                                  std::vector<int> const& system) {
    std::vector<int> rows;
    Points const& seekers = queries.empty() ? points : queries;
    for (std::size_t i = 0; i < seekers.size(); ++i) {
      std::vector<std::pair<double, int>> all;
      for (std::size_t j = 0; j < points.size(); ++j) {
        if ((queries.empty() && i == j) || (!system.empty() && system[i] != system[j])) continue;
        Vector const d = points[j] - seekers[i];
        all.emplace_back(plesio::dot(d, d), j);
      }
      std::partial_sort(all.begin(), all.begin() + std::min<int>(k, all.size()), all.end());
      all.resize(k, {0, -1});
      for (auto const& entry : all) rows.push_back(entry.second);
    }
    return rows;
  }

  /// At least so many rows must be `shared` on each instruction set.
  static void expect_nearest(Points const& points, Points const& queries, int k, int shared,
                             std::vector<int> const& system = {}) {
    auto const expected = nearest(points, queries, k, system);
    NativeIndex const index(points, {}, system);
    for_instruction_sets(Kernels::native, [&](bool /*has_lanes*/) {
      auto const found = index.nearest(queries, k);
      EXPECT_EQ(found.first, expected);
      EXPECT_GE(found.second, shared);
    });
  }
};

TEST_F(SharedOnACpu, TheNearestAreExactAtAnyScaleAndPlace) {
  for (auto const& [scale, offset] :
       {std::pair{1.0, 0.0}, {1e-10, 0}, {1e-3, 1e7}, {1e-25, 0}, {1e25, 0}}) {
    SCOPED_TRACE(scale);
    Points const points = cube(size, 1, scale, offset);
    int const shared = scale > 1e-20 && scale < 1e20 ? size * 3 / 4 : 0;
    expect_nearest(points, {}, 7, shared);
    expect_nearest(points, cube(size, 2, scale, offset), 1, shared);
    expect_nearest(points, cube(size / 10, 2, 3 * scale, offset), 1, size / 10);
  }
}

TEST_F(SharedOnACpu, TheNearestAreExactWhereFloatsCannotTellThemApart) {
  // The points come in fours, whose size goes from far above the rounding of floats down to none.
  Points points = cube(size, 3);
  Points const places = cube(size / 4, 1);
  for (int i = 0; i < size; ++i) {
    int const four = i % (size / 4);
    points[i] = places[four] + std::pow(0.1, four % 2 == 0 ? 8 : 2 + four % 17) * points[i];
  }
  for (int const k : {1, 2, 3, 8}) {
    SCOPED_TRACE(k);
    expect_nearest(points, {}, k, 1);
    expect_nearest(points, cube(size, 2), k, 1);
    expect_nearest(points, points, k, 1);
  }
  expect_nearest(points, cube(size / 4, 2), 1, size / 8);
  expect_nearest(points, {points.begin(), points.begin() + size / 4}, 1, size / 8);
}

TEST_F(SharedOnACpu, TheNearestAreThoseOfTheOwnSystem) {
  std::vector<int> system;
  for (int const length : {101, 3, 1, 50, 7, 203, 9, 126})
    system.insert(system.end(), length, system.empty() ? 0 : system.back() + 1);
  expect_nearest(cube(size, 1), {}, 6, size * 3 / 4, system);
  expect_nearest(cube(size, 1), cube(size, 2), 6, size * 3 / 4, system);
  expect_nearest(cube(size, 1), cube(200, 2), 1, 190, system);
}

TEST_F(SharedOnACpu, WholeLeavesGiveEachPairOnce) {
  // The leaves of the thin gas hold the clump, and some distances in the crystal are the radius.
  io::Snapshot clumped = gas(Box::periodic(8, 8, 8), 203);
  add_clump(clumped, {4, 4, 4}, 0.1, 2500);
  for (auto const& each :
       {std::pair{clumped, 0.004}, {crystal(16, 0.5), 0.5}, {gas(clumped.box, 2005), 0.6}}) {
    Points const& points = each.first.positions;
    double const radius = each.second;
    for (Box const& box : {Box::open(), clumped.box}) {
      for (bool const strict : {false, true}) {
        Options options{true};
        options.strict = strict;
        std::multiset<std::pair<int, int>> expected;
        auto const rows = support::brute_force(io::Snapshot{points, box, {}}, radius, options);
        for (int i = 0; i < static_cast<int>(rows.size()); ++i) {
          for (auto const& entry : rows[i])
            expected.emplace(std::min(i, entry[0]), std::max(i, entry[0]));
        }
        NativeIndex const index(points, box);
        for_instruction_sets(Kernels::native, [&](bool /*has_lanes*/) {
          auto const [found, shared] = index.pairs(radius, strict);
          EXPECT_EQ(found, expected);
          EXPECT_GT(shared, 400);
        });
      }
    }
  }
}

}  // namespace
}  // namespace plesio::test
