// Central forces, which a CPU takes by strips and a GPU without a branch.

#include <atomic>
#include <limits>

#include "harness/loop_cases.hpp"

namespace plesio::test {
namespace {

class CentralForce : public EachKernels {};
PLESIO_ON_EACH_KERNELS(CentralForce);

/// It jumps at the cutoff, so each wrong pair shows.
template <class Scalar>
struct Push {
  Scalar const* roots;
  Scalar strengths[8]{1, 2, 3, 5, 7, 11, 13, 17};

  template <class Real>
  KOKKOS_FUNCTION Real operator()(Pair<Real> const& pair) const {
    return math::rsqrt(1 + pair.squared_distance) * math::pick(strengths, pair.special) +
           pair.vector[0] * pair.vector[1];
  }
  template <class Real>
  KOKKOS_FUNCTION Real operator()(Pair<Real> const& pair, Grain<Real> const& a,
                                  Grain<Real> const& b) const {
    return (*this)(pair) * (math::pick(strengths, a.kind + b.kind) +
                            math::pick(strengths, a.kind * b.kind + 3)) +
           a.weight * b.weight + math::lookup(roots, pair.i) + math::lookup(roots, pair.j);
  }
};

template <class Scalar>
void expect_pushes(VerletList<Space, Scalar> const& pairs, support::System const& system,
                   std::vector<Pair<>> const& found, bool takes_strips) {
  Roots<double> const exact(system.size());
  Roots<Scalar> const roots(system.size());
  Push<double> const push{exact.host.data()};
  std::vector<Vector> plain(system.size());
  std::vector<Vector> by_data(system.size());
  for (Pair<> const& pair : found) {
    plain[pair.i] -= push(pair) * pair.vector;
    by_data[pair.i] -= push(pair, grain_of<double>(pair.i), grain_of<double>(pair.j)) * pair.vector;
  }
  auto const check = [&](auto const& source, std::vector<Vector> const& expected) {
    Stores<Triple<Scalar>> const store(system.size());
    Events const events = watch([&] {
      sum_interactions<Triple<Scalar>>(source, central_force(Push<Scalar>{roots.view.data()}),
                                       store);
    });
    EXPECT_EQ(has_run(events, "pairs::strips"), takes_strips);
    expect_sums(store, expected, rows_of(system));
  };
  check(with_data(pairs, LoadGrain<Scalar>{}), by_data);
  // The pushes of a lattice cancel.
  if (std::any_of(plain.begin(), plain.end(), [](Vector const& sum) { return norm(sum) > 1e-3; }))
    check(pairs, plain);
}

template <class Scalar>
void expect_each_case(Kernels kernels) {
  for_instruction_sets(kernels, [&](bool has_lanes) {
    for_verlet_lists<Scalar>(
        kernels, [&](auto const& pairs, LoopCase const& given, auto const& found) {
          bool const has_one_cutoff = given.rules.type_cutoffs.empty() && !given.rules.add_radii;
          expect_pushes<Scalar>(pairs, given.system, found, has_lanes && has_one_cutoff);
        });
  });
}

TEST_P(CentralForce, IsThatOfEachPairInDouble) { expect_each_case<double>(GetParam()); }
TEST_P(CentralForce, IsThatOfEachPairInMixedPrecision) { expect_each_case<float>(GetParam()); }

/// Its tiles have several segments, and some of those have a pair at the cutoff.
TEST_P(CentralForce, FollowsADenseSystemThroughMovesAndRebuilds) {
  for_instruction_sets(GetParam(), [&](bool has_lanes) {
    support::System system = gas(Box::periodic(5, 5, 5), 1100);
    system.positions[0] = {1, 1, 1};
    VerletList pairs(Space(), 3.25, 0.3, {false, GetParam()});
    int rebuilds = 0;
    for (double const y : {1.0, 1.0625, 2.0}) {
      system.positions[0][1] = y;
      system.positions[1] = {4.25, y, 1};
      if (y == 1) system.positions[2] = {4.25 + 1e-14, y, 1};
      rebuilds += static_cast<int>(pairs.update(support::upload(Space(), system), system.box));
      expect_pushes<double>(pairs, system, visited<Space>(pairs), has_lanes);
    }
    EXPECT_EQ(rebuilds, 2);
  });
}

/// Its data are indices into a table.
struct LookUp {
  double const* table;

