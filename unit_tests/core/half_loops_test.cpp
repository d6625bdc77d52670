// Loops over a half `VerletList`, and loops that follow each other without a move.

#include <map>

#include "harness/errors.hpp"
#include "harness/loop_cases.hpp"

namespace plesio::test {
namespace {

class HalfLoops : public EachKernels {
 protected:
  [[nodiscard]] static PairOptions half(bool newton = false) {
    PairOptions options{false, GetParam()};
    options.half = true;
    options.newton = newton;
    return options;
  }
  [[nodiscard]] static bool halves() { return GetParam() == Kernels::native && !on_gpu(); }
};
PLESIO_ON_EACH_KERNELS(HalfLoops);

/// It jumps at the cutoff, so each wrong pair shows.
struct Repel {
  template <class Real>
  KOKKOS_FUNCTION Real operator()(Pair<Real> const& pair) const {
    return 1 + pair.squared_distance + pair.vector[0] * pair.vector[1];
  }
  template <class Real>
  KOKKOS_FUNCTION void operator()(Pair<Real> const& pair, Triple<Real>& on_i,
                                  Triple<Real>& on_j) const {
    on_i -= (*this)(pair)*pair.vector;
    on_j += (*this)(pair)*pair.vector;
  }
  static constexpr bool writes_only_sums = true;
};

/// By a list with all pairs in both rows.
template <class Scalar>
std::vector<Vector> repelled(support::System const& system, Rules const& rules) {
  VerletList<Space, Scalar> full(Space(), rules, 0, {false, Kernels::portable});
  full.update(support::upload(Space(), system), system.box);
  auto const found = visited<Space>(full);
  expect_same(found, {system, rules, {}, sizeof(Scalar) == 4 ? 2e-5 : 0});
  std::vector<Vector> sums(system.size());
  for (Pair<> const& pair : found) sums[pair.i] -= Repel{}(pair)*pair.vector;
  return sums;
}

/// Calls `check(store)` after each form of the loop. The second in lanes recalls the first's pairs.
template <class Scalar, class Check>
void for_forms(VerletList<Space, Scalar> const& pairs, int size, Check const& check) {
  auto const run = [&](auto const& interact) {
    Stores<Triple<Scalar>> const store(size);
    sum_interactions<Triple<Scalar>>(pairs, interact, store);
    check(store);
  };
  run(in_lanes(Repel{}));
  run(in_lanes(Repel{}));
  run(Repel{});
  run(central_force(Repel{}));
}

template <class Scalar>
void expect_each_case(PairOptions const& options) {
  for (LoopCase given : loop_cases()) {
    SCOPED_TRACE(given.name);
    // The pushes of a whole lattice would cancel.
    given.system.positions[0][0] += 0.25;
    auto const expected = repelled<Scalar>(given.system, given.rules);
    for_instruction_sets(options.kernels, [&](bool /*has_lanes*/) {
      VerletList<Space, Scalar> pairs(Space(), given.rules, 0.3, options);
      pairs.update(support::upload(Space(), given.system), given.system.box);
      for_forms(pairs, given.system.size(),
                [&](auto const& store) { expect_sums(store, expected, rows_of(given.system)); });
    });
  }
}

TEST_P(HalfLoops, GiveTheSumsOfAllPairsInDouble) { expect_each_case<double>(half()); }
TEST_P(HalfLoops, GiveTheSumsOfAllPairsInMixedPrecision) { expect_each_case<float>(half()); }

TEST_P(HalfLoops, HaveHalfTheEntriesOnACpuAndFollowMoves) {
  support::System system = gas(Box::periodic(9, 9, 9), 700);
  VerletList full(Space(), 2, 0.3, {false, GetParam()});
  VerletList pairs(Space(), 2, 0.3, half());
  full.update(support::upload(Space(), system), system.box);
  for (int step = 0; step < 3; ++step) {
    EXPECT_EQ(pairs.update(support::upload(Space(), system), system.box), step == 0);
    EXPECT_EQ(pairs.entries() * (halves() ? 2 : 1), full.entries());
    auto const expected = repelled<double>(system, 2);
    for_forms(pairs, system.size(),
              [&](auto const& store) { expect_sums(store, expected, rows_of(system)); });
    for (int i = 0; i < system.size(); ++i) system.positions[i][i % 3] += 0.06;
  }
}

TEST_P(HalfLoops, WithNewtonGiveGhostsWhatTheirOwnersLack) {
  support::System whole = molecules(triclinic(), 300);
  Rules radii(0.2);
  radii.add_radii = true;
  for (Rules const& rules : {Rules(2), radii}) {
    auto const expected = repelled<double>(whole, rules);
    std::map<std::int64_t, Vector> totals;
    double of_ghosts = 0;
    for (int rank = 0; rank < 2; ++rank) {
      support::System const part = sub_domain(whole, rank, 2, 2.4);
      VerletList pairs(Space(), rules, 0.3, half(true));
      pairs.update(support::upload(Space(), part), part.box);
      for_forms(pairs, part.size(), [&](auto const& store) {
        auto const sums = on_host(store.sums);
        auto const counts = on_host(store.counts);
        for (int i = 0; i < part.size(); ++i) {
          ASSERT_EQ(counts(i), 1);
          totals[part.ids[i]] += sums(i) / 4;
          if (i >= part.owned()) of_ghosts += norm(sums(i));
        }
      });
    }
    EXPECT_EQ(of_ghosts > 0, halves());
    for (int i = 0; i < whole.size(); ++i)
      ASSERT_LT(norm(totals[whole.ids[i]] - expected[i]), 1e-10) << "particle " << i;
  }
}

struct OneSided {
  KOKKOS_FUNCTION void operator()(Pair<> const& pair, Vector& on_i, Vector& /*on_j*/) const {
    on_i += pair.vector;
  }
  KOKKOS_FUNCTION void operator()(Pair<> const& /*pair*/) const {}
};

TEST_P(HalfLoops, RefuseWhatNeedsBothRows) {
  support::System system = molecules(Box::periodic(7, 7, 7), 300);
  auto const updated = [&](PairOptions const& options) {
    VerletList pairs(Space(), 2, 0.3, options);
    pairs.update(support::upload(Space(), system), system.box);
    return pairs;
  };
  auto const pairs = updated(half());
  EXPECT_TRUE(refuses([&] { for_each_pair(pairs, OneSided{}); }, "and not sum_per_particle"));
  EXPECT_EQ(static_cast<bool>(refuses(
                [&] { sum_interactions<Vector>(pairs, OneSided{}, Stores<Vector>(system.size())); },
                "the same from both sides")),
            halves());
  PairOptions nearest = half();
  nearest.nearest = 4;
  EXPECT_TRUE(refuses([&] { return updated(nearest); }, "cannot be half"));
  system.active = every(3, system.size());
  EXPECT_TRUE(refuses([&] { return updated(half(true)); }, "active particles"));
  system = sub_domain(molecules(triclinic(), 100), 0, 2, 2.4);
  system.ids.clear();
  system.bonds.clear();
  EXPECT_TRUE(refuses([&] { return updated(half(true)); }, "ids"));
}

}  // namespace
}  // namespace plesio::test
