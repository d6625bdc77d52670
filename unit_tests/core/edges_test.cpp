// Edge arrays as an application asks for them. `EveryPath` checks their values on random systems.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "harness/each_kernels.hpp"
#include "harness/errors.hpp"
#include "harness/systems.hpp"

namespace plesio::test {
namespace {

template <class View>
std::vector<double> values(View const& view) {
  auto const host = on_host(view);
  return {host.data(), host.data() + host.size()};
}

/// Two particles that are 5 apart through one image, and 3 through another.
class EdgeArrays : public EachKernels {
 protected:
  [[nodiscard]] NeighborList<> list(Layout layout = Layout::csr) const {
    Options chosen = options(layout);
    chosen.shifts = chosen.sorted = true;
    return build(Space(), x, box, 5, chosen);
  }

  // NOLINTBEGIN(misc-non-private-member-variables-in-classes)
  Box box{{7, 0, 0}, {0, 0, 0}, {0, 0, 0}, {true, false, false}};
  Kokkos::View<double* [3]> x = io::positions_view(Space(), {{{0, 0, 0}, {17, 3, 0}}, box, {}});
  // NOLINTEND(misc-non-private-member-variables-in-classes)
};
PLESIO_ON_EACH_KERNELS(EdgeArrays);

TEST_P(EdgeArrays, FollowTheConventionsOfAse) {
  for (auto const layout : {Layout::csr, Layout::padded}) {
    auto const all = edges(Space(), list(layout), x, box);
    EXPECT_EQ(values(all.i), (std::vector<double>{0, 0, 1, 1}));
    EXPECT_EQ(values(all.j), (std::vector<double>{1, 1, 0, 0}));
    EXPECT_EQ(values(all.shifts), (std::vector<double>{-3, 0, 0, -2, 0, 0, 2, 0, 0, 3, 0, 0}));
    EXPECT_EQ(values(all.vectors), (std::vector<double>{-4, 3, 0, 3, 3, 0, -3, -3, 0, 4, -3, 0}));
    EXPECT_EQ(values(all.distances), (std::vector<double>{5, std::sqrt(18), std::sqrt(18), 5}));
  }
}

TEST_P(EdgeArrays, KnowTheirReverses) {
  for (auto const layout : {Layout::csr, Layout::padded}) {
    EXPECT_EQ(values(reverse_edges(Space(), list(layout))), (std::vector<double>{3, 2, 1, 0}));
  }
  EXPECT_EQ(reverse_edges(Space(), NeighborList<>()).size(), 0U);
  NeighborList<> queried;
  Builder(Space(), options()).query(queried, x, x, Box::open(), 1);
  EXPECT_TRUE(refuses([&] { return reverse_edges(Space(), queried); }, "a query has no reverse"));
}

TEST_P(EdgeArrays, HaveNoReverseWhereTheListLacksIt) {
  auto const snapshot = gas(Box::periodic(2, 5, 6), 80);
  Particles particles(io::positions_view(Space(), snapshot));
  particles.owned = 70;
  Options chosen = options();
  chosen.shifts = true;
  chosen.nearest = 30;
  auto const some = build(Space(), particles, snapshot.box, 2.5, chosen);
  auto const all = edges(Space(), some, particles, snapshot.box, "ijS");
  auto const [i, j, s] = std::tuple(on_host(all.i), on_host(all.j), on_host(all.shifts));
  std::map<std::array<int, 5>, double> numbers;
  for (int n = 0; n < some.pairs(); ++n) numbers[{i(n), j(n), s(n, 0), s(n, 1), s(n, 2)}] = n;
  std::vector<double> expected;
  for (int n = 0; n < some.pairs(); ++n) {
    auto const found = numbers.find({j(n), i(n), -s(n, 0), -s(n, 1), -s(n, 2)});
    expected.push_back(found != numbers.end() ? found->second : -1);
  }
  auto const lacking = std::count(expected.begin(), expected.end(), -1);
  EXPECT_TRUE(lacking > 100 && lacking < some.pairs() / 2) << lacking;
  EXPECT_EQ(values(reverse_edges(Space(), some)), expected);
}

/// Counts the entries whose slot does not hold them.
int misplaced_entries(NeighborList<> const& list) {
  int const* const entries =
      list.options().layout == Layout::csr ? list.indices().data() : list.table().data();
  int wrong = 0;
  Kokkos::parallel_reduce(
      list.size(),
      KOKKOS_LAMBDA(int i, int& sum) {
        for (int k = 0; k < list.count(i); ++k) {
          std::int64_t const slot = list.slot(i, k);
          sum += static_cast<int>(slot >= list.slots() || entries[slot] != list.neighbor(i, k));
        }
      },
      wrong);
  return wrong;
}

TEST_P(EdgeArrays, OfOnesOwnAreIndexedBySlot) {
  auto const snapshot = gas(triclinic(), 200);
  for (auto const layout : {Layout::csr, Layout::padded}) {
    auto const built =
        build(Space(), io::positions_view(Space(), snapshot), snapshot.box, 2, options(layout));
    EXPECT_GT(built.pairs(), 1000);
    EXPECT_EQ(built.slots(), layout == Layout::csr ? built.pairs() : built.table().size());
    EXPECT_EQ(misplaced_entries(built), 0);
  }
}

TEST_P(EdgeArrays, AreMadeOnlyOnRequest) {
  auto const some = edges<float>(Space(), list(), x, box, "dj");
  EXPECT_EQ(some.i.size() + some.shifts.size() + some.vectors.size(), 0U);
  EXPECT_EQ(some.j.size(), 4U);
  EXPECT_EQ(on_host(some.distances)(1), std::sqrt(18.0F));
  EXPECT_EQ(edges(Space(), NeighborList<>(), x, box, "ij").i.size(), 0U);
}

TEST_P(EdgeArrays, GoIntoTheFrontOfAnyViews) {
  Kokkos::View<std::int64_t* [2], Kokkos::LayoutRight> const pairs("pairs", 5);
  Kokkos::View<float**, Kokkos::LayoutLeft> const vectors("vectors", 4, 3);
  Kokkos::deep_copy(pairs, -7);
  EdgeViews<> views;
  views.i = Kokkos::subview(pairs, Kokkos::ALL, 0);
  views.j = Kokkos::subview(pairs, Kokkos::ALL, 1);
  views.vectors = vectors;
  write_edges(Space(), list(), x, box, views);
  EXPECT_EQ(values(pairs), (std::vector<double>{0, 1, 0, 1, 1, 0, 1, 0, -7, -7}));
  EXPECT_EQ(values(vectors), (std::vector<double>{-4, 3, -3, 4, 3, 3, -3, -3, 0, 0, 0, 0}));
}

TEST_P(EdgeArrays, NeedNotWaitForAListOfFixedCapacity) {
  Options chosen = options();
  chosen.capacity = 3;
  Builder builder(Space(), chosen);
  NeighborList<> pending;
  builder.build(pending, x, Box::open(), 20);
  EXPECT_TRUE(refuses([&] { return edges(Space(), pending, x, Box::open()); }, "Builder::finish"));
  Kokkos::View<double*> const distances("distances", pending.pairs());
  EdgeViews<> views;
  views.distances = distances;
  write_edges(Space(), pending, x, Box::open(), views);
  EXPECT_EQ(values(distances), (std::vector<double>{std::sqrt(298), std::sqrt(298), 0, 0, 0, 0}));
}

TEST_P(EdgeArrays, LeadFromQueriesToParticles) {
  auto const queries = io::positions_view(Space(), {{{50, 0, 0}, {17, 3, 2}}, {}, {}});
  NeighborList<> near;
  Builder(Space(), options()).query(near, queries, x, Box::open(), 3);
  Kokkos::View<double* [3]> const vectors("vectors", 1);
  EdgeViews<> views;
  views.vectors = vectors;
  EXPECT_TRUE(refuses([&] { write_edges(Space(), near, x, Box::open(), views); }, "of queries"));
  write_edges(Space(), near, queries, x, Box::open(), views);
  EXPECT_EQ(values(vectors), (std::vector<double>{0, 0, -2}));
}

TEST_P(EdgeArrays, AreRefusedWhereTheyWouldBeWrongOrCutOff) {
  EXPECT_TRUE(refuses([&] { return edges(Space(), list(), x, box, "ijx"); }, "'x' is none"));
  auto const plain = build(Space(), x, box, 1, options());
  EXPECT_TRUE(refuses([&] { return edges(Space(), plain, x, box, "d"); }, "a list with shifts"));
  Kokkos::View<double* [3]> const more("more", 3);
  EXPECT_TRUE(refuses([&] { return edges(Space(), list(), more, box); }, "there are 3 positions"));
  Batch const batch(Space(), {2}, {box});
  EXPECT_TRUE(refuses([&] { return edges(Space(), list(), x, batch); }, "need that box"));

  Kokkos::View<int*> const j("j", 4);
  EdgeViews<> views;
  views.j = j;
  views.shifts = Kokkos::View<int**>("narrow", 4, 2);
  auto const write = [&] { write_edges(Space(), list(), x, box, views); };
  EXPECT_TRUE(refuses(write, "shifts has 2 columns"));
  views.shifts = Kokkos::View<int* [3]>("short", 3);
  EXPECT_TRUE(refuses(write, "shifts has room for 3 edges, but the list has 4"));
  EXPECT_EQ(values(j), std::vector<double>(4));
}

TEST(Batch, SaysWhereEachSystemIs) {
  Batch const batch(Kokkos::DefaultHostExecutionSpace(), {2, 0, 1}, {{}, {}, triclinic()});
  EXPECT_EQ((std::vector{batch.size(), batch.particles(), batch.start(2), batch.start(3),
                         batch.system_of(1), batch.system_of(2)}),
            (std::vector{3, 3, 2, 3, 0, 2}));
  EXPECT_EQ(batch.box(2).vector(1), triclinic().vector(1));
  Kokkos::View<double* [3]> const none("none", 0);
  EXPECT_EQ(build(Space(), none, Batch<>(), 1).size(), 0);
}

}  // namespace
}  // namespace plesio::test
