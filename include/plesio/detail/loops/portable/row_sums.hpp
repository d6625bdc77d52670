#pragma once

// The portable kernels of every loop. A loop is a sum for each row of some `Source`, which has:
//
// - `size()` work items, and `row(n)`: the particle whose row item `n` is, or -1;
// - `for_items(n, i, share, visit)`, which calls `visit(item)` for as long as that returns true;
// - `can_share`, and if that is true, `entries(i)`. Otherwise a share is the whole row.

#include <Kokkos_Core.hpp>
#include <climits>
#include <cstdint>
#include <utility>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/loops/adding.hpp>

namespace plesio::detail {

/// Its items are each two items of a row of `Source`.
template <class Source>
struct Triplets : Source {
  using Item = Triplet<typename Source::Item>;

  template <class Visit>
  KOKKOS_FUNCTION void for_items(std::int64_t n, int i, Share share, Visit const& visit) const {
    int earlier = -share.first;
    if constexpr (Source::can_share) earlier += this->begin(i);
    Source::for_items(n, i, {}, [&](typename Source::Item const& second) {
      int left = earlier++;
      if (left <= 0) return true;
      Source::for_items(n, i, {share.first, share.step, true},
                        [&](typename Source::Item const& first) {
                          visit(Item{first, second});
                          return (left -= share.step) > 0;
                        });
      return true;
    });
  }
};

/// Whether several threads may call `add` for one row at once.
template <class ExecutionSpace, class Item, class Sum, class Add>
bool may_share_rows([[maybe_unused]] Add const& add) {
  if constexpr (runs_on_host<ExecutionSpace> || std::is_same_v<Sum, NoSum>) {
    return false;
  } else {
    return writes_only_sums<ExecutionSpace, Item, Sum>(add);
  }
}

template <class ExecutionSpace>
int device_threads(ExecutionSpace const& exec) {
  return runs_on_host<ExecutionSpace> ? 0 : concurrency(exec);
}

/// The Kokkos reducer of a `SumOf`, for the threads of one row.
template <class Sum>
struct Adder : spaces::SumOf<Sum> {
  using reducer = Adder;  // NOLINT(readability-identifier-naming): Kokkos's name.
  using result_view_type =
      Kokkos::View<Sum, Kokkos::AnonymousSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  Sum* sum;

  [[nodiscard]] KOKKOS_FUNCTION Sum& reference() const { return *sum; }
  [[nodiscard]] KOKKOS_FUNCTION result_view_type view() const { return result_view_type(sum); }
  [[nodiscard]] KOKKOS_FUNCTION bool references_scalar() const { return true; }
};

template <class ExecutionSpace, class Sum, class Source, class Add, class Store = NoStore>
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): that depends on the caller's types.
struct RowSums {
  using Teams = Kokkos::TeamPolicy<ExecutionSpace>;
  using Team = typename Teams::member_type;

  Source source;
  Add add;
  Store store;
  RowPlan plan;

  KOKKOS_FUNCTION void add_share(std::int64_t n, int i, Share share, Sum& sum) const {
    source.for_items(n, i, share, [&](typename Source::Item const& item) {
      add(item, sum);
      return true;
    });
  }

  /// The row of item `n`, or -1 if it has none or is left to a team.
  [[nodiscard]] KOKKOS_FUNCTION int short_row(std::int64_t n) const {
    int const i = source.row(n);
    if constexpr (Source::can_share) {
      if (plan.longest < INT_MAX && i >= 0 && source.entries(i) > plan.longest) return -1;
    }
    return i;
  }

  /// `range` counts the `workers`.
  template <class Range, class Single>
  KOKKOS_FUNCTION void share(int n, int i, Range const& range, int workers,
                             Single const& one) const {
    Sum sum{};
    Kokkos::parallel_reduce(
        range,
        [&](int worker, Sum& part) {
          add_share(n, i, {worker, workers}, part);
        },
        Adder<Sum>{{}, &sum});
    Kokkos::single(one, [&] { store(i, sum); });
  }

