#pragma once

// Systems that take each path of the loops, for the tests of their data, lanes and rows.

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include <plesio/plesio.hpp>

#include "harness/md_systems.hpp"
#include "harness/visited_pairs.hpp"
#include "harness/watch.hpp"
#include "support/upload.hpp"

#ifdef PLESIO_NATIVE_SIMD
#include <hwy/targets.h>
#endif

namespace plesio::test {

struct LoopCase {
  std::string name;
  support::System system;
  Rules rules;
  /// Whether a `VerletList` of it is compact.
  bool is_compact = true;
};

inline std::vector<LoopCase> loop_cases() {
  support::System const liquid = molecules(triclinic(), 400);
  Rules two_kinds(2.4);
  two_kinds.types = 4;
  two_kinds.type_cutoffs = {{3, 0, 1.9}, {3, 1, 1.9}, {3, 2, 1.9}, {3, 3, 2.1}};
  Rules radii(0.2);
  radii.add_radii = true;
  support::System giant = molecules(Box::periodic(24, 24, 24), 1500);
  giant.radii[7] = 9;
  support::System lattice = molecules(Box::periodic(6, 6, 6), 216);
  lattice.positions = crystal(6, 1).positions;
  support::System some = liquid;
  some.active = every(3, some.size());
  support::System droplets = molecules(Box::periodic(6, 6, 6), 300);
  for (int i = 0; i < droplets.size(); ++i) droplets.positions[i][i % 3] += 200 * (i % 2);
  droplets.box = Box::periodic(500, 500, 500);
  // A few particles have rows, which take more blocks than are staged at a time.
  support::System crowd = molecules(Box::periodic(6, 6, 6), 3500);
  crowd.ghosts = crowd.size() - 12;
  Rules flags(2.4);
  flags.special = {Special::flag, Special::drop, Special::flag};
  return {{"one cutoff", liquid, 2.4},
          {"special partners", liquid, flags},
          {"short rows", liquid, 1.4},
          {"short rows by type", liquid, every_rule(1.7)},
          {"every rule", liquid, every_rule(2.6)},
          {"two kinds", liquid, two_kinds},
          {"radii", liquid, radii},
          {"a giant", giant, radii, false},
          {"pairs at the cutoff", lattice, 2},
          {"own images", molecules(Box::periodic(2, 2.2, 1.5), 9), 2.4},
          {"ghosts", sub_domain(molecules(triclinic(), 200), 0, 2, 2.4), 2},
          {"active particles", some, 2.4},
          {"droplets", droplets, 2},
          {"a crowd", crowd, 2.5}};
}

/// Calls `check(pairs, given, found)` with a `VerletList` of each case, and its pairs, which are
/// those of brute force.
template <class Scalar, class Check>
void for_verlet_lists(Kernels kernels, Check const& check) {
  for (LoopCase const& given : loop_cases()) {
    SCOPED_TRACE(given.name);
    VerletList<Space, Scalar> pairs(Space(), given.rules, 0.3, {false, kernels});
    pairs.update(support::upload(Space(), given.system), given.system.box);
    auto const found = visited<Space>(pairs);
    Expected expected{given.system, given.rules, {}, sizeof(Scalar) == 4 ? 2e-5 : 0};
    expected.name = given.name.c_str();
    expect_same(found, expected);
    check(pairs, given, found);
  }
}

/// Calls `check(has_lanes)` for each instruction set that the `kernels` can take on this CPU.
template <class Check>
void for_instruction_sets([[maybe_unused]] Kernels kernels, Check const& check) {
#ifdef PLESIO_NATIVE_SIMD
  if (kernels == Kernels::native && !on_gpu()) {
    for (auto const target : hwy::SupportedAndGeneratedTargets()) {
      SCOPED_TRACE(hwy::TargetName(target));
      hwy::SetSupportedTargetsForTest(target);
      check(target != HWY_SCALAR && (!HWY_ARCH_X86 || target <= HWY_AVX2));
    }
    hwy::SetSupportedTargetsForTest(0);
    return;
  }
#endif
  check(false);
}

inline bool has_run(Events const& events, std::string const& kernel) {
  return std::count(events.kernels.begin(), events.kernels.end(), "plesio::" + kernel) > 0;
}

/// A particle's data.
template <class Real>
struct Grain {
  Real weight;
  Int<Real> kind;
  Real size;
};

template <class Scalar>
PLESIO_FUNCTION Grain<Scalar> grain_of(int i) {
  return {static_cast<Scalar>(1 + i % 7), i % 3, static_cast<Scalar>(0.25 * (i % 5))};
}

template <class Scalar>
struct LoadGrain {
  KOKKOS_FUNCTION Grain<Scalar> operator()(int i) const { return grain_of<Scalar>(i); }
};

/// The square roots of 1, 2, 3 and so on, on the host and in the default memory space.
template <class Scalar>
struct Roots {
  explicit Roots(int size) {
    for (int n = 0; n < size + 9; ++n) host.push_back(std::sqrt(static_cast<Scalar>(n + 1)));
    view = support::copy_to(Space(), "roots", host);
  }

  std::vector<Scalar> host;
  Kokkos::View<Scalar*> view;
};

/// Keeps each particle's sum, and counts how often it was stored.
template <class Sum>
struct Stores {
  Kokkos::View<Sum*> sums;
  Kokkos::View<int*> counts;

  explicit Stores(int size) : sums("sums", size), counts("counts", size) {}

  KOKKOS_FUNCTION void operator()(int i, Sum const& sum) const {
    sums(i) = sum;
    ++counts(i);
  }
};

/// Expects `sums` to be within rounding of those `expected`, for the particles that `are_stored`.
template <class Scalar>
void expect_sums(Stores<Triple<Scalar>> const& store, std::vector<Vector> const& expected,
                 std::vector<int> const& are_stored) {
  auto const sums = on_host(store.sums);
  auto const counts = on_host(store.counts);
  double largest = 0;
  for (Vector const& sum : expected) largest = std::max(largest, norm(sum));
  ASSERT_GT(largest, 0);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    ASSERT_EQ(counts(i), are_stored[i]) << "particle " << i;
    ASSERT_LE(norm(triple_cast<double>(sums(i)) - expected[i]),
              (sizeof(Scalar) == 4 ? 1e-4 : 1e-12) * largest)
        << "particle " << i;
  }
}

inline std::vector<int> rows_of(support::System const& system) {
  std::vector<int> has_row(system.size());
  std::fill_n(has_row.begin(), system.active ? 0 : system.owned(), 1);
  for (int const i : system.active.value_or(std::vector<int>())) has_row[i] = 1;
  return has_row;
}

}  // namespace plesio::test
