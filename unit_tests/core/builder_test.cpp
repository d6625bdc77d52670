// The builder as a Kokkos application meets it.

#include <Kokkos_Core.hpp>
#include <string>
#include <vector>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "harness/each_kernels.hpp"
#include "harness/errors.hpp"
#include "harness/systems.hpp"
#include "spaces/views.hpp"
#include "support/brute_force.hpp"
#include "support/workloads.hpp"

namespace plesio::test {
namespace {

template <class ExecutionSpace, class List>
std::vector<support::Row> rows(ExecutionSpace const& exec, List const& list) {
  return support::rows_of(host_copy(exec, list));
}

class Application : public EachKernels {};
PLESIO_ON_EACH_KERNELS(Application);

TEST_P(Application, MayPassPositionsInAnyLayout) {
  auto const snapshot = gas(triclinic(), 300);
  auto const x = io::positions_view(Space(), snapshot);
  auto const expected = support::brute_force(snapshot, 2.5, {});
  auto const check = [&](auto const& view) {
    Kokkos::deep_copy(view, x);
    auto const list = build(Space(), view, snapshot.box, 2.5, options());
    return support::first_difference(rows(Space(), list), expected).value_or("");
  };
  EXPECT_EQ(check(Kokkos::View<double* [3], Kokkos::LayoutRight>("right", 300)), "");
  EXPECT_EQ(check(Kokkos::View<double**, Kokkos::LayoutLeft>("left", 300, 3)), "");
  Kokkos::View<double***, Kokkos::LayoutRight> const record("record", 400, 5, 2);
  EXPECT_EQ(check(Kokkos::subview(record, std::pair(50, 350), std::pair(1, 4), 1)), "");
  Kokkos::View<double const* [3]> const read_only = x;
  EXPECT_EQ(rows(Space(), build(Space(), read_only, snapshot.box, 2.5, options())),
            rows(Space(), build(Space(), x, snapshot.box, 2.5, options())));
}

TEST_P(Application, KeepsItsPositionsUnwrapped) {
  io::Snapshot snapshot{{}, triclinic(), {}};
  add_clump(snapshot, {-50, -50, -50}, 100, 200);
  auto const x = io::positions_view(Space(), snapshot);
  EXPECT_GT(build(Space(), x, snapshot.box, 2.5, options()).pairs(), 0);
  auto const after = on_host(x);
  for (int i = 0; i < 200; ++i) {
    ASSERT_EQ((Vector{after(i, 0), after(i, 1), after(i, 2)}), snapshot.positions[i]);
  }
}

TEST_P(Application, IsToldOfPositionsWithTooManyColumns) {
  Kokkos::View<double**> const x("x", 5, 4);
  EXPECT_TRUE(refuses([&] { return build(Space(), x, Box::open(), 1, options()); }, "4 columns"));
}

TEST_P(Application, HasAnEmptyOrUnchangedListAfterAnError) {
  auto snapshot = crystal(5, 1);
  Builder builder(Space(), options());
  NeighborList<> list;
  builder.build(list, io::positions_view(Space(), snapshot), snapshot.box, 1);
  auto const before = rows(Space(), list);
  snapshot.positions[3][0] = NAN;
  auto const bad = io::positions_view(Space(), snapshot);

  EXPECT_THROW(builder.build(list, bad, snapshot.box, -1), InvalidInput);
  EXPECT_EQ(rows(Space(), list), before);
  EXPECT_THROW(builder.build(list, bad, snapshot.box, 1), InvalidInput);
  EXPECT_EQ(list.size(), 0);
  EXPECT_EQ(list.pairs(), 0);
  EXPECT_EQ(list.offsets().size(), 0U);
}

TEST_P(Application, MayPassOneListToBuildersOfEitherLayout) {
  auto const snapshot = gas(triclinic(), 200);
  auto const x = io::positions_view(Space(), snapshot);
  NeighborList<> list;
  for (int n = 0; n < 6; ++n) {
    Options chosen = options(n / 2 == 1 ? Layout::padded : Layout::csr);
    chosen.shifts = n % 2 == 1;
    Builder(Space(), chosen).build(list, x, snapshot.box, 2.5);
    EXPECT_EQ(
        support::first_difference(rows(Space(), list), support::brute_force(snapshot, 2.5, chosen)),
        std::nullopt);
  }
}

TEST_P(Application, GetsAnExactListOfAStandardWorkload) {
  auto const workload = support::make_workload("lj-32k", support::Order::shuffled);
  auto snapshot = workload.frames.front();
  // Brute force on all of it takes a GPU no time, and one CPU core a minute.
  if (!on_gpu()) snapshot.positions.resize(6000);
  auto const expected = support::brute_force(snapshot, workload.cutoff, {});
  auto const x = io::positions_view(Space(), snapshot);
  for (auto const layout : {Layout::csr, Layout::padded}) {
    auto const list = build(Space(), x, snapshot.box, workload.cutoff, options(layout));
    EXPECT_EQ(support::first_difference(rows(Space(), list), expected), std::nullopt);
  }
}

TEST_P(Application, GetsATimeForEachPhase) {
  auto const snapshot = crystal(6, 1);
  auto const x = io::positions_view(Space(), snapshot);
  Builder builder(Space(), options());
  NeighborList<> list;
  builder.build(list, x, snapshot.box, 1);
  std::string names;
  for (auto const& phase : builder.profile(list, x, snapshot.box, 1)) {
    names += phase.name + ' ';
    EXPECT_GT(phase.seconds, 0) << phase.name;
  }
  EXPECT_EQ(names, "bin count scan fill ");
  EXPECT_EQ(list.pairs(), 216 * 6);
}

TEST(Builder, ChoosesAllPairsForFewParticlesAndCellsForMany) {
  auto const chosen = [](int side) {
    auto const snapshot = crystal(side, 1);
    return build(Space(), io::positions_view(Space(), snapshot), Box::open(), 1).options();
  };
  EXPECT_EQ(chosen(2).algorithm, Algorithm::all_pairs);
  EXPECT_EQ(chosen(20).algorithm, Algorithm::binned);
  EXPECT_EQ(chosen(2).kernels, has_native_kernels() ? Kernels::native : Kernels::portable);
}

TEST(Version, IsThatOfThePackage) {
  EXPECT_EQ(std::to_string(PLESIO_VERSION_NUMBER / 10000) + '.' +
                std::to_string(PLESIO_VERSION_NUMBER / 100 % 100) + '.' +
                std::to_string(PLESIO_VERSION_NUMBER % 100),
            PLESIO_VERSION);
}

TEST(Builder, RefusesNativeKernelsThatItLacks) {
  if (has_simd_kernels) GTEST_SKIP() << "this build has native kernels for the host";
  Options options;
  options.kernels = Kernels::native;
  EXPECT_TRUE(refuses([&] { return Builder(Kokkos::DefaultHostExecutionSpace(), options); },
                      "no native kernels"));
}

TEST(Builder, SaysHowManyBytesItCouldNotGet) {
  Kokkos::View<int* [3], Kokkos::HostSpace> view;
  auto const grow = [&] {
    detail::spaces::reallocate(Kokkos::DefaultHostExecutionSpace(), view, "plesio::shifts",
                               100'000'000'000'000'000);
  };
  EXPECT_TRUE(refuses<Error>(grow, "plesio::shifts needs 1.2e+18 bytes"));
}

#ifdef KOKKOS_ENABLE_OPENMP
TEST(Builder, GivesTheSameRowsOnAnyNumberOfThreads) {
  Kokkos::OpenMP const all;
  if (all.concurrency() < 2) GTEST_SKIP() << "there is only one thread";
#if KOKKOS_VERSION >= 40000
  Kokkos::OpenMP const one(1);
  auto const snapshot = gas(Box::periodic(20, 20, 20), 8000);
  auto const x = io::positions_view(all, snapshot);
  EXPECT_TRUE(rows(all, build(all, x, snapshot.box, 2.5)) ==
              rows(one, build(one, x, snapshot.box, 2.5)));
#else
  GTEST_SKIP() << "this Kokkos has one OpenMP instance";
#endif
}
#endif

}  // namespace
}  // namespace plesio::test
