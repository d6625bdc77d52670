#pragma once

#include <plesio/detail/arithmetic.hpp>
#include <plesio/io/snapshot.hpp>

#include "support/random.hpp"

namespace plesio::test {

inline Box triclinic(Triple<bool> const& periodic = {true, true, true}) {
  return {{9, 0, 0}, {2.5, 8, 0}, {-3, 1.5, 10}, periodic};
}

/// `count` particles, uniform in the cell that the vectors of `box` span.
inline io::Snapshot gas(Box const& box, int count, std::uint64_t seed = 1) {
  support::Random random(seed);
  io::Snapshot snapshot{{}, box, {}};
  for (int i = 0; i < count; ++i) {
    Vector const fractions{random.real(0, 1), random.real(0, 1), random.real(0, 1)};
    snapshot.positions.push_back(
        detail::combine(fractions, {box.vector(0), box.vector(1), box.vector(2)}));
  }
  return snapshot;
}

/// Adds `count` particles, uniform in a cube of `side` that starts at `corner`.
inline void add_clump(io::Snapshot& snapshot, Vector const& corner, double side, int count) {
  for (auto const& x :
       gas(Box::periodic(side, side, side), count, snapshot.positions.size()).positions) {
    snapshot.positions.push_back({corner[0] + x[0], corner[1] + x[1], corner[2] + x[2]});
  }
}

/// A periodic simple cubic crystal of `n` cubed sites.
inline io::Snapshot crystal(int n, double spacing) {
  io::Snapshot snapshot{{}, Box::periodic(n * spacing, n * spacing, n * spacing), {}};
  for (int i = 0; i < n * n * n; ++i) {
    Triple<int> const site{i % n, i / n % n, i / n / n};
    snapshot.positions.push_back({site[0] * spacing, site[1] * spacing, site[2] * spacing});
  }
  return snapshot;
}

}  // namespace plesio::test
