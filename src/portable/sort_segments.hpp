#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/neighbor.hpp>

#include "base/arithmetic.hpp"

namespace plesio::detail {

// A segment has `size()`, and `less(a, b)` and `swap(a, b)` on its own positions.

template <class Segment>
KOKKOS_FUNCTION bool is_in_order(Segment const& segment) {
  for (int n = 1; n < segment.size(); ++n) {
    if (segment.less(n, n - 1)) return false;
  }
  return true;
}

template <class Segment>
KOKKOS_FUNCTION void sift_down(Segment const& segment, int root, int size) {
  while (root < size / 2) {
    int child = 2 * root + 1;
    if (child + 1 < size && segment.less(child, child + 1)) ++child;
    if (!segment.less(root, child)) return;
    segment.swap(root, child);
    root = child;
  }
}

template <class Segment>
KOKKOS_FUNCTION void heap_sort(Segment const& segment) {
  for (int root = segment.size() / 2 - 1; root >= 0; --root) {
    sift_down(segment, root, segment.size());
  }
  for (int size = segment.size() - 1; size > 0; --size) {
    segment.swap(0, size);
    sift_down(segment, 0, size);
  }
}

/// The form of the network in which every comparison puts the lesser element first, so that a size
/// that is no power of two just skips the partners beyond the end.
template <class Team, class Segment>
KOKKOS_FUNCTION void bitonic_sort(Team const& team, Segment const& segment) {
  auto const size = static_cast<unsigned>(segment.size());
  for (unsigned run = 1; run < size; run *= 2) {
    for (unsigned step = run; step > 0; step /= 2) {
      unsigned const flip = step == run ? 2 * run - 1 : step;
      auto const comparisons = static_cast<int>(((size / 2) | (step - 1)) + 1);
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, comparisons), [&](unsigned n) {
        unsigned const a = 2 * n - (n & (step - 1));  // `n` with a zero put in at the step's bit.
        unsigned const b = a ^ flip;
        if (b < size && segment.less(b, a)) segment.swap(a, b);
      });
      team.team_barrier();
    }
  }
}

template <class Team, class Segment>
KOKKOS_FUNCTION void team_sort(Team const& team, Segment const& segment) {
  if (team.team_size() > 1) {
    bitonic_sort(team, segment);
  } else if (!is_in_order(segment)) {
    heap_sort(segment);
  }
}

/// Calls `sorter(team)` for each of `count` segments, of which a typical one has `typical_size`
/// elements.
template <class ExecutionSpace, class Sorter>
void sort_segments(char const* label, ExecutionSpace const& exec, int count,
                   std::int64_t typical_size, Sorter const& sorter, std::size_t scratch_bytes = 0) {
  if (count == 0) return;
  int team_size = 1;
  if (!runs_on_host<ExecutionSpace>) team_size = typical_size > 256 ? 256 : 32;
  Kokkos::TeamPolicy<ExecutionSpace> policy(exec, count, team_size);
  policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
  Kokkos::parallel_for(label, lightweight(policy), sorter);
}

/// Ints in memory, ordered by `Less`.
template <class Less>
struct IntSegment {
  int* values;
  int count;
  Less precedes;

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return count; }
  [[nodiscard]] KOKKOS_FUNCTION bool less(std::int64_t a, std::int64_t b) const {
    return precedes(values[a], values[b]);
  }
  KOKKOS_FUNCTION void swap(std::int64_t a, std::int64_t b) const {
    int const kept = values[a];
    values[a] = values[b];
    values[b] = kept;
  }
};

/// Sorts segments of one array of ints.
template <class Less>
struct SortInts {
  IntSegment<Less> all;
  /// Where each segment starts. If null, `all` is the one segment.
  int const* starts;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    IntSegment<Less> segment = all;
    if (starts != nullptr) {
      segment.values += starts[team.league_rank()];
      segment.count = starts[team.league_rank() + 1] - starts[team.league_rank()];
    }
    team_sort(team, segment);
  }
};

/// The order of indices, and of entries that may have flags.
struct ByIndex {
  KOKKOS_FUNCTION bool operator()(int a, int b) const { return index_of(a) < index_of(b); }
};

}  // namespace plesio::detail
