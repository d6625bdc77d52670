#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/detail/loops/portable/row_walk.hpp>

namespace plesio::detail {

/// A Kokkos reducer for any type with `+=`, which needs no `reduction_identity`.
template <class Sum>
class Adder {
 public:
  using reducer = Adder;
  using value_type = Sum;
  using result_view_type =
      Kokkos::View<Sum, Kokkos::AnonymousSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  KOKKOS_FUNCTION explicit Adder(Sum& sum) : sum_(&sum) {}

  KOKKOS_FUNCTION void init(Sum& sum) const { sum = Sum{}; }
  KOKKOS_FUNCTION void join(PLESIO_JOINED Sum& sum, PLESIO_JOINED Sum const& more) const {
    const_cast<Sum&>(sum) += const_cast<Sum const&>(more);
  }
  [[nodiscard]] KOKKOS_FUNCTION Sum& reference() const { return *sum_; }
  [[nodiscard]] KOKKOS_FUNCTION result_view_type view() const { return result_view_type(sum_); }
  [[nodiscard]] KOKKOS_FUNCTION bool references_scalar() const { return true; }

 private:
  Sum* sum_;
};

/// The three kernels of `sum_per_particle`.
template <class ExecutionSpace, class Sum, class List, class Add, class Store>
struct RowSums {
  using Team = typename Kokkos::TeamPolicy<ExecutionSpace>::member_type;

  RowWalk<List> walk;
  Add add;
  Store store;

  KOKKOS_FUNCTION void add_share(int i, int worker, int workers, Sum& sum) const {
    walk.for_entries(i, worker, workers, [&](Neighbor const& neighbor) { add(i, neighbor, sum); });
  }

  /// `range` counts the `workers`.
  template <class Range, class Single>
  KOKKOS_FUNCTION void share(int i, Range const& range, int workers, Single const& one) const {
    Sum sum{};
    Kokkos::parallel_reduce(
        range, [&](int worker, Sum& part) { add_share(i, worker, workers, part); },
        Adder<Sum>(sum));
    Kokkos::single(one, [&] { store(i, sum); });
  }

  struct ByThreads {
    RowSums sums;

    KOKKOS_FUNCTION void operator()(std::int64_t n) const {
      int const i = sums.walk.row(n);
      if (i < 0) return;
      Sum sum{};
      sums.add_share(i, 0, 1, sum);
      sums.store(i, sum);
    }
  };

  struct ByLanes {
    RowSums sums;

    KOKKOS_FUNCTION void operator()(Team const& team, int n) const {
      int const i = sums.walk.row(n);
      if (i < 0) return;
      int const lanes = sums.walk.schedule.lanes;
      sums.share(i, Kokkos::ThreadVectorRange(team, lanes), lanes, Kokkos::PerThread(team));
    }
  };

  struct ByTeams {
    RowSums sums;

    KOKKOS_FUNCTION void operator()(Team const& team) const {
      int const i = sums.walk.row(team.league_rank());
      if (i < 0) return;
      sums.share(i, Kokkos::TeamThreadRange(team, team.team_size()), team.team_size(),
                 Kokkos::PerTeam(team));
    }
  };

  void run(ExecutionSpace const& exec) const {
    constexpr char const* label = "plesio::sum_per_particle";
    if (walk.schedule.workers == Workers::team) {
      Kokkos::parallel_for(label, team_per_row(exec, walk.size), ByTeams{*this});
    } else if (walk.schedule.lanes > 1) {
      spaces::for_rows(label, exec, walk.size, walk.schedule.lanes, ByLanes{*this});
    } else {
      Kokkos::parallel_for(label, range(exec, walk.size), ByThreads{*this});
    }
  }
};

}  // namespace plesio::detail
