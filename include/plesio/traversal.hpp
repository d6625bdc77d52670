#pragma once

// Parallel loops over a list, in either layout. They queue one kernel on `exec` and, like Kokkos's
// own, wait only to reduce into a host variable. Rows outside `Particles::active` are skipped.
// They throw `InvalidInput` if the schedule does not suit the list.

#include <Kokkos_Core.hpp>
#include <utility>

#include <plesio/detail/loops/portable/row_sums.hpp>
#include <plesio/detail/loops/portable/row_walk.hpp>
#include <plesio/neighbor_list.hpp>
#include <plesio/schedule.hpp>

namespace plesio {

/// Calls `visit(i, Neighbor)` for each entry. Entries of one row may be visited at the same time,
/// unless the workers are `thread`.
template <class ExecutionSpace, class MemorySpace, class Visit>
void for_each_pair(ExecutionSpace const& exec, NeighborList<MemorySpace> const& list,
                   Visit const& visit, Schedule const& schedule = {}) {
  detail::visit_entries<false>("plesio::for_each_pair", exec, list, schedule, visit);
}

/// Calls `visit(i, Neighbor, value&)` for each entry. `result` is a variable, a view of rank 0 or a
/// reducer, as for `Kokkos::parallel_reduce`.
template <class ExecutionSpace, class MemorySpace, class Visit, class Result>
void reduce_pairs(ExecutionSpace const& exec, NeighborList<MemorySpace> const& list,
                  Visit const& visit, Result&& result, Schedule const& schedule = {}) {
  detail::visit_entries<false>("plesio::reduce_pairs", exec, list, schedule, visit,
                               std::forward<Result>(result));
}

/// Calls `visit(i, Neighbor, Neighbor)` once for each two entries of a row, the earlier one first.
/// The list must be full.
template <class ExecutionSpace, class MemorySpace, class Visit>
void for_each_triplet(ExecutionSpace const& exec, NeighborList<MemorySpace> const& list,
                      Visit const& visit, Schedule const& schedule = {}) {
  detail::visit_entries<true>("plesio::for_each_triplet", exec, list, schedule, visit);
}

/// Calls `visit(i, Neighbor, Neighbor, value&)` for the same triplets.
template <class ExecutionSpace, class MemorySpace, class Visit, class Result>
void reduce_triplets(ExecutionSpace const& exec, NeighborList<MemorySpace> const& list,
                     Visit const& visit, Result&& result, Schedule const& schedule = {}) {
  detail::visit_entries<true>("plesio::reduce_triplets", exec, list, schedule, visit,
                              std::forward<Result>(result));
}

/// For each row, calls `add(i, Neighbor, Sum&)` for its entries and then `store(i, Sum const&)`
/// once: a force loop without atomics. `Sum{}` must be zero, and `+=` must add.
template <class Sum, class ExecutionSpace, class MemorySpace, class Add, class Store>
void sum_per_particle(ExecutionSpace const& exec, NeighborList<MemorySpace> const& list,
                      Add const& add, Store const& store, Schedule const& schedule = {}) {
  using Sums = detail::RowSums<ExecutionSpace, Sum, NeighborList<MemorySpace>, Add, Store>;
  Sums{{exec, list, schedule}, add, store}.run(exec);
}

}  // namespace plesio
