#pragma once

// Kernels in which the threads or lanes of a GPU work together. On the host a team is one thread,
// which needs none of Kokkos's scratch memory, and so no lock.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <plesio/detail/dispatch.hpp>

namespace plesio::detail::portable {

/// A team on the host, or a thread without lanes.
struct Alone {
  int rank;
  int teams;

  [[nodiscard]] KOKKOS_FUNCTION int league_rank() const { return rank; }
  [[nodiscard]] KOKKOS_FUNCTION int league_size() const { return teams; }
  KOKKOS_FUNCTION static int team_rank() { return 0; }
  KOKKOS_FUNCTION static int team_size() { return 1; }
  template <class Reducer>
  KOKKOS_FUNCTION static void team_reduce(Reducer const& /*unused*/) {}
};

template <class ExecutionSpace>
using TeamOf = std::conditional_t<runs_on_host<ExecutionSpace>, Alone,
                                  typename Kokkos::TeamPolicy<ExecutionSpace>::member_type>;

template <class Body, bool takes_row>
struct RunAlone {
  Body body;
  int teams;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    Alone const team{static_cast<int>(n), teams};
    if constexpr (takes_row) {
      body(team, team.rank);
    } else {
      body(team);
    }
  }
};

/// Calls `body(team)` for so many `teams`, which on a GPU have `threads` each.
template <class ExecutionSpace, class Body>
void for_teams(char const* label, ExecutionSpace const& exec, int teams, int threads,
               Body const& body) {
  if constexpr (runs_on_host<ExecutionSpace>) {
    spaces::for_each(label, exec, teams, RunAlone<Body, false>{body, teams});
  } else {
    spaces::for_teams(label, Kokkos::TeamPolicy<ExecutionSpace>(exec, teams, threads), body);
  }
}

/// As `spaces::for_rows`, for a `body` that shares its work through the next three functions.
template <class ExecutionSpace, class Body>
void for_rows(char const* label, ExecutionSpace const& exec, int rows, int lanes,
              Body const& body) {
  if constexpr (!has_own_lanes<ExecutionSpace>) {
    spaces::for_each(label, exec, rows, RunAlone<Body, true>{body, rows});
  } else {
    spaces::for_rows(label, exec, rows, lanes, body);
  }
}

template <class Team, class Body>
KOKKOS_FUNCTION void in_lanes(Team const& team, int count, Body const& body) {
  if constexpr (std::is_same_v<Team, Alone>) {
    for (int n = 0; n < count; ++n) body(n);
  } else {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, count), body);
  }
}

/// Every lane gets the sum of what `body(n, sum)` adds.
template <class Sum, class Team, class Body>
KOKKOS_FUNCTION Sum sum_lanes(Team const& team, int count, Body const& body) {
  Sum sum = 0;
  if constexpr (std::is_same_v<Team, Alone>) {
    for (int n = 0; n < count; ++n) body(n, sum);
  } else {
    Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(team, count), body, sum);
  }
  return sum;
}

template <class Team, class Body>
KOKKOS_FUNCTION void in_one_lane(Team const& team, Body const& body) {
  if constexpr (std::is_same_v<Team, Alone>) {
    body();
  } else {
    Kokkos::single(Kokkos::PerThread(team), body);
  }
}

}  // namespace plesio::detail::portable
