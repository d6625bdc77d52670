#pragma once

// What the loops of traversal.hpp share.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <plesio/detail/loops/portable/row_sums.hpp>
#include <plesio/neighbor_list.hpp>

namespace plesio::detail {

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

}  // namespace plesio::detail
