// When a `VerletList` rebuilds, what it takes, and what it and the other sources of pairs refuse.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <numeric>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "harness/visited_pairs.hpp"
#include "harness/watch.hpp"
#include "support/upload.hpp"
#include "support/workloads.hpp"

#ifdef PLESIO_NATIVE_SIMD
#include <hwy/targets.h>
#endif

namespace plesio::test {
namespace {

using support::System;

class Verlet : public EachKernels {
 protected:
  template <class Scalar = double>
  static VerletList<Space, Scalar> make(Rules const& rules, double skin) {
    return {Space(), rules, skin, {false, GetParam()}};
  }

  template <class List>
  static bool update(List& pairs, System const& system) {
    return pairs.update(support::upload(Space(), system), system.box);
  }

  /// Whether going from `then` to `now` takes a rebuild. The pairs must be right either way.
  static bool is_due(System const& then, System const& now, double cutoff = 2, double skin = 0.5) {
    auto pairs = make(cutoff, skin);
    EXPECT_TRUE(update(pairs, then));
    bool const due = update(pairs, now);
    expect_pairs<Space>(pairs, {now, cutoff});
    return due;
  }

  static bool has_simd_loops() { return GetParam() == Kernels::native && !on_gpu(); }
};
PLESIO_ON_EACH_KERNELS(Verlet);

System moved(System system, double distance) {
  system.positions[77][1] += distance;
  return system;
}

/// Applies a linear map around a point that is not the origin, as a barostat does.
System strained(System system, Triple<Vector> const& map) {
  auto const apply = [&](Vector const& x) {
    return Vector{dot(map[0], x), dot(map[1], x), dot(map[2], x)};
  };
  Vector const center{4, -30, 5};
  for (Vector& x : system.positions) x = center + apply(x - center);
  system.box = {apply(system.box.vector(0)), apply(system.box.vector(1)),
                apply(system.box.vector(2))};
  return system;
}

System scaled(System const& system, double factor) {
  return strained(system, {{{factor, 0, 0}, {0, factor, 0}, {0, 0, factor}}});
}

TEST_P(Verlet, FollowsRadiiAsTheyGrowAndShrink) {
  for (Combine const combine : {Combine::sum, Combine::maximum, Combine::own}) {
    System system = molecules(triclinic(), 400);
    Rules rules(0.3);
    rules.add_radii = true;
    rules.combine = combine;
    auto pairs = make(rules, 0.5);
    EXPECT_TRUE(update(pairs, system));
    auto const is_due_after = [&](double growth, double distance) {
      for (double& radius : system.radii) radius += growth;
      system = moved(system, distance);
      bool const due = update(pairs, system);
      expect_pairs<Space>(pairs, {system, rules});
      return due;
    };
    EXPECT_FALSE(is_due_after(-0.2, 0));
    EXPECT_FALSE(is_due_after(0.44, 0));
    EXPECT_TRUE(is_due_after(0, 0.02));
    EXPECT_TRUE(is_due_after(0.26, 0));
    system.radii[5] = -1;
    EXPECT_TRUE(refuses([&] { return update(pairs, system); }, "radius of particle 5"));
  }
}

TEST_P(Verlet, LastsUntilAParticleHasMovedHalfTheSkin) {
  System const start = crystal(8, 1);
  EXPECT_FALSE(is_due(start, start));
  EXPECT_FALSE(is_due(start, moved(start, 0.2499)));
  EXPECT_TRUE(is_due(start, moved(start, -0.2501)));
  EXPECT_FALSE(is_due(start, moved(start, 0.2 - 3 * 8)));
  EXPECT_TRUE(is_due(start, moved(start, 0.3 - 3 * 8)));
  EXPECT_TRUE(is_due(start, start, 2, 0));
}

TEST_P(Verlet, DoesNotCountStrainAsDisplacement) {
  System const start = gas(triclinic(), 400);
  // A pair at 2.5 comes within 2 at four fifths of the size.
  EXPECT_FALSE(is_due(start, scaled(start, 0.801)));
  EXPECT_TRUE(is_due(start, scaled(start, 0.799)));
  EXPECT_FALSE(is_due(start, scaled(start, 1.9)));
  EXPECT_TRUE(is_due(start, scaled(start, 2.1)));
  EXPECT_FALSE(is_due(start, moved(scaled(start, 0.9), 0.12)));
  EXPECT_TRUE(is_due(start, moved(scaled(start, 0.9), 0.13)));
  // A shear of 0.45 shortens one direction to four fifths.
  EXPECT_FALSE(is_due(start, strained(start, {{{1, 0.44, 0}, {0, 1, 0}, {0, 0, 1}}})));
  EXPECT_TRUE(is_due(start, strained(start, {{{1, 0.46, 0}, {0, 1, 0}, {0, 0, 1}}})));
  EXPECT_FALSE(is_due(start, strained(start, {{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}})));

  System alone = start;
  alone.box = scaled(start, 0.9).box;
  EXPECT_TRUE(is_due(start, alone));
}

TEST_P(Verlet, RebuildsForOtherParticlesOrAxes) {
  System const start = crystal(8, 1);
  System ghostly = start;
  ghostly.ghosts = 100;
  EXPECT_TRUE(is_due(start, ghostly));
  EXPECT_TRUE(is_due(start, crystal(7, 8.0 / 7)));
  EXPECT_TRUE(is_due(start, System({start.positions, Box::open(), {}})));
  EXPECT_TRUE(is_due(start, {}));
  EXPECT_FALSE(is_due({}, {}));
}

TEST_P(Verlet, RebuildsOnceAMemberThatItsRulesUseHasChanged) {
  System system = molecules(triclinic(), 300);
  system.active = every(2, 300);
  auto pairs = make(every_rule(3), 0.3);
  update(pairs, system);
  auto const is_due_after = [&](auto const& change) {
    change();
    bool const due = update(pairs, system);
    EXPECT_GT(expect_pairs<Space>(pairs, {system, every_rule(3)}), 500U);
    return due;
  };
  EXPECT_TRUE(is_due_after([&] { system.types[8] = (system.types[8] + 1) % 4; }));
  EXPECT_TRUE(is_due_after([&] { system.groups[299] ^= 2U; }));
  EXPECT_TRUE(is_due_after([&] { ++system.molecules[0]; }));
  EXPECT_TRUE(is_due_after([&] { std::swap(system.ids[3], system.ids[4]); }));
  EXPECT_TRUE(is_due_after([&] { system.bonds[5][1] = system.ids[100]; }));
  EXPECT_TRUE(is_due_after([&] { system.active->back() = 1; }));
  EXPECT_FALSE(is_due_after([&] { system.radii[0] = 9; }));
}

TEST_P(Verlet, LetsItsHostDecide) {
  System const start = gas(triclinic(), 400);
  auto const x = [](System const& system) { return io::positions_view(Space(), system); };
  auto pairs = make(2, 0.5);
  EXPECT_TRUE(pairs.due(x(start), start.box));
  EXPECT_TRUE(refuses([&] { pairs.move(x(start), start.box); }, "update it instead"));
  pairs.rebuild(x(start), start.box);

  // Asking changes nothing, whatever the answer is.
  System const shrunk = scaled(start, 0.9);
  EXPECT_TRUE(pairs.due(x(moved(start, 0.3)), start.box));
  EXPECT_FALSE(pairs.due(x(shrunk), shrunk.box));
  EXPECT_FALSE(pairs.due(x(moved(start, 0.2)), start.box));
  expect_pairs<Space>(pairs, {start, 2});

  System wrapped = moved(shrunk, 0.1);
  wrapped.positions[5] += 2 * wrapped.box.vector(1);
  auto const later = x(wrapped);
  auto const kernels = watch([&] { pairs.move(later, wrapped.box); }).kernels;
  EXPECT_EQ(kernels, (std::vector<std::string>{"plesio::skin::frames", "plesio::skin::follow"}));
  expect_pairs<Space>(pairs, {wrapped, 2});
  EXPECT_FALSE(update(pairs, start));
  EXPECT_TRUE(refuses([&] { pairs.move(x(crystal(3, 1)), start.box); }, "update it instead"));
  EXPECT_TRUE(refuses([&] { pairs.move(x(start), Box::open()); }, "update it instead"));
  expect_pairs<Space>(pairs, {start, 2});
}

/// Grains that touch about six others, and one that spans half their box.
System grains_around_a_giant(int count) {
  double const side = std::cbrt(count);
  System system = gas(Box::periodic(side, side, side), count);
  system.radii.assign(count, 0.5);
  system.radii[count / 2] = side / 5;
  return system;
}

TEST_P(Verlet, HoldsNoMoreThanThePairsOfAGiant) {
  System system = grains_around_a_giant(3000);
  for (Combine const combine : {Combine::sum, Combine::maximum, Combine::minimum, Combine::own}) {
    Rules rules;
    rules.add_radii = true;
    rules.combine = combine;
    auto pairs = make(rules, 0.1);
    update(pairs, system);
    system = moved(system, 0.04);
    EXPECT_FALSE(update(pairs, system));
    auto const found = expect_pairs<Space>(pairs, {system, rules});
    EXPECT_LT(pairs.entries(), 2 * static_cast<std::int64_t>(found));
    EXPECT_LT(pairs.statistics().workspace_bytes, 800 * system.size());
    EXPECT_TRUE(pairs.statistics().searches > 1 || pairs.statistics().algorithm == Algorithm::tree);

    CellPairs const cells(Space(), support::upload(Space(), system), system.box, rules,
                          {false, GetParam()});
    expect_pairs<Space>(cells, {system, rules});
    // With the lesser of two radii, a giant's own cutoff makes the sizes uneven too.
    EXPECT_EQ(detail::Access::storage(cells).source->start({}).store,
              detail::LoopRows::Store::listed);
  }
}

TEST_P(Verlet, OrdersOwnedParticlesAloneInEitherStore) {
  for (double const giant : {0.5, 4.0}) {
    System system = grains_around_a_giant(4000);
    system.radii[2000] = giant;
    system.ghosts = 900;
    Rules rules;
    rules.add_radii = true;
    auto pairs = make(rules, 0.1);
    update(pairs, system);
    auto const order = on_host(pairs.order());
    std::vector<int> sorted(order.data(), order.data() + order.size());
    double path = 0;
    for (int p = 1; p < system.owned(); ++p)
      path += norm(system.box.minimum_image(system.positions.at(sorted[p]) -
                                            system.positions.at(sorted[p - 1])));
    EXPECT_LT(path / system.owned(), 3);
    std::sort(sorted.begin(), sorted.begin() + system.owned());
    std::vector<int> each(system.size());
    std::iota(each.begin(), each.end(), 0);
    EXPECT_EQ(sorted, each);
  }
}

TEST_P(Verlet, KeepsTheNearestWithOrWithoutACutoff) {
  Options nearest;
  nearest.nearest = 5;
  for (double const cutoff : {2.5, no_cutoff}) {
    System system = gas(triclinic(), 400);
    VerletList pairs(Space(), cutoff, 0.6, {false, GetParam(), 0.1, 5});
    update(pairs, system);
    system = moved(system, 0.29);
    EXPECT_EQ(update(pairs, system), cutoff == no_cutoff);
    EXPECT_GT(expect_pairs<Space>(pairs, {system, std::min(cutoff, 4.0), nearest}), 1900U);
    EXPECT_EQ(pairs.order().extent(0), 400U);
  }
}

TEST_P(Verlet, GivesEachRowItsSumWhereNoPairCanBe) {
  System system = molecules(triclinic(), 100);
  Rules rules;
  rules.types = 8;
  rules.type_cutoffs = {{0, 0, 0}};
  auto pairs = make(rules, 0.3);
  update(pairs, system);
  EXPECT_EQ(expect_pairs<Space>(pairs, {system, rules}), 0U);
  EXPECT_EQ(
      expect_pairs<Space>(CellPairs(Space(), support::upload(Space(), system), system.box, rules),
                          {system, rules}),
      0U);
}

TEST_P(Verlet, HoldsRowsOfMoreThanOneSegment) {
  // Each of the few rows has 20,000 candidates.
  System system = molecules(Box::periodic(3, 3, 3), 750);
  system.ghosts = 740;
  Rules rules(2.8);
  rules.special = {Special::flag, Special::drop, Special::flag};
  auto pairs = make(rules, 0.1);
  update(pairs, system);
  EXPECT_GT(expect_pairs<Space>(pairs, {system, rules}), 20000U);

  system = molecules(Box::periodic(9, 9, 9), 2000);
  rules.cutoff = 4;
  pairs = make(rules, 0.4);
  update(pairs, system);
  EXPECT_GT(expect_pairs<Space>(pairs, {system, rules}), 1000000U);
}

TEST_P(Verlet, ServesABoxOfSeveralPencilsALine) {
  System const start = gas({{300, 0, 0}, {1, 5, 0}, {0, 0, 7}}, 3000);
  EXPECT_FALSE(is_due(start, moved(start, 0.1), 1.5));
}

TEST_P(Verlet, IsCompactAndOffersItsOrder) {
  auto const workload = support::make_workload("lj-32k", support::Order::shuffled);
  System const system = workload.frames.front();
  auto const x = io::positions_view(Space(), system);
  auto pairs = make(workload.cutoff - 0.3, 0.3);
  pairs.update(x, system.box);
  EXPECT_EQ(pairs.entries(), build(Space(), x, system.box, workload.cutoff).pairs());
  EXPECT_GT(pairs.bytes(), 2 * pairs.entries());
  EXPECT_LT(pairs.bytes(), 2.4 * pairs.entries());
  EXPECT_EQ(pairs.statistics().kernels, GetParam());
  EXPECT_EQ(pairs.statistics().fill, Fill::masks);

  auto const order = on_host(pairs.order());
  std::vector<int> each(system.size());
  std::iota(each.begin(), each.end(), 0);
  double path = 0;
  for (int p = 1; p < system.size(); ++p) {
    path += norm(system.positions.at(order(p)) - system.positions.at(order(p - 1)));
  }
  EXPECT_LT(path / system.size(), workload.cutoff);
  std::vector<int> sorted(order.data(), order.data() + order.size());
  std::sort(sorted.begin(), sorted.end());
  EXPECT_EQ(sorted, each);

  int const seventh = order(7);
  permute(Space(), pairs.order(), x);
  EXPECT_EQ(on_host(x)(7, 1), system.positions.at(seventh)[1]);
  EXPECT_TRUE(pairs.update(x, system.box));
  EXPECT_EQ(on_host(pairs.order())(7), 7);
}

TEST_P(Verlet, RunsItsOwnKernelsAndAllocatesNothingOnceWarm) {
  System const system = gas(triclinic(), 500);
  auto const x = io::positions_view(Space(), system);
  auto pairs = make(2, 0.3);
  StoreDigest<Space> const store{Kokkos::View<Digest*>("sums", 500)};
  auto const step = [&] {
    pairs.rebuild(x, system.box);
    pairs.update(x, system.box);
    sum_per_particle<Digest>(pairs, AddDigest{}, store);
    sum_interactions<Digest>(pairs, AddDigest{}, store);
  };
  step();
  auto const events = watch(step);
  auto const ran = [&](char const* name) {
    return std::count(events.kernels.begin(), events.kernels.end(), name);
  };
  int const halved = has_simd_loops() ? 1 : 0;
  EXPECT_EQ(ran("plesio::pairs::third_law"), halved);
  EXPECT_EQ(ran("plesio::pairs::simd"), has_simd_loops() ? 2 - halved : 0);
  EXPECT_EQ(ran("plesio::pairs::staged"), on_gpu() ? 2 : 0);
  EXPECT_EQ(ran("plesio::pairs::by_row"), GetParam() == Kernels::native || on_gpu() ? 0 : 2);
  EXPECT_EQ(events.allocations, std::vector<std::string>());
}

#ifdef PLESIO_NATIVE_SIMD
TEST_P(Verlet, IsExactOnEachInstructionSetOfThisCpu) {
  if (!has_simd_loops()) GTEST_SKIP() << "this path has no SIMD kernels";
  for (auto const target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (Rules const& rules : {Rules(3), every_rule(3)}) {
      System const system = molecules(triclinic(), 300);
      auto exact = make(rules, 0.3);
      auto mixed = make<float>(rules, 0.3);
      update(exact, system);
      update(mixed, system);
      EXPECT_GT(expect_pairs<Space>(exact, {system, rules}), 1000U);
      EXPECT_GT(expect_pairs<Space>(mixed, {system, rules, {}, 4e-6}), 1000U);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}
#endif

TEST_P(Verlet, RefusesBadInputAndRecovers) {
  EXPECT_TRUE(refuses([] { return make(2, -1); }, "the skin must be finite and not negative"));
  EXPECT_TRUE(refuses([] { return make(-0.1, 1); }, "cutoff must be positive"));
  EXPECT_TRUE(refuses(
      [] {
        return VerletList(Space(), 2, 1, {false, GetParam(), -1});
      },
      "headroom must be from 0"));
  System const start = crystal(8, 1);
  auto pairs = make(1, 0.3);
  auto const count = [&] { return sum_pairs<Digest>(pairs, AddDigest{}).pairs; };
  EXPECT_TRUE(refuses(count, "needs a successful update"));
  update(pairs, start);
  EXPECT_TRUE(refuses([&] { update(pairs, moved(start, std::nan(""))); }, "particle 77"));
  EXPECT_TRUE(refuses(count, "needs a successful update"));
  EXPECT_TRUE(update(pairs, start));
  EXPECT_EQ(count(), 6 * 512);
  EXPECT_TRUE(pairs.finish());

  auto tiny = make<float>(1e-20, 0);
  EXPECT_TRUE(refuses([&] { update(tiny, crystal(2, 1e-20)); }, "in float, lengths must be"));
}

}  // namespace
}  // namespace plesio::test
