// Who may write what in a loop. This file is optimized, so that the compiler proves what it can.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "harness/each_kernels.hpp"
#include "harness/md_systems.hpp"
#include "harness/watch.hpp"
#include "support/reference.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

using Counts = Kokkos::View<int*>;

struct CountOutside {
  Counts counts;

  KOKKOS_FUNCTION void operator()(Pair<> const& pair, int& /*sum*/) const { ++counts(pair.i); }
  KOKKOS_FUNCTION void operator()(Pair<> const& pair, int& /*on_i*/, int& /*on_j*/) const {
    ++counts(pair.i);
  }
  KOKKOS_FUNCTION void operator()(int i, Neighbor const& /*n*/, int& /*sum*/) const { ++counts(i); }
  KOKKOS_FUNCTION void operator()(int i, Neighbor const& /*n*/) const { ++counts(i); }
  KOKKOS_FUNCTION void operator()(int /*i*/, int /*sum*/) const {}
};

/// It gives the other particle so much, and counts its own in steps of 1 or -1.
struct CountInside {
  Counts counts;
  int for_j;
  int step = 1;

  KOKKOS_FUNCTION void operator()(Pair<> const& /*pair*/, int& on_i, int& on_j) const {
    on_i += step;
    on_j += for_j;
  }
  KOKKOS_FUNCTION void operator()(int i, int sum) const { counts(i) = step * sum; }
};

/// It reads a view and calls the math library, and rounds otherwise from either side.
struct Coulomb {
  Kokkos::View<double*> charges;
  Kokkos::View<Vector*> forces;

  KOKKOS_FUNCTION void operator()(Pair<> const& pair, Vector& on_i, Vector& on_j) const {
    double const force = 0.3 * charges(pair.i) / std::sqrt(pair.squared_distance) * charges(pair.j);
    on_i -= force * pair.vector;
    on_j += force * pair.vector;
  }
  KOKKOS_FUNCTION void operator()(int i, Vector const& force) const { forces(i) = force; }
};

class SideEffects : public EachKernels {
 protected:
  /// Calls `check(pairs)` for each source.
  template <class Check>
  void for_sources(Rules const& rules, Check const& check) const {
    auto const particles = support::upload(Space(), system);
    VerletList pairs(Space(), rules, 0.1, {false, GetParam()});
    pairs.update(particles, system.box);
    check(pairs);
    check(ListPairs(Space(), build(Space(), particles, system.box, rules, options()), particles,
                    system.box, rules));
  }

  /// `loop(counts)` must count the entries of each row.
  template <class Loop>
  void expect_counts(Rules const& rules, Loop const& loop) const {
    Counts const counts("counts", system.size());
    loop(counts);
    std::vector<int> expected;
    for (auto const& row : support::reference_rows(system, rules, {}))
      expected.push_back(static_cast<int>(row.size()));
    auto const found = on_host(counts);
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), found.data()));
  }

  // So few rows would be shared among the lanes of a GPU.
  support::System system = molecules(Box::periodic(13, 13, 13), 2000);
};
PLESIO_ON_EACH_KERNELS(SideEffects);

TEST_P(SideEffects, ReachTheDataOfTheRowsOwnParticle) {
  for_sources(3, [&](auto const& pairs) {
    expect_counts(3, [&](Counts const& counts) {
      sum_per_particle<int>(pairs, CountOutside{counts}, CountOutside{});
    });
    expect_counts(3, [&](Counts const& counts) {
      sum_interactions<int>(pairs, CountOutside{counts}, CountOutside{});
    });
  });
  auto const list = build(Space(), io::positions_view(Space(), system), system.box, 3, options());
  expect_counts(3,
                [&](Counts const& counts) { for_each_pair(Space(), list, CountOutside{counts}); });
  expect_counts(3, [&](Counts const& counts) {
    sum_per_particle<int>(Space(), list, CountOutside{counts}, CountOutside{});
  });
}

TEST_P(SideEffects, OfAOneSidedFunctionAreThoseOfEachRow) {
  for_sources(3, [&](auto const& pairs) {
    for (int const for_j : {0, 1, 2}) {
      expect_counts(3, [&](Counts const& counts) {
        sum_interactions<int>(pairs, CountInside{counts, for_j}, CountInside{counts, 0});
      });
    }
  });
}

// Read as floats, small negative integers are all NaN.
TEST_P(SideEffects, OfAOneSidedFunctionWithNegativeSumsAreThoseOfEachRow) {
  for_sources(3, [&](auto const& pairs) {
    for (int const for_j : {-1, -2}) {
      expect_counts(3, [&](Counts const& counts) {
        CountInside const count{counts, for_j, -1};
        sum_interactions<int>(pairs, count, count);
      });
    }
  });
}

