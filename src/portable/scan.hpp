#pragma once

// An exclusive scan whose length may be known on the device alone, and which a CUDA graph can
// capture. Each team adds up one share of the values. It then adds up the shares before its own,
// and scans from there.
//
// A `Series` has `size()`, `value(n)`, and `store(n, sum)`, which gets the sum of the values before
// `n` for each `n` up to and including the size.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <utility>

#include <plesio/detail/dispatch.hpp>

#include "portable/lanes.hpp"
#include "search/backend.hpp"
#include "spaces/stream.hpp"

namespace plesio::detail::portable {

template <class ExecutionSpace, class Series>
class Scan {
  using Team = TeamOf<ExecutionSpace>;

  static constexpr bool on_host = runs_on_host<ExecutionSpace>;
  static constexpr int team_size = on_host ? 1 : 256;
  /// The consecutive values that a thread of a GPU takes at a time.
  static constexpr int per_thread = 4;

 public:
  /// The series has at most `bound` values.
  Scan(search::Queue const& queue, std::int64_t bound, Series series)
      : series_(std::move(series)),
        sums_(queue.scratch->block_sums, search::KernelScratch::max_blocks),
        teams_(static_cast<int>(min<std::int64_t>(
            bound / 2048 + 1, on_host ? min(concurrency(exec(queue)), +max_teams) : +max_teams))) {}

  /// Only adds the values to `totals`, and finds the largest.
  void add_up(char const* label, search::Queue const& queue, ListTotals* totals) const {
    for_teams(label, exec(queue), teams_, team_size, AddShare{*this, totals});
  }

  void run(char const* label, search::Queue const& queue, ListTotals* totals = nullptr) const {
    // One team would not need this, but the launches must not depend on the size of a batch.
    add_up(label, queue, totals);
    for_teams(label, exec(queue), teams_, team_size, ScanShare{*this});
  }

  struct AddShare {
    Scan scan;
    ListTotals* totals;

    KOKKOS_FUNCTION void operator()(Team const& team) const {
      Share const share = scan.share_of(team);
      std::int64_t sum = 0;
      int largest = 0;
      for (auto n = share.begin + team.team_rank(); n < share.end; n += team_size) {
        int const value = scan.series_.value(n);
        sum += value;
        largest = max(largest, value);
      }
      team.team_reduce(Kokkos::Sum<std::int64_t>(sum));
      if (totals != nullptr) team.team_reduce(Kokkos::Max<int>(largest));
      if (team.team_rank() > 0) return;
      scan.sums_(team.league_rank()) = sum;
      if (totals == nullptr) return;
      spaces::Atomics::add(&totals->pairs, sum);
      spaces::Atomics::max(&totals->max_count, largest);
    }
  };

  struct ScanShare {
    Scan scan;

    KOKKOS_FUNCTION void operator()(Team const& team) const {
      std::int64_t carry = 0;
      for (int n = team.team_rank(); n < team.league_rank(); n += team_size) carry += scan.sums_(n);
      team.team_reduce(Kokkos::Sum<std::int64_t>(carry));
      Share const share = scan.share_of(team);
      for (auto first = share.begin; first < share.end; first += step) {
        carry = scan.scan_step(team, first + team.team_rank() * per_thread, share.end, carry);
      }
      if (team.league_rank() == scan.teams_ - 1 && team.team_rank() == 0) {
        scan.series_.store(scan.series_.size(), carry);
      }
    }
  };

 private:
  static constexpr int max_teams = search::KernelScratch::max_blocks;
  static constexpr std::int64_t step = std::int64_t{team_size} * per_thread;

  struct Share {
    std::int64_t begin;
    std::int64_t end;
  };

  static ExecutionSpace const& exec(search::Queue const& queue) {
    return spaces::exec_of<ExecutionSpace>(queue.stream);
  }

  [[nodiscard]] KOKKOS_FUNCTION Share share_of(Team const& team) const {
    std::int64_t const size = series_.size();
    auto const length = round_up(divide_up<std::int64_t>(size, teams_), +step);
    auto const begin = min(team.league_rank() * length, size);
    return {begin, min(begin + length, size)};
  }

  /// Scans the thread's values from `first` on, and returns the sum up to the team's last.
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t scan_step(Team const& team, std::int64_t first,
                                                       std::int64_t end, std::int64_t sum) const {
    int values[per_thread];
    std::int64_t own = 0;
    for (int k = 0; k < per_thread; ++k)
      own += values[k] = first + k < end ? series_.value(first + k) : 0;
    if constexpr (!on_host) sum += team.team_scan(own);
    for (int k = 0; k < per_thread && first + k < end; ++k) {
      series_.store(first + k, sum);
      sum += values[k];
    }
    if constexpr (!on_host) team.team_broadcast(sum, team_size - 1);
    return sum;
  }

  Series series_;
  spaces::Unmanaged<ExecutionSpace, std::int64_t*> sums_;
  int teams_;
};

}  // namespace plesio::detail::portable
