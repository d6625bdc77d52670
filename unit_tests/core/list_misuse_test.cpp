// What becomes of a `NeighborList` when its particles change, or more is asked of it than it has.

#include <Kokkos_Core.hpp>
#include <cmath>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "harness/visited_pairs.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

using support::System;

Rules by_radii(double skin, Combine combine = Combine::sum) {
  Rules rules(skin);
  rules.add_radii = true;
  rules.combine = combine;
  return rules;
}

Rules by_types(double cutoff, std::vector<TypeCutoff> cutoffs) {
  Rules rules(cutoff);
  rules.types = 5;
  rules.type_cutoffs = std::move(cutoffs);
  return rules;
}

class ListMisuse : public EachKernels {
 protected:
  /// Returns whether a loop and a prune take `asked` of a list with the `listed` rules. If so,
  /// their pairs must be right.
  [[nodiscard]] bool takes(Rules const& listed, Rules const& asked) const {
    auto const list = build(Space(), particles, system.box, listed, options());
    NeighborList<> pruned;
    auto const prune = [&] {
      Builder(Space(), options()).prune(pruned, list, particles, system.box, asked);
    };
    try {
      EXPECT_GT(expect_pairs<Space>(ListPairs(Space(), list, particles, system.box, asked),
                                    {system, asked}),
                100U);
    } catch (InvalidInput const&) {
      EXPECT_THROW(prune(), InvalidInput);
      return false;
    }
    prune();
    EXPECT_EQ(support::first_difference(support::rows_of(host_copy(Space(), pruned)),
                                        support::reference_rows(system, asked, {})),
              std::nullopt);
    return true;
  }

  /// Radii are from 0.5 to 0.9, and no particle has type 4.
  System system = molecules(Box::periodic(9, 9, 9), 400);
  Particles<> particles = support::upload(Space(), system);
};
PLESIO_ON_EACH_KERNELS(ListMisuse);

TEST_P(ListMisuse, ByALongerCutoffIsRefusedWhateverTheRules) {
  EXPECT_FALSE(takes(by_types(1, {{1, 1, 2}}), 2));
  EXPECT_TRUE(takes(by_types(1, {{1, 1, 2}}), 1));
  EXPECT_TRUE(takes(by_types(2, {{1, 4, 1}}), 2));
  EXPECT_FALSE(takes(by_types(2, {{1, 2, 1}}), by_types(2, {{1, 3, 1}})));
  EXPECT_FALSE(takes(by_radii(0.1), 1.2));
  EXPECT_TRUE(takes(by_radii(0.1), 1.1));
  EXPECT_FALSE(takes(1.7, by_radii(0)));
  EXPECT_TRUE(takes(1.8, by_radii(0)));
  EXPECT_FALSE(takes(by_radii(0.1), by_radii(0.2)));
  EXPECT_FALSE(takes(by_radii(0.1, Combine::maximum), by_radii(0)));
  EXPECT_TRUE(takes(by_radii(0.9, Combine::maximum), by_radii(0)));
  EXPECT_TRUE(takes(by_radii(0.1), by_radii(0.1, Combine::own)));
  EXPECT_FALSE(takes(by_radii(0.3, Combine::minimum), by_radii(0, Combine::maximum)));

  Options nearest = options();
  nearest.nearest = 50;
  auto const near = build(Space(), particles, system.box, 1, nearest);
  EXPECT_TRUE(
      refuses([&] { return ListPairs(Space(), near, particles, system.box, 2); }, "only up to 1"));
  NeighborList<> pruned;
  Builder(Space(), options())
      .prune(pruned, build(Space(), particles, system.box, 2), particles, system.box, by_radii(0));
  EXPECT_TRUE(refuses([&] { return ListPairs(Space(), pruned, particles, system.box, 2); },
                      "only up to 1.0"));
}

