// Loops over pairs with data, in lanes, and with the third law on several threads.

#include "harness/errors.hpp"
#include "harness/graphs.hpp"
#include "harness/loop_cases.hpp"

namespace plesio::test {
namespace {

class LoopData : public EachKernels {};
PLESIO_ON_EACH_KERNELS(LoopData);

/// It uses every member of a pair and of the data, and every function of math.hpp.
template <class Scalar>
struct Mingle {
  Scalar const* roots;
  bool is_one_sided = false;

  template <class Real>
  KOKKOS_FUNCTION Triple<Real> side(Pair<Real> const& pair, Triple<Real> const& d,
                                    Grain<Real> const& own, Grain<Real> const& other,
                                    Int<Real> const& j) const {
    Real const r = math::sqrt(pair.squared_distance);
    Real part = 3 * r;
    Int<Real> const whole = math::split(part);
    // The line through two entries has no jump that rounding could cross.
    Real const line =
        (1 - part) * math::lookup(roots, whole) + part * math::lookup(roots, whole + 1);
    Real const curves = math::exp(-r) + math::erfc(r / 2) + math::sin(r) * math::cos(2 * r) +
                        math::log(1 + r) + math::rsqrt(1 + r);
    Real const kinked = math::select(r > 1 && !(pair.squared_distance >= 4), (r - 1) * (2 - r), 0) +
                        math::min(r, 1.5) + math::max(r, 1);
    Real const scale = math::lookup(roots, own.kind * 3 + other.kind) * other.weight + own.size;
    return scale * d + Triple<Real>{line * math::lookup(roots, pair.special), curves,
                                    kinked * math::lookup(roots, j)};
  }

  template <class Real>
  KOKKOS_FUNCTION void operator()(Pair<Real> const& pair, Grain<Real> const& a,
                                  Grain<Real> const& b, Triple<Real>& on_i) const {
    on_i += side(pair, pair.vector, a, b, pair.j);
  }

  template <class Real>
  KOKKOS_FUNCTION void operator()(Pair<Real> const& pair, Grain<Real> const& a,
                                  Grain<Real> const& b, Triple<Real>& on_i,
                                  Triple<Real>& on_j) const {
    on_i += side(pair, pair.vector, a, b, pair.j);
    if (!is_one_sided) on_j += side(pair, -pair.vector, b, a, pair.i);
  }
};

template <class Scalar>
struct VouchedMingle : Mingle<Scalar> {
  static constexpr bool writes_only_sums = true;
};

std::vector<Vector> mingled(std::vector<Pair<>> const& found, int size) {
  Roots<double> const roots(size + 64);
  Mingle<double> const mingle{roots.host.data()};
  std::vector<Vector> sums(size);
  for (Pair<> const& pair : found)
    mingle(pair, grain_of<double>(pair.i), grain_of<double>(pair.j), sums[pair.i]);
  return sums;
}

/// Runs each form of the loop, and returns what the one in lanes with two sums has launched.
template <class Scalar, class Pairs>
Events expect_mingled(Pairs const& pairs, support::System const& system,
                      std::vector<Pair<>> const& found) {
  using Sum = Triple<Scalar>;
  auto const expected = mingled(found, system.size());
  Roots<Scalar> const roots(system.size() + 64);
  Mingle<Scalar> const mingle{roots.view.data()};
  auto const carrying = with_data(pairs, LoadGrain<Scalar>{});
  auto const check = [&](char const* form, auto const& run) {
    SCOPED_TRACE(form);
    Stores<Sum> const store(system.size());
    Events events = watch([&] { run(store); });
    expect_sums(store, expected, rows_of(system));
    return events;
  };
  check("plain", [&](auto const& store) {
    sum_interactions<Sum>(carrying, VouchedMingle<Scalar>{mingle}, store);
  });
  check("one sum",
        [&](auto const& store) { sum_per_particle<Sum>(carrying, in_lanes(mingle), store); });
  check("one-sided", [&](auto const& store) {
    sum_interactions<Sum>(carrying, in_lanes(Mingle<Scalar>{mingle.roots, true}), store);
  });
  return check("two sums", [&](auto const& store) {
    sum_interactions<Sum>(carrying, in_lanes(mingle), store);
  });
}

template <class Scalar>
void expect_verlet_lists_mingled(Kernels kernels) {
  for_instruction_sets(kernels, [&](bool has_lanes) {
    for_verlet_lists<Scalar>(
        kernels, [&](auto const& pairs, LoopCase const& given, auto const& found) {
          Events const events = expect_mingled<Scalar>(pairs, given.system, found);
          EXPECT_EQ(has_run(events, "pairs::third_law_in_lanes"), has_lanes && given.is_compact);
          EXPECT_FALSE(has_run(events, "pairs::lanes"));
          EXPECT_EQ(has_run(events, "pairs::staged"), on_gpu() && given.is_compact);
        });
  });
}

TEST_P(LoopData, ReachTheFunctionInDouble) { expect_verlet_lists_mingled<double>(GetParam()); }
TEST_P(LoopData, ReachTheFunctionInMixedPrecision) {
  expect_verlet_lists_mingled<float>(GetParam());
}

TEST_P(LoopData, ReachTheFunctionFromAListOrFromCells) {
  support::System const system = molecules(triclinic(), 400);
  auto const particles = support::upload(Space(), system);
  auto const list = build(Space(), particles, system.box, 2.7, options());
  ListPairs const listed(Space(), list, particles, system.box, 2.4);
  auto const found = visited<Space>(listed);
  expect_same(found, {system, 2.4});
  expect_mingled<double>(listed, system, found);
  expect_mingled<double>(CellPairs(Space(), particles, system.box, 2.4, {false, GetParam()}),
                         system, found);
}

/// Data of an odd size, and a sum of another type.
struct Label {
  char letters[3];
};

struct CompareLabels {
  Kokkos::View<Label*> labels;
  Kokkos::View<int*> matches;