TEST_P(SideEffects, OfOneSidedBondsAreThoseOfEachRow) {
  Rules rules(3);
  rules.special[0] = Special::drop;
  auto particles = support::upload(Space(), system);
  auto const special = find_special_bonds(Space(), system.ids, system.bonds);
  Kokkos::deep_copy(Kokkos::subview(special.counts, Kokkos::pair(0, 1000), Kokkos::ALL), 0);
  particles.special_counts = special.counts;
  particles.special_partners = special.partners;
  auto const expected = host_copy(Space(), build(Space(), particles, system.box, rules));
  VerletList pairs(Space(), rules, 0.1, {false, GetParam()});
  pairs.update(particles, system.box);
  CountInside const count{Counts("counts", system.size()), 1};
  sum_interactions<int>(pairs, count, count);
  auto const found = on_host(count.counts);
  EXPECT_TRUE(std::equal(found.data(), found.data() + found.size(), expected.counts().data()));
}

TEST_P(SideEffects, AreRuledOutForAFunctionThatOnlyReads) {
  Coulomb const coulomb{support::copy_to(Space(), "charges", system.radii),
                        Kokkos::View<Vector*>("forces", system.size())};
#if defined(__clang__) && !defined(__clang_analyzer__)
  GTEST_SKIP() << "this compiler takes the math library to write anywhere";
#endif
  EXPECT_TRUE((detail::writes_only_sums<Space, Pair<>, Vector, Vector>(coulomb)));
  EXPECT_FALSE((detail::writes_only_sums<Space, Pair<>, int, int>(CountOutside{})));
  bool const halves = GetParam() == Kernels::native && !on_gpu();
  for_sources(3, [&](auto const& pairs) {
    auto const kernels = watch([&] { sum_interactions<Vector>(pairs, coulomb, coulomb); }).kernels;
    EXPECT_EQ(std::count(kernels.begin(), kernels.end(), "plesio::pairs::third_law"),
              halves ? 1 : 0);
    auto const forces = on_host(coulomb.forces);
    Vector net{};
    for (std::size_t i = 0; i < forces.size(); ++i) net += forces(i);
    EXPECT_LT(norm(net), 1e-9);
    EXPECT_GT(norm(forces(0)), 1e-3);
  });
}

TEST_P(SideEffects, LeaveATeamToTheRowOfAGiant) {
  system = gas(Box::periodic(42, 42, 42), 70000);
  system.radii.assign(70000, 0.5);
  system.radii[3] = system.radii[69999] = 9;
  Rules rules;
  rules.add_radii = true;
  auto const expected =
      host_copy(Space(), build(Space(), support::upload(Space(), system), system.box, rules));
  ASSERT_GT(expected.max_count(), 3000);
  for_sources(rules, [&](auto const& pairs) {
    CountInside const count{Counts("counts", system.size()), 1};
    auto const kernels = watch([&] { sum_interactions<int>(pairs, count, count); }).kernels;
    // Of the GPUs, only CUDA proves that a function writes nothing but its sums.
    EXPECT_EQ(kernels.back() == "plesio::pairs::by_team", on_gpu() && has_native_kernels());
    auto const found = on_host(count.counts);
    EXPECT_TRUE(std::equal(found.data(), found.data() + found.size(), expected.counts().data()));
  });
}

struct CountAny {
  KOKKOS_FUNCTION void operator()(Pair<> const& /*pair*/, int& sum) const { ++sum; }
  KOKKOS_FUNCTION void operator()(int /*i*/, Neighbor const& /*n*/, int& sum) const { ++sum; }
};

std::atomic<int> reductions{0};
std::atomic<int> unlocked_reductions{0};

TEST_P(SideEffects, OfReductionsTakeTurnsAtTheScratchMemory) {
  auto const particles = support::upload(Space(), system);
  auto const list = build(Space(), particles, system.box, 2, options());
  namespace tools = Kokkos::Tools::Experimental;
  auto const previous = tools::get_callbacks();
  reductions = unlocked_reductions = 0;
  tools::set_begin_parallel_reduce_callback([](char const*, std::uint32_t, std::uint64_t*) {
    ++reductions;
    std::thread([] {
      unlocked_reductions += static_cast<int>(
          std::unique_lock(detail::spaces::scratch_mutex(), std::try_to_lock).owns_lock());
    }).join();
  });
  int entries = 0;
  reduce_pairs(Space(), list, CountAny{}, entries);
  EXPECT_EQ(sum_pairs<int>(ListPairs(Space(), list, particles, system.box, 2), CountAny{}),
            entries);
  PairData<double>(Space(), 8).restore(list, particles, system.box);
  tools::set_callbacks(previous);
  EXPECT_EQ(reductions, 3);
  EXPECT_EQ(unlocked_reductions, 0);
}

}  // namespace
}  // namespace plesio::test
