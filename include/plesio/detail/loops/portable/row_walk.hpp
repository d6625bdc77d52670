#pragma once

// How the entries of a list are dealt out to threads. Kernels are functors, because nvcc ties a
// lambda to one file, and a program crashes if several of its files instantiate the same one.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/detail/loops/choose_schedule.hpp>
#include <plesio/neighbor_list.hpp>

namespace plesio::detail {

/// The rows and columns that a traversal visits.
template <class List>
class RowWalk {
 public:
  template <class ExecutionSpace>
  RowWalk(ExecutionSpace const& exec, List const& walked, Schedule const& wanted)
      : list(walked), size(walked.size()) {
    static_assert(
        Kokkos::SpaceAccessibility<ExecutionSpace, typename List::memory_space>::accessible,
        "the list must be in memory that the execution space can read");
    auto const& storage = Access::storage(list);
    if (wanted.part == Part::border) {
      use_rows(storage.border_rows.data(), storage.totals.border_rows);
    } else if (storage.shape.has_active) {
      use_rows(storage.active_rows.data(), storage.totals.active_rows);
    }
    int const device_threads = runs_on_host<ExecutionSpace> ? 0 : concurrency(exec);
    schedule = choose_schedule(wanted, {list.size(), list.pairs(), list.options(), device_threads});
  }

  /// Row `n` of the `size` that are visited; -1 if there is none.
  [[nodiscard]] KOKKOS_FUNCTION int row(std::int64_t n) const {
    return rows_ != nullptr ? rows_[n] : static_cast<int>(n);
  }
  [[nodiscard]] KOKKOS_FUNCTION int begin(int i) const {
    return schedule.part == Part::border ? list.inner_count(i) : 0;
  }
  [[nodiscard]] KOKKOS_FUNCTION int end(int i) const {
    return schedule.part == Part::inner ? list.inner_count(i) : list.count(i);
  }

  /// Calls `visit(Neighbor)` for the share of row `i` that falls to one of some `workers`.
  template <class Visit>
  KOKKOS_FUNCTION void for_entries(int i, int worker, int workers, Visit const& visit) const {
    int const last = end(i) - 1;
    int k = begin(i) + worker;
    if (k > last) return;
    auto const& storage = Access::storage(list);
    bool const csr = list.options().layout == Layout::csr;
    int const* place =
        csr ? &storage.indices(storage.offsets(i) + k) : &storage.table(std::int64_t{i}, k);
    auto const step = static_cast<std::int64_t>(csr ? 1 : storage.table.stride(1)) * workers;
    // The next entry is on its way while this one is visited.
    for (int next = *place;; k += workers) {
      int const entry = next;
      bool const more = last - k >= workers;
      if (more) next = *(place += step);
      visit(Neighbor{index_of(entry), special_of(entry), list.shift(i, k), k});
      if (!more) return;
    }
  }

  List list;
  int size;
  Schedule schedule;

 private:
  void use_rows(int const* rows, int count) {
    rows_ = rows;
    // A graph may rebuild a list of fixed capacity without the host's knowing.
    if (list.options().capacity == 0) size = count;
  }

  int const* rows_ = nullptr;
};

/// Calls `visit(i, neighbor, value...)`, or for triplets `visit(i, first, second, value...)`.
template <class ExecutionSpace, class List, class Visit, bool triplets, class... Value>
struct VisitEntries {
  using Team = typename Kokkos::TeamPolicy<ExecutionSpace>::member_type;

  RowWalk<List> walk;
  Visit visit;
  /// The base-2 logarithm of the lanes per row.
  int lane_bits;

  KOKKOS_FUNCTION void share(int i, int worker, int workers, Value&... value) const {
    if (i < 0) return;
    if constexpr (triplets) {
      int const end = walk.end(i);
      for (int k = walk.begin(i); k < end; ++k) {
        Neighbor const second = walk.list(i, k);
        for (int n = worker; n < k; n += workers) visit(i, walk.list(i, n), second, value...);
      }
    } else {
      walk.for_entries(i, worker, workers,
                       [&](Neighbor const& neighbor) { visit(i, neighbor, value...); });
    }
  }

  struct ByLanes {
    VisitEntries entries;

    KOKKOS_FUNCTION void operator()(std::int64_t thread, Value&... value) const {
      int const lanes = 1 << entries.lane_bits;
      entries.share(entries.walk.row(thread >> entries.lane_bits),
                    static_cast<int>(thread & (lanes - 1)), lanes, value...);
    }
  };

  struct ByTeams {
    VisitEntries entries;

    KOKKOS_FUNCTION void operator()(Team const& team, Value&... value) const {
      entries.share(entries.walk.row(team.league_rank()), team.team_rank(), team.team_size(),
                    value...);
    }
  };
};

/// A team for each of `rows`.
template <class ExecutionSpace>
auto team_per_row(ExecutionSpace const& exec, int rows) {
  using Policy = Kokkos::TeamPolicy<ExecutionSpace>;
  return lightweight(runs_on_host<ExecutionSpace>
                         ? Policy(exec, rows, Kokkos::AUTO)
                         : Policy(exec, rows, int{spaces::device_team_size}));
}

template <class Policy, class Kernel, class... Result>
void launch(char const* label, Policy const& policy, Kernel const& kernel, Result&&... result) {
  if constexpr (sizeof...(Result) == 0) {
    auto const lock = spaces::lock_for_teams<typename Policy::execution_space>();
    Kokkos::parallel_for(label, policy, kernel);
  } else {
    std::scoped_lock const lock(spaces::scratch_mutex());
    Kokkos::parallel_reduce(label, policy, kernel, std::forward<Result>(result)...);
  }
}

/// What a kernel adds to, given a reducer, a view or a variable as the result.
template <class Result, class = void>
struct Reduced {
  using type = Result;
};
template <class Result>
struct Reduced<Result, std::enable_if_t<Kokkos::is_view<Result>::value>> {
  using type = typename Result::value_type;
};
template <class Result>
struct Reduced<Result, std::void_t<typename Result::reducer>> {
  using type = typename Result::value_type;
};

template <bool triplets, class ExecutionSpace, class List, class Visit, class... Result>
void visit_entries(char const* label, ExecutionSpace const& exec, List const& list,
                   Schedule const& schedule, Visit const& visit, Result&&... result) {
  using Kernel = VisitEntries<ExecutionSpace, List, Visit, triplets,
                              typename Reduced<std::decay_t<Result>>::type...>;
  if (triplets) check_has_triplets(list.options());
  Kernel entries{{exec, list, schedule}, visit, 0};
  int const rows = entries.walk.size;
  if (entries.walk.schedule.workers == Workers::team) {
    launch(label, team_per_row(exec, rows), typename Kernel::ByTeams{entries},
           std::forward<Result>(result)...);
  } else {
    while ((1 << entries.lane_bits) < entries.walk.schedule.lanes) ++entries.lane_bits;
    launch(label, range(exec, std::int64_t{rows} << entries.lane_bits),
           typename Kernel::ByLanes{entries}, std::forward<Result>(result)...);
  }
}

}  // namespace plesio::detail
