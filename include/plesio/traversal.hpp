#pragma once

/// \file
/// Loops over all the entries of a `NeighborList`, in either layout. They queue kernels on `exec`
/// and, like Kokkos's own, wait only to reduce into a host variable. Rows outside
/// `Particles::active` are skipped. They throw `InvalidInput` if the schedule does not suit the
/// list.
///
/// Your functions may write what those of pair_loops.hpp may, unless the `Schedule` asks for lanes
/// or a team, which visit the entries of one row at the same time.

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <utility>

#include <plesio/detail/loops/portable/row_sums.hpp>
#include <plesio/neighbor_list.hpp>
#include <plesio/schedule.hpp>

namespace plesio {
namespace detail {

template <class MemorySpace>
RowWalk walk_of(ListStorage<MemorySpace> const& list, Part part);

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

/// `Source` is `EntryRows`, or their triplets.
template <class Sum, class Source, class ExecutionSpace, class MemorySpace, class Function,
          class Store = NoStore>
auto entry_loop(ExecutionSpace const& exec, NeighborList<MemorySpace> const& list,
                Schedule const& schedule, Function const& function, Store const& store = {}) {
  static_assert(Kokkos::SpaceAccessibility<ExecutionSpace, MemorySpace>::accessible,
                "the list must be in memory that the execution space can read");
  auto const& storage = Access::storage(list);
  if (!std::is_same_v<Source, EntryRows>) check_is_full(list.options(), "a loop over triplets");
  Adding<Function> const add{function};
  RowPlan const plan = plan_rows(storage, schedule, device_threads(exec),
                                 may_share_rows<ExecutionSpace, typename Source::Item, Sum>(add));
  Source source{};
  static_cast<RowWalk&>(source) = walk_of(storage, schedule.part);
  return RowSums<ExecutionSpace, Sum, Source, Adding<Function>, Store>{source, add, store, plan};
}

}  // namespace detail

/// Calls `visit(i, Neighbor)` for each entry.
template <class ExecutionSpace, class MemorySpace, class Visit>
void for_each_pair(ExecutionSpace const& exec, NeighborList<MemorySpace> const& list,
                   Visit const& visit, Schedule const& schedule = {}) {
  detail::entry_loop<detail::NoSum, detail::EntryRows>(exec, list, schedule, visit).run(exec);
}

/// Calls `visit(i, Neighbor, value&)` for each entry. `result` is a variable, a view of rank 0 or a
/// reducer, as for `Kokkos::parallel_reduce`.
template <class ExecutionSpace, class MemorySpace, class Visit, class Result>
void reduce_pairs(ExecutionSpace const& exec, NeighborList<MemorySpace> const& list,
                  Visit const& visit, Result&& result, Schedule const& schedule = {}) {
  using Sum = typename detail::Reduced<std::decay_t<Result>>::type;
  detail::entry_loop<Sum, detail::EntryRows>(exec, list, schedule, visit)
      .reduce(exec, std::forward<Result>(result));
}

/// Calls `visit(i, Neighbor, Neighbor)` once for each two entries of a row, the earlier one first.
/// The list must be full.
template <class ExecutionSpace, class MemorySpace, class Visit>
void for_each_triplet(ExecutionSpace const& exec, NeighborList<MemorySpace> const& list,
                      Visit const& visit, Schedule const& schedule = {}) {
  detail::entry_loop<detail::NoSum, detail::Triplets<detail::EntryRows>>(exec, list, schedule,
                                                                         visit)
      .run(exec);
}

/// Calls `visit(i, Neighbor, Neighbor, value&)` for the same triplets.
template <class ExecutionSpace, class MemorySpace, class Visit, class Result>
void reduce_triplets(ExecutionSpace const& exec, NeighborList<MemorySpace> const& list,
                     Visit const& visit, Result&& result, Schedule const& schedule = {}) {
  using Sum = typename detail::Reduced<std::decay_t<Result>>::type;
  detail::entry_loop<Sum, detail::Triplets<detail::EntryRows>>(exec, list, schedule, visit)
      .reduce(exec, std::forward<Result>(result));
}

/// For each row, calls `add(i, Neighbor, Sum&)` for its entries and then `store(i, Sum const&)`
/// once: a force loop without atomics. `Sum{}` must be zero, and `+=` must add.
template <class Sum, class ExecutionSpace, class MemorySpace, class Add, class Store>
void sum_per_particle(ExecutionSpace const& exec, NeighborList<MemorySpace> const& list,
                      Add const& add, Store const& store, Schedule const& schedule = {}) {
  detail::entry_loop<Sum, detail::EntryRows>(exec, list, schedule, add, store).run(exec);
}

}  // namespace plesio
