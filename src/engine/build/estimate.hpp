#pragma once

#include "engine/call.hpp"

namespace plesio::detail::engine {

/// The pair tests that take about a tenth of a second.
constexpr double quick_work(bool on_gpu) { return on_gpu ? 1e11 : 2e8; }

/// What a list would be made of.
struct Prospect {
  /// Its rows as they are before the build, and the geometries of its largest cutoff.
  search::ListedPairs pairs;
  Systems systems;
  /// For one entry, in the list and in whatever grows with it.
  int entry_bytes;
  /// Whether every row is as wide as the longest.
  bool is_table;
};

/// Tests random pairs, which takes a time that does not depend on the list's length. Throws
/// `OutOfMemory` if they show that the list cannot fit, and otherwise returns about how many
/// entries it has. Waits.
double estimate_entries(Call const& call, Prospect const& prospect);

}  // namespace plesio::detail::engine
