#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/kokkos_bridge.hpp>

#include "core/arithmetic.hpp"

namespace plesio::detail {

template <class ExecutionSpace>
inline constexpr bool runs_on_host =
    std::is_same_v<typename ExecutionSpace::memory_space, Kokkos::HostSpace>;

/// Sorts many independent segments in place, a team for each. `Segments::operator[]` gives a
/// segment, which has `size()`, `less(a, b)` and `swap(a, b)` on its own positions.
template <class ExecutionSpace, class Segments>
struct SegmentSort {
  using Team = typename Kokkos::TeamPolicy<ExecutionSpace>::member_type;

  Segments segments;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    auto const segment = segments[team.league_rank()];
    if (team.team_size() > 1) {
      bitonic_sort(team, segment);
    } else if (!is_sorted(segment)) {
      heap_sort(segment);
    }
  }

 private:
  template <class Segment>
  KOKKOS_FUNCTION static bool is_sorted(Segment const& segment) {
    for (int n = 1; n < segment.size(); ++n) {
      if (segment.less(n, n - 1)) return false;
    }
    return true;
  }

  template <class Segment>
  KOKKOS_FUNCTION static void sift_down(Segment const& segment, int root, int size) {
    while (root < size / 2) {
      int child = 2 * root + 1;
      if (child + 1 < size && segment.less(child, child + 1)) ++child;
      if (!segment.less(root, child)) return;
      segment.swap(root, child);
      root = child;
    }
  }

  template <class Segment>
  KOKKOS_FUNCTION static void heap_sort(Segment const& segment) {
    for (int root = segment.size() / 2 - 1; root >= 0; --root) {
      sift_down(segment, root, segment.size());
    }
    for (int size = segment.size() - 1; size > 0; --size) {
      segment.swap(0, size);
      sift_down(segment, 0, size);
    }
  }

  /// The form of the network in which every comparison puts the lesser element first, so that a
  /// size that is no power of two just skips the partners beyond the end.
  template <class Segment>
  KOKKOS_FUNCTION static void bitonic_sort(Team const& team, Segment const& segment) {
    auto const size = static_cast<unsigned>(segment.size());
    for (unsigned run = 1; run < size; run *= 2) {
      for (unsigned step = run; step > 0; step /= 2) {
        unsigned const flip = step == run ? 2 * run - 1 : step;
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, segment.size()), [&](int a) {
          auto const b = static_cast<int>(static_cast<unsigned>(a) ^ flip);
          if (a < b && b < segment.size() && segment.less(b, a)) segment.swap(a, b);
        });
        team.team_barrier();
      }
    }
  }
};

/// Sorts `count` segments, of which a typical one has `typical_size` elements.
template <class ExecutionSpace, class Segments>
void sort_segments(char const* label, ExecutionSpace const& exec, int count,
                   std::int64_t typical_size, Segments const& segments) {
  if (count == 0) return;
  int team_size = 1;
  if (!runs_on_host<ExecutionSpace>) team_size = typical_size > 256 ? 256 : 32;
  Kokkos::parallel_for(label,
                       lightweight(Kokkos::TeamPolicy<ExecutionSpace>(exec, count, team_size)),
                       SegmentSort<ExecutionSpace, Segments>{segments});
}

/// Segments of one array of ints, ordered by `Less`.
template <class Less>
struct IntSegments {
  struct Segment {
    int* values;
    int count;
    Less precedes;

    [[nodiscard]] KOKKOS_FUNCTION int size() const { return count; }
    [[nodiscard]] KOKKOS_FUNCTION bool less(int a, int b) const {
      return precedes(values[a], values[b]);
    }
    KOKKOS_FUNCTION void swap(int a, int b) const {
      int const kept = values[a];
      values[a] = values[b];
      values[b] = kept;
    }
  };

  int* values;
  /// Where each segment starts. If null, there is one segment of `size` values.
  int const* starts;
  int size;
  Less precedes;

  KOKKOS_FUNCTION Segment operator[](int n) const {
    if (starts == nullptr) return {values, size, precedes};
    return {values + starts[n], starts[n + 1] - starts[n], precedes};
  }
};

struct Ascending {
  KOKKOS_FUNCTION bool operator()(int a, int b) const { return a < b; }
};

}  // namespace plesio::detail
