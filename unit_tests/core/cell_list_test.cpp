#include <Kokkos_Core.hpp>
#include <array>
#include <cmath>
#include <map>
#include <vector>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "harness/each_kernels.hpp"
#include "harness/errors.hpp"
#include "harness/systems.hpp"
#include "harness/watch.hpp"

namespace plesio::test {
namespace {

/// Members by cell. The key is z, y, x, so that the map has the order of a cell list.
using Cells = std::map<std::array<int, 3>, std::vector<int>>;

/// Iterates every cell in a kernel, and checks on the way that cells are in order and can be found.
Cells read_cells(CellList<> const& cells) {
  Kokkos::View<int* [5]> const seen("seen", cells.permutation().extent(0));
  auto const offsets = cells.offsets();
  Kokkos::parallel_for(
      cells.size(), KOKKOS_LAMBDA(int cell) {
        auto const where = cells.coordinates(cell);
        for (int k = 0; k < cells.count(cell); ++k) {
          int const p = offsets(cell) + k;
          for (int a = 0; a < 3; ++a) seen(p, a) = where[2 - a];
          seen(p, 3) = cells.particle(cell, k);
          seen(p, 4) = cells.find(where) - cell;
        }
      });
  auto const host = on_host(seen);
  Cells result;
  for (int p = 0; p < host.extent_int(0); ++p) {
    std::array const key{host(p, 0), host(p, 1), host(p, 2)};
    result[key].push_back(host(p, 3));
    EXPECT_EQ(result.rbegin()->first, key);
    EXPECT_EQ(host(p, 4), 0);
  }
  EXPECT_EQ(static_cast<int>(result.size()), cells.size());
  return result;
}

/// The cells of an orthogonal box, the obvious way.
Cells expected_cells(io::Snapshot const& snapshot, double size) {
  Cells cells;
  for (std::size_t i = 0; i < snapshot.positions.size(); ++i) {
    std::array<int, 3> key{};
    for (int a = 0; a < 3; ++a) {
      double const side = snapshot.box.vector(a)[a];
      double const x = snapshot.positions[i][a];
      key.at(2 - a) = static_cast<int>(std::floor(
          snapshot.box.is_periodic(a) ? (x / side - std::floor(x / side)) * std::floor(side / size)
                                      : x / size));
    }
    cells[key].push_back(static_cast<int>(i));
  }
  return cells;
}

int find(CellList<> const& cells, Triple<int> const& where) {
  int found = 0;
  Kokkos::parallel_reduce(
      1, KOKKOS_LAMBDA(int, int& cell) { cell = cells.find(where); }, found);
  return found;
}

class CellLists : public EachKernels {
 protected:
  static CellList<> binned(io::Snapshot const& snapshot, double size) {
    return bin(Space(), io::positions_view(Space(), snapshot), snapshot.box, size, GetParam());
  }
};
PLESIO_ON_EACH_KERNELS(CellLists);

TEST_P(CellLists, HoldEachParticleInItsCell) {
  for (Box const& box : {Box::periodic(10, 7, 13), Box::open(),
                         Box({10, 0, 0}, {}, {0, 0, 13}, {true, false, true})}) {
    io::Snapshot snapshot{{}, box, {}};
    add_clump(snapshot, {-9, -9, -9}, 25, 3000);
    EXPECT_EQ(read_cells(binned(snapshot, 2)), expected_cells(snapshot, 2));
  }
}

TEST_P(CellLists, HoldOnlyOccupiedCellsOfASparseSystem) {
  io::Snapshot snapshot;
  for (double const corner : {1e6, -1e6, 0.0})
    add_clump(snapshot, {corner, -corner, corner}, 9, 400);
  EXPECT_EQ(read_cells(binned(snapshot, 1)), expected_cells(snapshot, 1));
}

TEST_P(CellLists, HoldASparseSystemThatIsLargerThanACache) {
  io::Snapshot snapshot;
  for (int n = 0; n < 10; ++n) add_clump(snapshot, {1e3 * n, -700.0 * n, 30.0 * n}, 20, 18000);
  EXPECT_TRUE(read_cells(binned(snapshot, 2)) == expected_cells(snapshot, 2));
}

TEST_P(CellLists, OrderACrowdedCell) {
  auto const snapshot = gas(Box::periodic(5, 5, 5), 3000);
  auto const cells = binned(snapshot, 5);
  EXPECT_EQ(cells.size(), 1);
  EXPECT_EQ(read_cells(cells), expected_cells(snapshot, 5));
}

TEST_P(CellLists, FollowTheVectorsOfATriclinicBox) {
  // 0.1 a + 0.6 b + 0.9 c, and an image of 0.9 a + 0.1 b + 0.1 c.
  io::Snapshot const snapshot{{{-0.3, 6.15, 9}, {17.05, 0.95, 1}}, triclinic(), {}};
  auto const cells = binned(snapshot, 2);
  EXPECT_EQ((Triple<int>{cells.divisions(0), cells.divisions(1), cells.divisions(2)}),
            (Triple<int>{4, 3, 5}));
  EXPECT_EQ(read_cells(cells), (Cells{{{0, 0, 3}, {1}}, {{4, 1, 0}, {0}}}));
  EXPECT_EQ(find(cells, {4, 4, -1}), 1);
  EXPECT_EQ(find(cells, {1, 1, 1}), -1);
}

TEST_P(CellLists, MayBeEmpty) {
  auto const cells = binned({}, 1);
  EXPECT_EQ(cells.size(), 0);
  EXPECT_EQ(on_host(cells.offsets())(0), 0);
  EXPECT_EQ(find(cells, {0, 0, 0}), -1);
}

TEST_P(CellLists, RefuseBadInput) {
  auto snapshot = crystal(3, 1);
  EXPECT_TRUE(refuses([&] { return binned(snapshot, 0); }, "cell size must be positive"));
  snapshot.positions[4][1] = NAN;
  EXPECT_TRUE(refuses([&] { return binned(snapshot, 1); }, "particle 4 is NaN"));
}

TEST_P(CellLists, PermuteViewsOfAnyRank) {
  auto const snapshot = gas(triclinic(), 500);
  auto const x = io::positions_view(Space(), snapshot);
  Kokkos::View<int*> const ids("ids", 500);
  Kokkos::View<float* [2][3]> const stress("stress", 500);
  auto const host_ids = Kokkos::create_mirror(ids);
  auto const host_stress = Kokkos::create_mirror(stress);
  for (int i = 0; i < 500; ++i) {
    host_ids(i) = i;
    for (int n = 0; n < 6; ++n) host_stress(i, n / 3, n % 3) = static_cast<float>(6 * i + n);
  }
  Kokkos::deep_copy(ids, host_ids);
  Kokkos::deep_copy(stress, host_stress);

  auto const cells = binned(snapshot, 2);
  permute(Space(), cells, x, ids, stress);
  auto const order = on_host(cells.permutation());
  auto const new_x = on_host(x);
  auto const new_ids = on_host(ids);
  auto const new_stress = on_host(stress);
  auto const new_order = on_host(bin(Space(), x, snapshot.box, 2, GetParam()).permutation());
  for (int p = 0; p < 500; ++p) {
    ASSERT_EQ(new_ids(p), order(p));
    ASSERT_EQ((Vector{new_x(p, 0), new_x(p, 1), new_x(p, 2)}), snapshot.positions[order(p)]);
    for (int n = 0; n < 6; ++n) ASSERT_EQ(new_stress(p, n / 3, n % 3), 6 * order(p) + n);
    ASSERT_EQ(new_order(p), p);
  }
}

/// Sorts `snapshot`, and compares the positions and a second view with the obvious order.
void expect_sorted(SpatialSort<>& sorter, io::Snapshot const& snapshot, double size) {
  auto const x = io::positions_view(Space(), snapshot);
  auto const narrow = io::positions_view<float>(Space(), snapshot);
  sorter.sort(x, snapshot.box, size, narrow);
  auto const order = on_host(sorter.permutation());
  auto const new_x = on_host(x);
  auto const new_narrow = on_host(narrow);
  ASSERT_EQ(order.size(), snapshot.positions.size());
  int p = 0;
  for (auto const& [cell, members] : expected_cells(snapshot, size)) {
    for (int const i : members) {
      ASSERT_EQ(order(p), i);
      ASSERT_EQ((Vector{new_x(p, 0), new_x(p, 1), new_x(p, 2)}), snapshot.positions[i]);
      ASSERT_EQ(new_narrow(p++, 1), static_cast<float>(snapshot.positions[i][1]));
    }
  }
}

TEST_P(CellLists, SortSystemsOfAnySizeWithOneWorkspace) {
  SpatialSort sorter(Space(), GetParam());
  expect_sorted(sorter, gas(Box::periodic(10, 7, 13), 300), 2);
  expect_sorted(sorter, gas(Box::periodic(20, 17, 13), 5000), 2);
  expect_sorted(sorter, {}, 2);
  io::Snapshot sparse;
  for (double const corner : {1e6, -1e6, 0.0}) add_clump(sparse, {corner, -corner, corner}, 9, 400);
  expect_sorted(sorter, sparse, 1);
}

TEST_P(CellLists, SortAgainWithoutAllocating) {
  auto const snapshot = gas(Box::periodic(20, 17, 13), 5000);
  auto const x = io::positions_view(Space(), snapshot);
  SpatialSort sorter(Space(), GetParam());
  EXPECT_FALSE(watch([&] { sorter.sort(x, snapshot.box, 2); }).allocations.empty());
  EXPECT_TRUE(watch([&] { sorter.sort(x, snapshot.box, 2); }).allocations.empty());
}

TEST_P(CellLists, SortNothingIfTheInputIsBad) {
  auto snapshot = gas(triclinic(), 50);
  snapshot.positions[49][1] = NAN;
  auto const x = io::positions_view(Space(), snapshot);
  Kokkos::View<int*> const ids("ids", 49);
  SpatialSort sorter(Space(), GetParam());
  EXPECT_TRUE(refuses([&] { sorter.sort(x, snapshot.box, 2); }, "particle 49 is NaN"));
  EXPECT_TRUE(refuses([&] { sorter.sort(x, snapshot.box, 2, ids); }, "\"ids\" has 49 rows"));
  auto const after = on_host(x);
  for (int i = 0; i < 50; ++i) ASSERT_EQ(after(i, 0), snapshot.positions[i][0]);
}

TEST_P(CellLists, PermuteNothingIfOneViewHasTheWrongLength) {
  auto const snapshot = gas(triclinic(), 50);
  auto const x = io::positions_view(Space(), snapshot);
  Kokkos::View<int*> const ids("ids", 49);
  EXPECT_TRUE(
      refuses([&] { permute(Space(), binned(snapshot, 2), x, ids); }, "\"ids\" has 49 rows"));
  auto const after = on_host(x);
  for (int i = 0; i < 50; ++i) ASSERT_EQ(after(i, 0), snapshot.positions[i][0]);
}

}  // namespace
}  // namespace plesio::test
