#pragma once

#include <cstdint>
#include <vector>

#include <plesio/pair.hpp>

#include "support/reference.hpp"

namespace plesio::test {

/// What a loop over pairs must visit.
struct Expected {
  support::System system;
  Rules rules;
  /// `half`, `strict` and `nearest`.
  Options options = {};
  /// In mixed precision: a pair that is this near its cutoff may be visited or not, and its vector
  /// may be this far off.
  double band = 0;
  support::System const* queries = nullptr;
  /// If it is given, the reference is kept for later checks with this name.
  char const* name = nullptr;
};

/// A sum over pairs that does not depend on their order.
struct Digest {
  std::int64_t pairs = 0;
  std::uint64_t hash = 0;
  std::int64_t stores = 0;

  PLESIO_FUNCTION static Digest of(std::uint64_t i, std::uint64_t j, std::uint64_t special) {
    std::uint64_t const mixed = (i << 32U | j << 2U | special) * 0x9E3779B97F4A7C15U;
    return {1, mixed ^ mixed >> 29U, 0};
  }

  PLESIO_FUNCTION Digest& operator+=(Digest const& more) {
    pairs += more.pairs;
    hash += more.hash;
    return *this;
  }

  bool operator==(Digest const& other) const {
    return pairs == other.pairs && hash == other.hash && stores == other.stores;
  }
};

/// Those of `rules` that go by distances, types and radii.
Rules cutoffs_of(Rules const& rules);

/// `rules` with `width` added to each cutoff that makes pairs.
Rules widened(Rules rules, double width);

/// Fails the test unless `found` are the pairs of brute force, with their vectors and distances.
void expect_same(std::vector<Pair<>> const& found, Expected const& expected);

/// For each particle, the sum of its pairs among `found`, with one store if it has a row.
std::vector<Digest> digests_of(std::vector<Pair<>> const& found, Expected const& expected);

}  // namespace plesio::test
