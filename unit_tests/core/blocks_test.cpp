// Positions in an array of structures of arrays, which is how <plesio/cabana.hpp> passes a slice.

#include <Kokkos_Core.hpp>

#include <plesio/plesio.hpp>

#include "harness/each_kernels.hpp"
#include "harness/systems.hpp"
#include "support/brute_force.hpp"

namespace plesio::test {
namespace {

/// Each block has `length` times x, y and z, and as many NaNs.
struct Blocks {
  using value_type = double;
  using memory_space = Space::memory_space;

  Blocks(io::Snapshot const& snapshot, int block_length)
      : size(static_cast<int>(snapshot.positions.size())),
        length(block_length),
        values("blocks", std::size_t{4} * (size + length)) {
    auto const host = Kokkos::create_mirror_view(values);
    Kokkos::deep_copy(host, std::nan(""));
    for (int i = 0; i < size; ++i) {
      for (int k = 0; k < 3; ++k) {
        host((i / length * 4 + k) * length + i % length) = snapshot.positions[i][k];
      }
    }
    Kokkos::deep_copy(values, host);
  }

  int size;
  int length;
  Kokkos::View<double*> values;
};

}  // namespace
}  // namespace plesio::test

template <>
struct plesio::detail::PositionSource<plesio::test::Blocks> : std::true_type {
  static Positions describe(test::Blocks const& x) {
    return blocked_positions(x.values.data(), x.size, x.length, std::int64_t{4} * x.length);
  }
};

namespace plesio::test {
namespace {

class InBlocks : public EachKernels {};
PLESIO_ON_EACH_KERNELS(InBlocks);

TEST_P(InBlocks, PositionsGiveThePairsOfBruteForce) {
  // The crystal's pairs at the cutoff are settled from the positions themselves.
  for (auto const& snapshot : {gas(triclinic(), 1001), crystal(9, 1)}) {
    for (int const length : {1, 16, 32}) {
      Builder builder(Space(), options());
      NeighborList<> list;
      for (int n = 0; n < 2; ++n) {
        builder.build(list, Particles(Blocks(snapshot, length)), snapshot.box, 2.0);
      }
      EXPECT_EQ(support::first_difference(support::rows_of(host_copy(Space(), list)),
                                          support::brute_force(snapshot, 2, options())),
                std::nullopt)
          << length;
    }
  }
}

}  // namespace
}  // namespace plesio::test
