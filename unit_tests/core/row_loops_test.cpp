// Loops over rows.

#include "harness/errors.hpp"
#include "harness/loop_cases.hpp"

namespace plesio::test {
namespace {

class RowLoops : public EachKernels {};
PLESIO_ON_EACH_KERNELS(RowLoops);

template <class Real>
struct Spoke {
  Triple<Real> vector;
  Real weight;
  Real along;
  Triple<Real> center;
};

/// It walks the row three times. Each neighbor gets something of the whole row.
template <class Scalar>
struct Spread {
  Scalar const* roots;

  template <class Real>
  KOKKOS_FUNCTION Spoke<Real> operator()(Pair<Real> const& pair, Grain<Real> const& a,
                                         Grain<Real> const& b) const {
    Real const names = math::lookup(roots, pair.i) + 2 * math::lookup(roots, pair.j) +
                       math::lookup(roots, pair.special);
    return {pair.vector, (a.size + b.weight + names) / (1 + pair.squared_distance), 0, {}};
  }

  template <class Real>
  KOKKOS_FUNCTION void operator()(Row<Spoke<Real>, Triple<Real>> const& row,
                                  Triple<Real>& on_i) const {
    Triple<Real> center{};
    for (int k = 0; k < row.size(); ++k) center += row[k].weight * row[k].vector;
    for (int k = 0; k < row.size(); ++k) row[k].along = dot(center, row[k].vector);
    for (int k = 0; k < row.size(); ++k) {
      row.on(k) += row[k].weight * center;
      row.on(k)[0] += row[k].along;
      on_i += row[k].along * row[k].vector;
    }
  }
};

/// The same in two passes. The second gets the center from the bond after its own.
struct FindCenter {
  template <class Real>
  KOKKOS_FUNCTION void operator()(Bonds<Spoke<Real>> const& row, int k, Triple<Real>& on_i,
                                  Triple<Real>& on_k) const {
    for (int n = 0; n < row.size(); ++n) row[k].center += row[n].weight * row[n].vector;
    Real const along = dot(row[k].center, row[k].vector);
    on_k[0] += along;
    on_i += along * row[k].vector;
  }
};
struct GiveCenter {
  template <class Real>
  KOKKOS_FUNCTION void operator()(Bonds<Spoke<Real>> const& row, int k, Triple<Real>& /*on_i*/,
                                  Triple<Real>& on_k) const {
    on_k += row[k].weight * row[(k + 1) % row.size()].center;
  }
};

std::vector<Vector> spread(std::vector<Pair<>> const& found, int size) {
  Roots<double> const roots(size);
  auto const weight = [&](Pair<> const& pair) {
    return Spread<double>{roots.host.data()}(pair, grain_of<double>(pair.i),
                                             grain_of<double>(pair.j))
        .weight;
  };
  std::vector<Vector> centers(size);
  for (Pair<> const& pair : found) centers[pair.i] += weight(pair) * pair.vector;
  std::vector<Vector> sums(size);
  for (Pair<> const& pair : found) {
    double const along = dot(centers[pair.i], pair.vector);
    sums[pair.j] += weight(pair) * centers[pair.i] + Vector{along, 0, 0};
    sums[pair.i] += along * pair.vector;
  }
  return sums;
}

template <class Scalar, class Pairs>
Events expect_spread(Pairs const& pairs, int size, std::vector<Pair<>> const& found) {
  using Sum = Triple<Scalar>;
  Roots<Scalar> const roots(size);
  Spread<Scalar> const function{roots.view.data()};
  Stores<Sum> const plain(size);
  Stores<Sum> const wide(size);
  sum_rows<Sum>(with_data(pairs, LoadGrain<Scalar>{}), function, function, plain);
  Stores<Sum> const bonds(size);
  Events events = watch([&] {
    sum_rows<Sum>(with_data(pairs, LoadGrain<Scalar>{}), function,
                  in_lanes(by_bond(FindCenter{}, GiveCenter{})), bonds);
    sum_rows<Sum>(with_data(pairs, LoadGrain<Scalar>{}), function, in_lanes(function), wide);
  });
  for (auto const* store : {&plain, &wide, &bonds})
    expect_sums(*store, spread(found, size), std::vector<int>(size, 1));
  return events;
}

template <class Scalar>
void expect_verlet_lists_spread(Kernels kernels) {
  for_instruction_sets(kernels, [&](bool has_lanes) {
    for_verlet_lists<Scalar>(
        kernels, [&](auto const& pairs, LoopCase const& given, auto const& found) {
          Events const events = expect_spread<Scalar>(pairs, given.system.size(), found);
          EXPECT_EQ(has_run(events, "rows::lanes"), has_lanes);
          EXPECT_EQ(has_run(events, "rows::by_bond"), on_gpu() && given.is_compact);
          EXPECT_EQ(has_run(events, "rows::collect"), on_gpu() || kernels == Kernels::portable);
        });
  });
}

TEST_P(RowLoops, GiveToNeighborsAndGhostsInDouble) {
  expect_verlet_lists_spread<double>(GetParam());
}
TEST_P(RowLoops, GiveToNeighborsAndGhostsInMixedPrecision) {
  expect_verlet_lists_spread<float>(GetParam());
}

TEST_P(RowLoops, TakeAnyFullList) {
  support::System const system = molecules(triclinic(), 400);
  auto const particles = support::upload(Space(), system);
  for (int variant = 0; variant < 3; ++variant) {
    Options own = options(variant == 1 ? Layout::padded : Layout::csr);
    own.nearest = variant == 2 ? 5 : 0;
    auto const list = build(Space(), particles, system.box, 2.7, own);
    ListPairs const pairs(Space(), list, particles, system.box, 2.4);
    expect_spread<double>(pairs, system.size(), visited<Space>(pairs));
  }
}

/// Each neighbor gets the size of the row.
struct TellSize {
  KOKKOS_FUNCTION void operator()(Row<Pair<>, double> const& row, double& /*on_i*/) const {
    for (int k = 0; k < row.size(); ++k) row.on(k) += row.size() / row[k].squared_distance;
  }
};

TEST_P(RowLoops, RepeatBitForBitAndAllocateNothingOnceWarm) {
  support::System const system = gas(Box::periodic(14, 14, 14), 2500);
  std::vector<double> first;
  for (int run = 0; run < 4; ++run) {
    VerletList pairs(Space(), 2, 0.3, {false, GetParam()});
    pairs.update(support::upload(Space(), system), system.box);
    Stores<double> const store(system.size());
    sum_rows<double>(pairs, TellSize{}, store);
    EXPECT_EQ(watch([&] { sum_rows<double>(pairs, TellSize{}, store); }).allocations,
              std::vector<std::string>());
    auto const sums = on_host(store.sums);
    if (run == 0) first.assign(sums.data(), sums.data() + sums.size());
    EXPECT_TRUE(std::equal(first.begin(), first.end(), sums.data())) << "run " << run;
  }
  EXPECT_GT(first[0], 10);
}

TEST_P(RowLoops, RefuseAHalfList) {
  support::System const system = gas(triclinic(), 100);
  auto const particles = support::upload(Space(), system);
  Options half = options();
  half.half = true;
  auto const list = build(Space(), particles, system.box, 2, half);
  ListPairs const pairs(Space(), list, particles, system.box, 2);
  EXPECT_TRUE(
      refuses([&] { sum_rows<double>(pairs, TellSize{}, Stores<double>(100)); }, "sum_rows"));
}

}  // namespace
}  // namespace plesio::test