TEST_P(ListMisuse, ByAnotherExclusionIsFollowedOrRefused) {
  Rules rules = by_types(1.5, {});
  rules.excluded_types = {{1, 1}, {0, 2}};
  EXPECT_TRUE(takes(2, rules));
  EXPECT_FALSE(takes(2, every_rule(1.5)));
  EXPECT_TRUE(takes(every_rule(2), every_rule(1.5)));
}

TEST_P(ListMisuse, ByChangedRadiiAndTypesIsFollowed) {
  auto const radii = support::copy_to(Space(), "radii", system.radii);
  auto const types = support::copy_to(Space(), "types", system.types);
  particles.radii = radii;
  particles.types = types;
  Rules rules = by_radii(0);
  rules.types = 4;
  rules.excluded_types = {{1, 1}};
  ListPairs const pairs(Space(), build(Space(), particles, system.box, by_radii(1), options()),
                        particles, system.box, rules);
  system.radii.assign(400, 0.95);
  Kokkos::deep_copy(radii, 0.95);
  Kokkos::deep_copy(Kokkos::subview(types, Kokkos::pair(0, 100)), 1);
  std::fill_n(system.types.begin(), 100, 1);
  EXPECT_GT(expect_pairs<Space>(pairs, {system, rules}), 1000U);

  Kokkos::deep_copy(Kokkos::subview(types, 7), 4);
  EXPECT_TRUE(refuses([&] { return sum_pairs<Digest>(pairs, AddDigest{}); }, "type of particle 7"));
  Kokkos::deep_copy(Kokkos::subview(types, 7), 1);
  expect_pairs<Space>(pairs, {system, rules});
}

TEST_P(ListMisuse, AfterARebuildOrAnOverflowIsRefused) {
  for (int const capacity : {0, 64, 2}) {
    Options chosen = options();
    chosen.capacity = capacity;
    Builder builder(Space(), chosen);
    NeighborList<> list;
    builder.build(list, particles, system.box, 1.5);
    ListPairs const pairs(Space(), list, particles, system.box, 1.5);
    builder.build(list, particles, system.box, 1.5);
    auto const count = [&] { return sum_pairs<Digest>(pairs, AddDigest{}); };
    if (capacity == 64) {
      expect_pairs<Space>(pairs, {system, 1.5});
      builder.build(list, particles, system.box, 1);
    }
    EXPECT_TRUE(refuses(count, capacity == 2 ? "overflowed" : "has been rebuilt"));
  }
}

struct KeepByIndex {
  bool is_symmetric;

  KOKKOS_FUNCTION bool operator()(int i, Neighbor const& n) const {
    return (i + (is_symmetric ? 1 : 2) * n.index) % 5 != 0;
  }
};

TEST_P(ListMisuse, ByInteractionsOfOneSidedRowsIsRefused) {
  StoreDigest<Space> const store{Kokkos::View<Digest*>("sums", 400)};
  Builder builder(Space(), options());
  NeighborList<> list;
  auto const interact = [&] {
    sum_interactions<Digest>(ListPairs(Space(), list, particles, system.box, 2), AddDigest{},
                             store);
  };
  builder.build(list, particles, system.box, 2, KeepByIndex{false});
  EXPECT_TRUE(refuses(interact, "some in only one"));
  builder.build(list, particles, system.box, 2, KeepByIndex{true});
  interact();
  EXPECT_EQ(on_host(store.sums)(5).pairs, on_host(list.counts())(5));
}

TEST_P(ListMisuse, OfCellsByMovingTheParticlesDoesNoHarm) {
  System const lattice = crystal(6, 1);
  auto const x = io::positions_view(Space(), lattice);
  CellPairs const pairs(Space(), x, lattice.box, 1);
  Kokkos::deep_copy(x, io::positions_view(Space(), gas(lattice.box, 216)));
  EXPECT_EQ(expect_pairs<Space>(pairs, {lattice, 1}), 6U * 216);
}

