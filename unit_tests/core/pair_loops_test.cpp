// Triplets and totals, and what is particular to `ListPairs` and `CellPairs`.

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

class PairLoops : public EachKernels {};
PLESIO_ON_EACH_KERNELS(PairLoops);

struct Angles {
  std::int64_t count = 0;
  double products = 0;

  KOKKOS_FUNCTION Angles& operator+=(Angles const& more) {
    count += more.count;
    products += more.products;
    return *this;
  }
};

struct AddAngle {
  Kokkos::View<int*> per_row;

  KOKKOS_FUNCTION void operator()(Pair<> const& first, Pair<> const& second, Angles& sum) const {
    sum += {1, dot(first.vector, second.vector)};
  }
  KOKKOS_FUNCTION void operator()(Pair<> const& first, Pair<> const& second) const {
    per_row(first.i) += static_cast<int>(first.i == second.i);
  }
};

template <class Pairs>
void expect_triplets(Pairs const& pairs, System const& system, double cutoff) {
  auto const rows = support::reference_rows(system, cutoff, {false, Layout::csr, true});
  AddAngle const add{Kokkos::View<int*>("triplets", rows.size())};
  for_each_triplet(pairs, add);
  auto const counts = on_host(add.per_row);
  Angles expected;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    EXPECT_EQ(counts(i), rows[i].size() * (rows[i].size() - 1) / 2);
    Vector earlier{};
    for (auto const& entry : rows[i]) {
      Vector const d = support::vector_between(system.positions[i], system.positions[entry[0]],
                                               entry, system.box);
      expected.products += dot(earlier, d);
      earlier += d;
    }
    expected.count += counts(i);
  }
  auto const found = sum_triplets<Angles>(pairs, add);
  EXPECT_GT(expected.count, 1000);
  EXPECT_EQ(found.count, expected.count);
  EXPECT_NEAR(found.products, expected.products, 1e-8);
}

TEST_P(PairLoops, VisitEachTripletWithinTheCutoffOnce) {
  System const system = gas(triclinic(), 200);
  auto const x = io::positions_view(Space(), system);
  VerletList pairs(Space(), 2.2, 0.8, {false, GetParam()});
  pairs.update(x, system.box);
  expect_triplets(pairs, system, 2.2);
  expect_triplets(
      ListPairs(Space(), build(Space(), x, system.box, 3, options()), x, system.box, 2.2), system,
      2.2);
  expect_triplets(CellPairs(Space(), x, system.box, 2.2), system, 2.2);
}

struct Repel {
  Kokkos::View<Vector*> forces;

  KOKKOS_FUNCTION void operator()(Pair<> const& pair, Vector& on_i, Vector& on_j) const {
    on_i -= pair.vector / pair.squared_distance;
    on_j += pair.vector / pair.squared_distance;
  }
  KOKKOS_FUNCTION void operator()(Pair<> const& pair, double& sum) const {
    sum += 1 / pair.squared_distance;
  }
  KOKKOS_FUNCTION void operator()(int i, Vector const& force) const { forces(i) = force; }
};

TEST_P(PairLoops, RoundAlikeInEveryRun) {
  System const system = gas(Box::periodic(15, 15, 15), 3000);
  auto const x = io::positions_view(Space(), system);
  auto const run = [&] {
    VerletList pairs(Space(), 2.5, 0.3, {false, GetParam()});
    pairs.update(x, system.box);
    Repel const repel{Kokkos::View<Vector*>("forces", system.size())};
    sum_interactions<Vector>(pairs, repel, repel);
    auto const forces = on_host(repel.forces);
    return std::pair(std::vector(forces.data(), forces.data() + forces.size()),
                     sum_pairs<double>(pairs, repel));
  };
  auto const first = run();
  for (int n = 0; n < 3; ++n) EXPECT_TRUE(run() == first);

  auto const rows = support::reference_rows(system, 2.5, {false, Layout::csr, true});
  for (int i = 0; i < system.size(); ++i) {
    Vector force{};
    for (auto const& entry : rows[i]) {
      Vector const d = support::vector_between(system.positions[i], system.positions[entry[0]],
                                               entry, system.box);
      force -= d / dot(d, d);
    }
    ASSERT_LT(norm(first.first[i] - force), 1e-10) << i;
  }
}

