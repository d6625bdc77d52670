#pragma once

// Records what the pair loops hand over, and compares that with brute force.

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <vector>

#include <plesio/pair_loops.hpp>

#include "harness/each_kernels.hpp"
#include "harness/expected_pairs.hpp"

namespace plesio::test {

template <class Exec>
struct RecordPair {
  Kokkos::View<Pair<>*, typename Exec::memory_space> pairs;
  Kokkos::View<int, typename Exec::memory_space> count{"count"};

  template <class Scalar>
  KOKKOS_FUNCTION void operator()(Pair<Scalar> const& pair) const {
    int const n = Kokkos::atomic_fetch_add(&count(), 1);
    if (n >= pairs.extent_int(0)) return;
    pairs(n) = {pair.i, pair.j, triple_cast<double>(pair.vector), pair.squared_distance,
                pair.special};
  }
};

struct AddDigest {
  /// Most tests are not optimized, so the compiler would have no proof.
  static constexpr bool writes_only_sums = true;

  template <class Scalar>
  KOKKOS_FUNCTION void operator()(Pair<Scalar> const& pair, Digest& sum) const {
    sum += Digest::of(pair.i, pair.j, pair.special);
  }
  template <class Scalar>
  KOKKOS_FUNCTION void operator()(Pair<Scalar> const& pair, Digest& on_i, Digest& on_j) const {
    on_i += Digest::of(pair.i, pair.j, pair.special);
    on_j += Digest::of(pair.j, pair.i, pair.special);
  }
};

template <class Exec>
struct StoreDigest {
  Kokkos::View<Digest*, typename Exec::memory_space> sums;

  KOKKOS_FUNCTION void operator()(int i, Digest const& sum) const {
    sums(i) += sum;
    ++sums(i).stores;
  }
};

template <class Exec, class Pairs>
std::vector<Pair<>> visited(Pairs const& pairs) {
  auto const count = sum_pairs<Digest>(pairs, AddDigest{}).pairs;
  RecordPair<Exec> const record{decltype(RecordPair<Exec>::pairs)("pairs", count)};
  for_each_pair(pairs, record);
  EXPECT_EQ(on_host(record.count)(), count);
  auto const host = on_host(record.pairs);
  return {host.data(), host.data() + count};
}

/// Checks the loops over pairs against brute force and each other, and returns how many there are.
template <class Exec, class Pairs>
std::size_t expect_pairs(Pairs const& pairs, Expected const& expected) {
  auto const found = visited<Exec>(pairs);
  expect_same(found, expected);
  auto const digests = digests_of(found, expected);
  for (bool const symmetric : {false, true}) {
    StoreDigest<Exec> const store{decltype(StoreDigest<Exec>::sums)("sums", digests.size())};
    bool const is_one_sided = expected.options.half || expected.options.nearest > 0 ||
                              expected.rules.combine == Combine::own;
    if (symmetric && is_one_sided) {
      EXPECT_THROW(sum_interactions<Digest>(pairs, AddDigest{}, store), InvalidInput);
      continue;
    }
    if (symmetric) {
      sum_interactions<Digest>(pairs, AddDigest{}, store);
    } else {
      sum_per_particle<Digest>(pairs, AddDigest{}, store);
    }
    auto const sums = on_host(store.sums);
    EXPECT_TRUE(std::equal(digests.begin(), digests.end(), sums.data()))
        << "symmetric: " << symmetric;
  }
  return found.size();
}

}  // namespace plesio::test