/// Lists with shifts in a large box, in one that needs them, and in a batch.
class WrappedList : public EachKernels {
 protected:
  template <class Check>
  static void for_systems(Check const& check) {
    System batch;
    batch.join(molecules(Box::periodic(3, 4, 5), 20));
    batch.join(molecules(triclinic({true, false, true}), 100));
    Box const skewed({3, 0, 0}, {40, 3.5, 0}, {-11, 7, 4});
    for (System const& system : {molecules(triclinic(), 200), molecules(skewed, 30), batch}) {
      System wrapped = system;
      auto const boxes = support::row_boxes(system, system.size());
      for (int i = 0; i < system.size(); ++i) {
        Shift const periods{i % 3 - 1, boxes[i]->is_periodic(1) ? i % 2 : 0, i % 5 - 2};
        // All move together too, by about half a period.
        wrapped.positions[i] += boxes[i]->translation(periods) + Vector{1.5 + 0.01 * (i % 7), 0, 0};
      }
      support::with_box(Space(), system, [&](auto const& box) {
        Options chosen = options();
        chosen.shifts = true;
        check(build(Space(), support::upload(Space(), system), box, 2.5, chosen), system, wrapped,
              box);
      });
    }
  }
};
PLESIO_ON_EACH_KERNELS(WrappedList);

TEST_P(WrappedList, GivesLoopsAndPrunesTheSamePairs) {
  for_systems([](auto const& list, System const& /*built*/, System const& wrapped,
                 auto const& box) {
    auto const particles = support::upload(Space(), wrapped);
    EXPECT_GT(expect_pairs<Space>(ListPairs(Space(), list, particles, box, 2.2), {wrapped, 2.2}),
              500U);
    NeighborList<> pruned;
    Builder(Space(), options()).prune(pruned, list, particles, box, 2.2);
    EXPECT_EQ(support::first_difference(support::rows_of(host_copy(Space(), pruned)),
                                        support::reference_rows(wrapped, 2.2, list.options())),
              std::nullopt);
    expect_pairs<Space>(ListPairs(Space(), pruned, particles, box, 2), {wrapped, 2});
  });
}

TEST_P(WrappedList, GivesEdgesTheShiftsOfThePresentPositions) {
  for_systems([](auto const& list, System const& built, System const& wrapped, auto const& box) {
    auto const before =
        on_host(edges(Space(), list, support::upload(Space(), built), box, "D").vectors);
    auto const all = edges(Space(), list, support::upload(Space(), wrapped), box, "ijD");
    auto const shifts =
        on_host(edges(Space(), list, support::upload(Space(), wrapped), box, "S").shifts);
    auto const i = on_host(all.i);
    auto const j = on_host(all.j);
    auto const vectors = on_host(all.vectors);
    auto const boxes = support::row_boxes(wrapped, wrapped.size());
    for (int n = 0; n < list.pairs(); ++n) {
      Vector const d = support::vector_between(wrapped.positions[i(n)], wrapped.positions[j(n)],
                                               {j(n), shifts(n, 0), shifts(n, 1), shifts(n, 2), 0},
                                               *boxes[i(n)]);
      ASSERT_EQ(d, (Vector{vectors(n, 0), vectors(n, 1), vectors(n, 2)}));
      ASSERT_LT(norm(d - Vector{before(n, 0), before(n, 1), before(n, 2)}), 0.07);
    }
  });
}

TEST_P(WrappedList, KeepsTheValuesOfItsPairs) {
  for_systems([](auto const& list, System const& built, System const& wrapped, auto const& box) {
    PairData<double> data(Space(), 200);
    data.restore(list, support::upload(Space(), built), box);
    Kokkos::deep_copy(data.values(), 1);
    auto const particles = support::upload(Space(), wrapped);
    data.save(list, particles, box);
    auto const next = build(Space(), particles, box, 2.2, list.options());
    data.restore(next, particles, box);
    auto const values = on_host(data.values());
    EXPECT_EQ(std::count(values.data(), values.data() + next.pairs(), 1.0), next.pairs());
  });
}

}  // namespace
}  // namespace plesio::test