  struct ByThreads {
    RowSums sums;

    PLESIO_FLATTEN KOKKOS_FUNCTION void operator()(std::int64_t n) const {
      int const i = sums.short_row(n);
      if (i < 0) return;
      Sum sum{};
      sums.add_share(n, i, {}, sum);
      sums.store(i, sum);
    }
  };

  struct ByLanes {
    RowSums sums;

    KOKKOS_FUNCTION void operator()(Team const& team, int n) const {
      int const i = sums.short_row(n);
      if (i < 0) return;
      int const lanes = sums.plan.lanes;
      sums.share(n, i, Kokkos::ThreadVectorRange(team, lanes), lanes, Kokkos::PerThread(team));
    }
  };

  /// Each thread looks at one row, and the team then takes those that are long. Long rows tend to
  /// follow each other, so a team looks at rows that lie far apart.
  struct ByTeams {
    RowSums sums;

    KOKKOS_FUNCTION void operator()(Team const& team) const {
      auto const own = team.league_rank() + std::int64_t{team.team_rank()} * team.league_size();
      bool is_due = own < sums.source.size() && sums.source.row(own) != sums.short_row(own);
      for (;;) {
        int n = is_due ? static_cast<int>(own) : INT_MAX;
        team.team_reduce(Kokkos::Min<int>(n));
        if (n == INT_MAX) return;
        is_due = is_due && n != own;
        sums.share(n, sums.source.row(n), Kokkos::TeamThreadRange(team, team.team_size()),
                   team.team_size(), Kokkos::PerTeam(team));
      }
    }
  };

  /// For a total of all rows, where a row's threads need not meet.
  struct ByShares {
    RowSums sums;
    int bits;

    KOKKOS_FUNCTION void operator()(std::int64_t thread, Sum& total) const {
      int const i = sums.source.row(thread >> bits);
      auto const first = static_cast<int>(thread & ((1 << bits) - 1));
      if (i >= 0) sums.add_share(thread >> bits, i, {first, 1 << bits}, total);
    }
  };

  static constexpr char const* label = "plesio::pairs::by_row";

  void run(ExecutionSpace const& exec) const {
    bool const has_lanes = Source::can_share && has_own_lanes<ExecutionSpace> && plan.lanes > 1;
    if (!has_lanes && plan.longest >= 0)
      spaces::for_each(label, exec, source.size(), ByThreads{*this});
    if constexpr (Source::can_share) {
      auto const rows = static_cast<int>(source.size());
      if constexpr (has_own_lanes<ExecutionSpace>) {
        if (has_lanes) spaces::for_rows(label, exec, rows, plan.lanes, ByLanes{*this});
      }
      if (plan.longest == INT_MAX || rows == 0) return;
      ByTeams const kernel{*this};
      int const most = Teams(exec, 1, 1).team_size_max(kernel, Kokkos::ParallelForTag());
      int size = plan.longest < 0 ? 128 : 512;
      while (size > 1 && (size > most || runs_on_host<ExecutionSpace>)) size /= 2;
      spaces::for_teams("plesio::pairs::by_team",
                        Teams(exec, plan.longest < 0 ? rows : divide_up(rows, size), size), kernel);
    }
  }

  /// `result` is what `Kokkos::parallel_reduce` takes.
  template <class Result>
  void reduce(ExecutionSpace const& exec, Result&& result) const {
    int bits = 0;
    while (1 << bits < (plan.longest < 0 ? spaces::device_team_size : plan.lanes)) ++bits;
    std::scoped_lock const lock(spaces::scratch_mutex());
    Kokkos::parallel_reduce(label, range(exec, source.size() << bits), ByShares{*this, bits},
                            std::forward<Result>(result));
  }
};

}  // namespace plesio::detail