  KOKKOS_FUNCTION void operator()(Pair<> const& /*pair*/, Label const& a, Label const& b,
                                  int& sum) const {
    sum += static_cast<int>(a.letters[2] == b.letters[2]);
  }
  /// The loop has taken the labels before.
  KOKKOS_FUNCTION void operator()(int i, int sum) const {
    matches(i) = sum;
    labels(i) = {};
  }
};

TEST_P(LoopData, AreThoseOfTheStartOfTheLoop) {
  support::System const system = gas(triclinic(), 500);
  std::vector<Label> labels;
  labels.reserve(system.size());
  for (int i = 0; i < system.size(); ++i)
    labels.push_back({{'a', 'b', static_cast<char>(1 + i % 3)}});
  VerletList pairs(Space(), 2, 0.3, {false, GetParam()});
  pairs.update(support::upload(Space(), system), system.box);
  std::vector<int> expected(system.size());
  for (Pair<> const& pair : visited<Space>(pairs))
    expected[pair.i] += static_cast<int>(pair.i % 3 == pair.j % 3);
  CompareLabels const compare{support::copy_to(Space(), "labels", labels),
                              Kokkos::View<int*>("matches", system.size())};
  sum_per_particle<int>(with_data(pairs, compare.labels), compare, compare);
  EXPECT_TRUE(std::equal(expected.begin(), expected.end(), on_host(compare.matches).data()));
}

TEST_P(LoopData, GiveSumsThatRepeatBitForBit) {
  // So sparse a system has a hash table, in which the pencils could come in any order.
  support::System sparse(io::Snapshot{{}, Box::periodic(900, 900, 900), {}});
  for (int n = 0; n < 150; ++n)
    add_clump(sparse, {5.0 * n, 37.0 * (n % 23), 41.0 * (n % 19)}, 3, 12);
  for (support::System const& system :
       {support::System(gas(Box::periodic(16, 16, 16), 1500)), sparse}) {
    Roots<double> const roots(system.size());
    std::vector<Vector> first;
    for (int run = 0; run < 4; ++run) {
      VerletList pairs(Space(), 2, 0.3, {false, GetParam()});
      pairs.update(support::upload(Space(), system), system.box);
      Stores<Vector> const store(system.size());
      sum_interactions<Vector>(with_data(pairs, LoadGrain<double>{}),
                               in_lanes(Mingle<double>{roots.view.data()}), store);
      auto const sums = on_host(store.sums);
      if (run == 0) first.assign(sums.data(), sums.data() + sums.size());
      EXPECT_TRUE(std::equal(first.begin(), first.end(), sums.data())) << "run " << run;
    }
  }
}

TEST_P(LoopData, AreRefusedForQueriesAndForGhostsWithoutOwners) {
  support::System system = gas(triclinic(), 100);
  Mingle<double> const mingle{nullptr};
  Stores<Vector> const store(system.size());
  auto const particles = support::upload(Space(), system);
  Builder builder(Space(), options());
  NeighborList list;
  builder.query(list, particles, particles, system.box, 2);
  ListPairs const queries(Space(), list, particles, particles, system.box, 2);
  EXPECT_TRUE(refuses(
      [&] {
        sum_per_particle<Vector>(with_data(queries, LoadGrain<double>{}), in_lanes(mingle), store);
      },
      "with data needs rows of particles"));
  system.ghosts = 10;
  VerletList pairs(Space(), 2, 0.3, {false, GetParam()});
  pairs.update(support::upload(Space(), system), system.box);
  EXPECT_TRUE(refuses(
      [&] {
        sum_per_particle<Vector>(with_owners_data(pairs, LoadGrain<double>{}), in_lanes(mingle),
                                 store);
      },
      "only in an mpi::VerletList"));
}

#ifdef KOKKOS_ENABLE_CUDA
TEST_P(LoopData, FollowTheRebuildsInAGraph) {
  if (GetParam() != Kernels::native) GTEST_SKIP() << "a graph needs the native kernels";
  support::System system = molecules(triclinic(), 400);
  Rules rules(2.4);
  rules.types = 4;
  rules.type_cutoffs = {{3, 0, 1.9}};
  auto const x = io::positions_view(Space(), system);
  Particles moving(x);
  moving.types = support::copy_to(Space(), "types", system.types);
  VerletList pairs(Space(), rules, 0.3, {false, GetParam(), 1});
  pairs.update(moving, system.box);
  Roots<double> const roots(system.size() + 64);
  Stores<Vector> const store(system.size());
  auto const loop = [&] {
    sum_interactions<Vector>(with_data(pairs, LoadGrain<double>{}),
                             in_lanes(Mingle<double>{roots.view.data()}), store);
  };
  cudaGraphExecDestroy(
      capture(Space().cuda_stream(), [&] { EXPECT_TRUE(refuses(loop, "run it once before")); }));
  loop();
  Kokkos::deep_copy(store.counts, 0);
  cudaGraphExec_t graph = capture(Space().cuda_stream(), [&] {
    pairs.update(moving, system.box);
    loop();
  });
  system.positions = gas(system.box, system.size(), 5).positions;
  Kokkos::deep_copy(x, io::positions_view(Space(), system));
  ASSERT_EQ(cudaGraphLaunch(graph, Space().cuda_stream()), cudaSuccess);
  ASSERT_TRUE(pairs.finish());
  auto const found = visited<Space>(pairs);
  expect_same(found, {system, rules});
  expect_sums(store, mingled(found, system.size()), rows_of(system));
  cudaGraphExecDestroy(graph);
}
#endif

}  // namespace
}  // namespace plesio::test