  KOKKOS_FUNCTION int operator()(int /*i*/) const { return 0; }
  template <class Real>
  KOKKOS_FUNCTION Real operator()(Pair<Real> const& /*pair*/, Int<Real> const& a,
                                  Int<Real> const& b) const {
    return math::lookup(table, a + b);
  }
};

struct Litter {
  KOKKOS_FUNCTION Triple<int> operator()(int /*i*/) const { return {1 << 30, 1 << 30, 1 << 30}; }
  KOKKOS_FUNCTION void operator()(Pair<> const& /*pair*/, Triple<int> const& /*a*/,
                                  Triple<int> const& /*b*/) const {}
};

TEST_P(CentralForce, GetsNoDataThatAnEarlierLoopHasLeftBeyondTheLastParticle) {
  support::System const system = gas(Box::periodic(6, 6, 6), 301);
  VerletList pairs(Space(), 2, 0.3, {false, GetParam()});
  pairs.update(support::upload(Space(), system), system.box);
  std::vector<Vector> expected(system.size());
  for (Pair<> const& pair : visited<Space>(pairs)) expected[pair.i] -= pair.vector;
  for_each_pair(with_data(pairs, Litter{}), Litter{});
  Roots<double> const roots(1);
  LookUp const look_up{roots.view.data()};
  Stores<Vector> const store(system.size());
  sum_interactions<Vector>(with_data(pairs, look_up), central_force(look_up), store);
  expect_sums(store, expected, rows_of(system));
}

#ifdef PLESIO_HAS_LANES
struct CountLanes {
  std::atomic<std::size_t>* lanes;

  template <class Real>
  Real operator()(Pair<Real> const& pair) const {
    Real const& squared = pair.squared_distance;
    EXPECT_FALSE(math::any(!(squared > 0 && squared < 4.001)));
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a single lane.
    *lanes += sizeof(Real) / sizeof(double);
    return 1;
  }
};

TEST_P(CentralForce, GetsWholeStripsOnACpuButNoDistanceBeyondTheCutoff) {
  for_instruction_sets(GetParam(), [&](bool has_lanes) {
    support::System const system = gas(Box::periodic(10, 10, 10), 1500);
    VerletList pairs(Space(), 2, 0.3, {false, GetParam()});
    pairs.update(support::upload(Space(), system), system.box);
    std::atomic<std::size_t> lanes{0};
    sum_interactions<Vector>(pairs, central_force(CountLanes{&lanes}),
                             Stores<Vector>(system.size()));
    // A selection would give it each two entries once, and a little padding.
    EXPECT_EQ(lanes > visited<Space>(pairs).size(), has_lanes);
  });
}

/// The lanes of the CPU's own instructions, against those of the standard library.
template <class Scalar>
struct CheckRoots {
  template <class Real>
  Real operator()(Pair<Real> const& pair) const {
    Real const& squared = pair.squared_distance;
    for (Scalar const scale : {Scalar(1e-30), Scalar(1), Scalar(1e30)}) {
      Real const ratio = math::rsqrt(scale * squared) * math::sqrt(scale * squared);
      constexpr Scalar error = 3 * std::numeric_limits<Scalar>::epsilon();
      EXPECT_FALSE(math::any(!(ratio >= 1 - error && ratio <= 1 + error)));
    }
    EXPECT_FALSE(
        math::any(!(math::rsqrt(Real(0)) >= HUGE_VAL && math::rsqrt(Real(HUGE_VAL)) <= 0)));
    return 1;
  }
};

TEST_P(CentralForce, HasInverseRootsToTheLastPlaces) {
  support::System const system = gas(Box::periodic(6, 6, 6), 300);
  auto const check = [&](auto scalar) {
    using Scalar = decltype(scalar);
    VerletList<Space, Scalar> pairs(Space(), 2, 0.3, {false, GetParam()});
    pairs.update(support::upload(Space(), system), system.box);
    sum_interactions<Triple<Scalar>>(pairs, central_force(CheckRoots<Scalar>{}),
                                     Stores<Triple<Scalar>>(system.size()));
  };
  for_instruction_sets(GetParam(), [&](bool /*has_lanes*/) {
    check(0.0);
    check(0.0F);
  });
}
#endif

}  // namespace
}  // namespace plesio::test
