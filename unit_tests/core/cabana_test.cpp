// <plesio/cabana.hpp> with the real Cabana. It is built where that is installed.

#include <Cabana_Core.hpp>
#include <Kokkos_Core.hpp>

#include <plesio/cabana.hpp>
#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "harness/each_kernels.hpp"
#include "harness/systems.hpp"
#include "support/brute_force.hpp"

namespace plesio::test {
namespace {

using Policy = Kokkos::RangePolicy<Space>;

template <class Scalar>
using Aosoa = Cabana::AoSoA<Cabana::MemberTypes<int, Scalar[3], double[2]>, Space::memory_space>;

template <class Scalar>
Aosoa<Scalar> to_aosoa(io::Snapshot const& snapshot) {
  auto const x = io::positions_view<Scalar>(Space(), snapshot);
  Aosoa<Scalar> particles("particles", x.extent(0));
  auto const slice = Cabana::slice<1>(particles);
  Kokkos::parallel_for(
      x.extent(0), KOKKOS_LAMBDA(int i) {
        for (int k = 0; k < 3; ++k) slice(i, k) = x(i, k);
      });
  return particles;
}

/// For each particle, the sum of its neighbors' indices plus one.
template <class Tag>
std::vector<int> sum_neighbors(NeighborList<> const& list, Tag tag) {
  Kokkos::View<int*> const sums("sums", list.particles());
  Cabana::neighbor_parallel_for(
      Policy(0, list.particles()),
      KOKKOS_LAMBDA(int i, int j) { Kokkos::atomic_add(&sums(i), j + 1); }, list,
      Cabana::FirstNeighborsTag(), tag);
  auto const host = on_host(sums);
  return {host.data(), host.data() + host.size()};
}

std::int64_t count_triplets(NeighborList<> const& list) {
  std::int64_t triplets = 0;
  Cabana::neighbor_parallel_reduce(
      Policy(0, list.size()), KOKKOS_LAMBDA(int, int, int, std::int64_t& sum) { ++sum; }, list,
      Cabana::SecondNeighborsTag(), Cabana::SerialOpTag(), triplets);
  return triplets;
}

template <class Scalar>
void expect_brute_force(Options const& options) {
  constexpr int owned = 900;
  auto snapshot = gas(triclinic(), 1001);
  if (std::is_same_v<Scalar, float>) support::round_to_float(snapshot);
  auto const rows = support::brute_force(snapshot, 2, options);
  std::vector<int> sums(rows.size());
  std::int64_t pairs = 0;
  std::int64_t triplets = 0;
  for (int i = 0; i < owned; ++i) {
    for (auto const& entry : rows[i]) sums[i] += entry[0] + 1;
    pairs += rows[i].size();
    triplets += rows[i].size() * (rows[i].size() - 1) / 2;
  }

  auto const aosoa = to_aosoa<Scalar>(snapshot);
  auto const x = Cabana::slice<1>(aosoa);
  EXPECT_EQ(support::first_difference(
                support::rows_of(host_copy(Space(), build(Space(), x, snapshot.box, 2.0, options))),
                rows),
            std::nullopt);
  Particles particles(x);
  particles.owned = owned;
  auto const list = build(Space(), particles, snapshot.box, 2.0, options);
  EXPECT_EQ(sum_neighbors(list, Cabana::SerialOpTag()), sums);
  EXPECT_EQ(sum_neighbors(list, Cabana::TeamOpTag()), sums);
  EXPECT_EQ(count_triplets(list), triplets);
  EXPECT_EQ(Cabana::NeighborList<NeighborList<>>::totalNeighbor(list), pairs);
}

class WithCabana : public EachKernels {};
PLESIO_ON_EACH_KERNELS(WithCabana);

TEST_P(WithCabana, ItsLoopsVisitThePairsOfASlice) {
  expect_brute_force<double>(options(Layout::csr));
  expect_brute_force<float>(options(Layout::padded));
}

TEST(Cabana, ASliceServesTheSkinAndTheCells) {
  auto snapshot = gas(triclinic(), 100);
  auto const before = to_aosoa<double>(snapshot);
  Skin skin(Space(), 2, 0.3);
  skin.remember(Cabana::slice<1>(before), snapshot.box);
  EXPECT_FALSE(skin.needs_rebuild(io::positions_view(Space(), snapshot), snapshot.box));
  snapshot.positions.back()[2] += 0.2;
  auto const after = to_aosoa<double>(snapshot);
  EXPECT_TRUE(skin.needs_rebuild(Cabana::slice<1>(after), snapshot.box));

  auto const order = [&](auto const& x) {
    auto const host = on_host(bin(Space(), x, snapshot.box, 2).permutation());
    return std::vector<int>(host.data(), host.data() + host.size());
  };
  EXPECT_EQ(order(Cabana::slice<1>(after)), order(io::positions_view(Space(), snapshot)));
}

}  // namespace
}  // namespace plesio::test
