#include <Kokkos_Core.hpp>

#include <plesio/plesio.hpp>

#include "harness/each_kernels.hpp"
#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "support/reference.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

using Sums = std::vector<std::int64_t>;
using Totals = Kokkos::View<std::int64_t*>;

/// A number that depends on all that is known about an entry.
KOKKOS_INLINE_FUNCTION std::int64_t digest(Neighbor const& n) {
  return 1 + (n.index * 7 + n.special * 5 + n.shift[0] + 2 * n.shift[1] + 3 * n.shift[2] + 9) % 101;
}

struct Tally {
  std::int64_t sum = 0;
  int calls = 0;

  KOKKOS_FUNCTION Tally& operator+=(Tally const& more) {
    sum += more.sum;
    calls += more.calls;
    return *this;
  }
};

Sums sums_of(Totals const& totals) {
  auto const host = on_host(totals);
  return {host.data(), host.data() + host.size()};
}

/// Per row, the sum over its pairs by two means and over its triplets, and then three reductions.
std::array<Sums, 4> traverse(NeighborList<> const& list, Schedule const& schedule) {
  Totals const pairs("pairs", list.size());
  Totals const summed("summed", list.size());
  Totals const triplets("triplets", list.size());
  for_each_pair(
      Space(), list,
      KOKKOS_LAMBDA(int i, Neighbor const& n) {
        Kokkos::atomic_add(&pairs(i), n.index == list.neighbor(i, n.column) ? digest(n) : 0);
      },
      schedule);
  sum_per_particle<Tally>(
      Space(), list,
      KOKKOS_LAMBDA(int, Neighbor const& n, Tally& t) {
        t += {digest(n), 1};
      },
      KOKKOS_LAMBDA(int i, Tally const& t) { Kokkos::atomic_add(&summed(i), t.sum); }, schedule);
  for_each_triplet(
      Space(), list,
      KOKKOS_LAMBDA(int i, Neighbor const& a, Neighbor const& b) {
        Kokkos::atomic_add(&triplets(i), a.column < b.column ? digest(a) * digest(b) : 0);
      },
      schedule);

  std::int64_t pair_sum = -1;
  int largest = 0;
  Kokkos::View<std::int64_t> const triplet_sum("triplet_sum");
  reduce_pairs(
      Space(), list, KOKKOS_LAMBDA(int, Neighbor const& n, std::int64_t& sum) { sum += digest(n); },
      pair_sum, schedule);
  reduce_pairs(
      Space(), list,
      KOKKOS_LAMBDA(int, Neighbor const& n, int& most) { most = detail::max(most, n.index); },
      Kokkos::Max<int>(largest), schedule);
  reduce_triplets(
      Space(), list,
      KOKKOS_LAMBDA(int, Neighbor const& a, Neighbor const& b, std::int64_t& sum) {
        sum += digest(a) * digest(b);
      },
      triplet_sum, schedule);
  return {sums_of(pairs), sums_of(summed), sums_of(triplets),
          Sums{pair_sum, largest, on_host(triplet_sum)()}};
}

std::array<Sums, 4> expected_sums(std::vector<support::Row> const& rows, int owned, Part part) {
  std::array<Sums, 4> sums{Sums(rows.size()), {}, Sums(rows.size()), Sums(3)};
  auto const wanted = [&](int j) {
    return part == Part::all || (j < owned) == (part == Part::inner);
  };
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::int64_t before = 0;
    // The reference's rows are sorted, so owned neighbors come first.
    for (auto const& [j, a, b, c, level] : rows[i]) {
      auto const value = digest({j, level, {a, b, c}, 0});
      if (wanted(j)) {
        sums[0][i] += value;
        sums[2][i] += value * before;
        sums[3][1] = std::max<std::int64_t>(sums[3][1], j);
      }
      before += value;
    }
    sums[3][0] += sums[0][i];
    sums[3][2] += sums[2][i];
  }
  sums[1] = sums[0];
  return sums;
}

TEST(Traversal, VisitsTheSameEntriesUnderEverySchedule) {
  auto system = molecules(triclinic({false, true, true}), 500);
  system.ghosts = 30;
  for (int variant = 0; variant < 4; ++variant) {
    Options options;
    options.layout = variant % 2 == 0 ? Layout::csr : Layout::padded;
    options.shifts = options.split = true;
    options.capacity = variant == 3 ? 200 : 0;
    if (variant == 2) system.active = every(2, 500);
    auto const particles = support::upload(Space(), system);
    Builder builder(Space(), options);
    NeighborList<> list;
    builder.build(list, particles, system.box, every_rule(3));
    auto const rows = support::reference_rows(system, every_rule(3), options);
    for (auto const part : {Part::all, Part::inner, Part::border}) {
      auto const expected = expected_sums(rows, system.owned(), part);
      for (auto const& [workers, lanes] : {std::pair{Workers::automatic, 0},
                                           {Workers::thread, 0},
                                           {Workers::lanes, 2},
                                           {Workers::lanes, 8},
                                           {Workers::lanes, 32},
                                           {Workers::team, 0}}) {
        EXPECT_TRUE(traverse(list, {part, workers, lanes}) == expected)
            << variant << ' ' << static_cast<int>(part) << ' ' << static_cast<int>(workers)
            << lanes;
      }
    }
  }
}

TEST(Traversal, TakesAListThatWasNeverBuilt) { EXPECT_EQ(traverse({}, {})[3][0], 0); }

TEST(Traversal, RefusesWhatDoesNotSuitTheList) {
  auto const snapshot = crystal(4, 1);
  auto const x = io::positions_view(Space(), snapshot);
  auto const list = build(Space(), x, snapshot.box, 1);
  EXPECT_TRUE(refuses([&] { return traverse(list, {Part::inner}); }, "built with split"));
  EXPECT_TRUE(refuses([&] { return traverse(list, {Part::all, Workers::lanes, 12}); }, "power of"));
  auto const half = build(Space(), x, snapshot.box, 1, {true});
  EXPECT_TRUE(refuses([&] { return traverse(half, {}); }, "triplets needs a full list"));
}

TEST(Traversal, PicksWorkersFromTheRowsTheirLengthAndTheDevice) {
  constexpr int gpu = 270'000;
  auto const chosen = [](int rows, int length, Layout layout, int threads, int longest = 0,
                         bool may_share = true) {
    detail::ListState list;
    list.shape.rows = rows;
    list.totals = {std::int64_t{rows} * length, std::max(length, longest), 0, 0};
    list.options.layout = layout;
    return detail::plan_rows(list, {}, threads, may_share);
  };
  EXPECT_EQ(chosen(1'000'000, 700, Layout::csr, 0).lanes, 1);
  EXPECT_EQ(chosen(1'000'000, 76, Layout::padded, gpu).lanes, 1);
  EXPECT_GT(chosen(10'000, 76, Layout::padded, gpu).lanes, 1);
  EXPECT_GT(chosen(1'000'000, 700, Layout::csr, gpu).lanes,
            chosen(1'000'000, 20, Layout::csr, gpu).lanes);
  EXPECT_LT(chosen(500, 2000, Layout::csr, gpu).longest, 0);
  EXPECT_LT(chosen(1'000'000, 6, Layout::csr, gpu, 40'000).longest, 1000);
  EXPECT_EQ(chosen(1'000'000, 6, Layout::csr, gpu, 30).longest, INT_MAX);
  auto const alone = chosen(500, 2000, Layout::csr, gpu, 40'000, false);
  EXPECT_TRUE(alone.lanes == 1 && alone.longest == INT_MAX);
}

}  // namespace
}  // namespace plesio::test
