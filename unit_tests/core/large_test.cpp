// Systems too large for brute force: crystals, in which every row is known.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstdlib>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "harness/each_kernels.hpp"
#include "harness/systems.hpp"
#include "spaces/views.hpp"

namespace plesio::test {
namespace {

/// Mixes a step between two sites into 64 bits, so that a sum tells which steps a row has.
KOKKOS_INLINE_FUNCTION std::uint64_t fingerprint(Triple<int> const& step) {
  std::uint64_t bits = 1;
  for (int const cells : step.values) {
    bits = (bits + cells) * 0xD6E8FEB86659FD93U;
    bits ^= bits >> 32U;
  }
  return bits;
}

/// Builds the list of a crystal, and counts the rows that do not have exactly the lattice's steps.
/// A builder that builds `again` has memory for its masks from the start.
int wrong_rows(int side, double cutoff, Options const& options, bool again, std::int64_t& pairs,
               bool shuffled = false) {
  std::uint64_t expected = 0;
  int const reach = static_cast<int>(cutoff);
  int const width = 2 * reach + 1;
  for (int n = 0; n < width * width * width; ++n) {
    Triple<int> const s{n % width - reach, n / width % width - reach, n / width / width - reach};
    int const squared = s[0] * s[0] + s[1] * s[1] + s[2] * s[2];
    if (squared > 0 && squared <= cutoff * cutoff) expected += fingerprint(s);
  }

  auto snapshot = crystal(side, 1);
  if (shuffled) support::Random(1).shuffle(snapshot.positions);
  auto const x = io::positions_view(Space(), snapshot);
  Builder builder(Space(), options);
  NeighborList<> list;
  builder.build(list, x, snapshot.box, cutoff);
  if (again) {
    list = {};
    builder.build(list, x, snapshot.box, cutoff);
  }
  pairs = list.pairs();
  auto const table = options.layout == Layout::padded ? list.table() : decltype(list.table()){};
  int wrong = 0;
  Kokkos::parallel_reduce(
      x.extent(0),
      KOKKOS_LAMBDA(int i, int& count) {
        std::uint64_t sum = 0;
        for (int k = 0; k < list.count(i); ++k) {
          int const j = list.neighbor(i, k);
          Triple<int> step{};
          for (int a = 0; a < 3 && j < list.size(); ++a) {
            auto const apart = static_cast<int>(x(j, a) - x(i, a));
            step[a] = (apart + side + reach) % side - reach;
          }
          sum += fingerprint(step);
        }
        for (std::int64_t k = list.count(i); k < table.extent_int(1); ++k) sum += table(i, k) + 1;
        if (sum != expected) ++count;
      },
      wrong);
  return wrong;
}

class LargeCrystal : public EachKernels {};
PLESIO_ON_EACH_KERNELS(LargeCrystal);

TEST_P(LargeCrystal, HasEveryRow) {
  // On a GPU, enough rows and cells that each block of a scan takes several steps.
  int const side = on_gpu() ? 110 : 40;
  for (auto const layout : {Layout::csr, Layout::padded}) {
    std::int64_t pairs = 0;
    EXPECT_EQ(wrong_rows(side, 1.01, options(layout), false, pairs), 0);
    EXPECT_EQ(pairs, 6 * side * side * side);
    if (!on_gpu()) continue;
    EXPECT_EQ(wrong_rows(side, 2.7, options(layout), true, pairs), 0);
    EXPECT_EQ(pairs, 80 * side * side * side);
  }
}

TEST_P(LargeCrystal, FillsAShuffledTableWhoseIndicesOutgrowTheCache) {
  if (!on_gpu()) GTEST_SKIP() << "only a GPU fills such a table differently";
  for (double const cutoff : {1.01, 2.7}) {
    std::int64_t pairs = 0;
    EXPECT_EQ(wrong_rows(163, cutoff, options(Layout::padded), true, pairs, true), 0);
  }
}

TEST_P(LargeCrystal, MayHaveMorePairsThanAnIntCounts) {
  if (!on_gpu() && std::getenv("PLESIO_CASES") == nullptr) {
    GTEST_SKIP() << "takes a CPU minutes: set PLESIO_CASES to ask for the long tests";
  }
  if (detail::spaces::free_bytes(Space()) < 14e9) GTEST_SKIP() << "needs 14 GB of free memory";
  for (auto const layout : {Layout::csr, Layout::padded}) {
    std::int64_t pairs = 0;
    SCOPED_TRACE(support::name_of(layout));
    EXPECT_EQ(wrong_rows(128, 6.5, options(layout), false, pairs), 0);
    if (on_gpu()) {
      EXPECT_EQ(wrong_rows(128, 6.5, options(layout), true, pairs), 0);
    }
    EXPECT_GT(pairs, 2'400'000'000);
  }
}

}  // namespace
}  // namespace plesio::test