TEST_P(PairLoops, FindTheImageOfAListWithoutShiftsInAHexagonalBox) {
  // The cutoff is more than half the distance between two faces, but less than half a period.
  System system = gas({{10, 0, 0}, {5, 5 * std::sqrt(3.0), 0}, {0, 0, 11}}, 150);
  auto const x = io::positions_view(Space(), system);
  ListPairs const pairs(Space(), build(Space(), x, system.box, 4.99, options()), x, system.box,
                        4.9);
  for (Vector& position : system.positions)
    position += (position[0] < 5 ? 2 : -1) * system.box.vector(1);
  Kokkos::deep_copy(x, io::positions_view(Space(), system));
  EXPECT_GT(expect_pairs<Space>(pairs, {system, 4.9}), 10000U);
}

TEST_P(PairLoops, HandOverThePairsOfQueriesInFloat) {
  System const system = molecules(triclinic(), 200);
  System const queries = molecules(triclinic(), 50, 7);
  Rules rules(0.1);
  rules.add_radii = true;
  auto const asking = support::upload(Space(), queries);
  auto const particles = support::upload(Space(), system);
  Options chosen = options();
  chosen.shifts = true;
  NeighborList<> list;
  Builder(Space(), chosen).query(list, asking, particles, system.box, widened(rules, 0.5));
  auto const found =
      visited<Space>(ListPairs<Space, float>(Space(), list, asking, particles, system.box, rules));
  EXPECT_GT(found.size(), 20U);
  expect_same(found, {system, rules, {}, 1e-6, &queries});
  EXPECT_TRUE(refuses([&] { return ListPairs(Space(), list, particles, system.box, rules); },
                      "is of queries"));
}

TEST_P(PairLoops, RefuseWhatTheyCannotServe) {
  System system = molecules(triclinic(), 100);
  auto const particles = support::upload(Space(), system);
  Options chosen = options();
  chosen.half = true;
  auto const list = build(Space(), particles, system.box, 2, chosen);
  ListPairs const half(Space(), list, particles, system.box, 2);
  EXPECT_TRUE(refuses([&] { return ListPairs(Space(), list, particles, system.box, 2.1); },
                      "a cutoff of 2.1, but the list has pairs only up to 2"));
  NeighborList<> pruned;
  Builder(Space(), options()).prune(pruned, list, particles, system.box, 1.5);
  EXPECT_TRUE(refuses([&] { return ListPairs(Space(), pruned, particles, system.box, 2); },
                      "only up to 1.5"));
  EXPECT_TRUE(
      refuses([&] { sum_interactions<Vector>(half, Repel{}, Repel{}); }, "needs a full list"));
  EXPECT_TRUE(refuses([&] { for_each_triplet(half, AddAngle{}); }, "needs a full list"));
  EXPECT_TRUE(refuses(
      [&] {
        return ListPairs(Space(), list, io::positions_view(Space(), crystal(2, 1)), system.box, 2);
      },
      "there are 8 positions"));
  EXPECT_TRUE(refuses([&] { return CellPairs(Space(), particles, system.box, every_rule(2)); },
                      "no rules about groups"));

  Rules by_type = cutoffs_of(every_rule(2));
  system.types[9] = by_type.types;
  EXPECT_TRUE(refuses(
      [&] {
        return ListPairs(Space(), list, support::upload(Space(), system), system.box, by_type);
      },
      "the type of particle 9"));
  system.radii[4] = -1;
  Rules by_radius;
  by_radius.add_radii = true;
  EXPECT_TRUE(refuses(
      [&] { return CellPairs(Space(), support::upload(Space(), system), system.box, by_radius); },
      "the radius of particle 4"));
  system.positions[5][0] = HUGE_VAL;
  EXPECT_TRUE(
      refuses([&] { return CellPairs(Space(), support::upload(Space(), system), system.box, 2); },
              "particle 5"));
}

}  // namespace
}  // namespace plesio::test
