#pragma once

// Portable kernels that sort many segments, a team for each.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>

#include "search/sorting.hpp"

namespace plesio::detail::portable {

template <class Team, class Segment>
KOKKOS_FUNCTION void team_sort(Team const& team, Segment const& segment) {
  if (team.team_size() == 1) return search::heap_sort(segment);
  search::bitonic_sort(segment, team.team_rank(), team.team_size(), [&] { team.team_barrier(); });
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
  spaces::for_teams(label, policy, sorter);
}

/// Sorts segments of one array of ints.
template <class Less>
struct SortInts {
  search::IntSegment<Less> all;
  /// Where each segment starts. If null, `all` is the one segment.
  int const* starts;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    search::IntSegment<Less> segment = all;
    if (starts != nullptr) {
      segment.values += starts[team.league_rank()];
      segment.count = starts[team.league_rank() + 1] - starts[team.league_rank()];
    }
    team_sort(team, segment);
  }
};

/// Sorts a row without shifts in scratch memory if it fits, and any other row in place.
template <class ExecutionSpace>
struct SortRow {
  using Scratch = Kokkos::View<int*, typename ExecutionSpace::scratch_memory_space,
                               Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  static constexpr int scratch_size = 1024;

  Rows rows;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    search::RowSegment const row(rows, team.league_rank());
    if (rows.shifts != nullptr || row.count > scratch_size) return team_sort(team, row);
    Scratch const copy(team.team_scratch(0), row.count);
    auto const entries = Kokkos::TeamThreadRange(team, row.count);
    Kokkos::parallel_for(entries, [&](int k) { copy(k) = rows.indices[row.at(k)]; });
    team.team_barrier();
    team_sort(team, search::IntSegment<search::ByIndex>{copy.data(), row.count, {}});
    Kokkos::parallel_for(entries, [&](int k) { rows.indices[row.at(k)] = copy(k); });
  }
};

}  // namespace plesio::detail::portable
