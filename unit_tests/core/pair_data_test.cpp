#include <Kokkos_Core.hpp>

#include "harness/errors.hpp"
#include "harness/pair_history.hpp"
#include "harness/systems.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

class PairValues : public EachKernels {};
PLESIO_ON_EACH_KERNELS(PairValues);

TEST_P(PairValues, EqualAMapThroughSortsInsertionsAndDeletions) {
  for (bool const half : {true, false}) {
    Options chosen = options(half ? Layout::csr : Layout::padded);
    chosen.half = half;
    chosen.shifts = true;
    Builder builder(Space(), chosen);
    NeighborList<> list;
    SpatialSort sorter{Space()};
    WanderingGas gas;
    GasArrays arrays;
    int old = 0;
    for (int step = 0, count = 0, first_new = 0; step < 1000 && !HasFailure(); ++step) {
      count = arrays.follow(gas, count, first_new);
      first_new = gas.positions.rbegin()->first + 1;
      sorter.sort(arrays.x, WanderingGas::box(), 0.5, arrays.ids, arrays.history.field());
      Particles particles(arrays.x);
      particles.ids = arrays.ids;
      builder.build(list, particles, WanderingGas::box(), WanderingGas::cutoff);
      arrays.history.restore(list, particles, WanderingGas::box());
      old += gas.check_and_age(list, arrays.x, arrays.names(count), arrays.history);
      arrays.history.save(list, particles, WanderingGas::box());
      gas.step();
    }
    EXPECT_GT(old, 30000);
  }
}

/// A chain of three in each of two periodic systems.
class TwoChains : public EachKernels {
 protected:
  TwoChains() {
    particles.ids = ids;
    chosen.half = true;
  }

  [[nodiscard]] NeighborList<> list(double cutoff = 1) const {
    return build(Space(), particles, batch, cutoff, chosen);
  }

  // NOLINTBEGIN(misc-non-private-member-variables-in-classes)
  Kokkos::View<double* [3]> x = io::positions_view(
      Space(), {{{0, 0, 0}, {1, 0, 0}, {8, 0, 0}, {0, 0, 0}, {0, 1, 0}, {0, 2, 0}}, {}, {}});
  Kokkos::View<int*> ids = support::copy_to(Space(), "ids", std::vector{1, 2, 3, 4, 5, 6});
  Particles<> particles{x};
  Batch<> batch{Space(), {3, 3}, {Box::periodic(9, 9, 9), Box::periodic(7, 7, 7)}};
  Options chosen = options();
  // NOLINTEND(misc-non-private-member-variables-in-classes)
};
PLESIO_ON_EACH_KERNELS(TwoChains);

TEST_P(TwoChains, KeepSymmetricValuesWithoutShiftsWhenTheListBecomesFull) {
  PairData<Vector> data(Space(), 2);
  data.save({}, particles, batch);
  data.restore(list(), particles, batch);
  Kokkos::deep_copy(data.values(), Vector{1, 2, 3});
  data.save(list(), particles, batch);
  Kokkos::deep_copy(Kokkos::subview(x, 2, 0), -1);
  chosen.half = false;
  auto const longer = list(2);
  data.restore(longer, particles, batch);
  auto const values = on_host(data.values());
  ASSERT_EQ(longer.pairs(), 12);
  EXPECT_EQ(std::count(values.data(), values.data() + 12, Vector{1, 2, 3}), 8);
  EXPECT_EQ(std::count(values.data(), values.data() + 12, Vector{}), 4);
}

TEST_P(TwoChains, LoseNoValueInSilence) {
  EXPECT_TRUE(refuses([] { return PairData<int>(Space(), 0); }, "must be positive"));
  PairData<int> data(Space(), 1);
  EXPECT_TRUE(refuses([&] { data.restore(list(), Particles(x), batch); }, "needs Particles::ids"));
  EXPECT_TRUE(refuses([&] { data.save(list(), particles, batch); }, "save before a build"));
  data.restore(list(), particles, batch);
  Kokkos::deep_copy(data.values(), 7);
  EXPECT_TRUE(refuses([&] { data.save(list(), particles, batch); }, "a row has 2 values to keep"));
  Kokkos::deep_copy(Kokkos::subview(data.values(), 0), 0);
  data.save(list(), particles, batch);

  Kokkos::deep_copy(Kokkos::subview(ids, 4), 9);
  EXPECT_TRUE(refuses([&] { data.save(list(), particles, batch); }, "save before a build"));
  EXPECT_TRUE(refuses([&] { data.restore(list(), particles, batch); }, "row 4 of PairData::field"));
  EXPECT_EQ(on_host(data.values())(3), 7);
}

}  // namespace
}  // namespace plesio::test
