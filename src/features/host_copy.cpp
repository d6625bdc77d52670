#include <Kokkos_Core.hpp>

#include <plesio/detail/compact.hpp>
#include <plesio/host_copy.hpp>

#include "engine/completion.hpp"
#include "engine/list_room.hpp"
#include "kokkos/spaces.hpp"
#include "portable/rows.hpp"

namespace plesio {
namespace detail {

namespace {

struct CopyRow {
  Rows source;
  Rows rows;
  Entries entries;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    rows.counts[i] = source.counts[i];
    for (int k = 0; k < source.counts[i]; ++k) {
      int const entry = source.indices[source.at(i, k)];
      rows.store(rows.at(i, k), entries == Entries::whole ? entry : index_of(entry),
                 source.shift(source.at(i, k)));
    }
  }
};

}  // namespace

template <class ExecutionSpace>
ListStorage<typename ExecutionSpace::memory_space> compact(
    ExecutionSpace const& exec, NeighborList<typename ExecutionSpace::memory_space> const& list,
    Entries entries) {
  auto const& source = Access::storage(list);
  ListStorage<typename ExecutionSpace::memory_space> copy;
  copy.scope = source.scope;
  copy.totals = source.totals;
  copy.options = source.options;
  copy.options.layout = Layout::csr;
  copy.options.capacity = 0;
  copy.options.shifts = source.options.shifts && entries == Entries::whole;
  if (source.options.capacity > 0) {
    copy.totals = read_back(exec, source.outcome.data()).totals;
    note_row_lists(copy, Totals(copy.totals));
  }
  reallocate(exec, copy.counts, "plesio::counts", list.size());
  reallocate(exec, copy.offsets, "plesio::offsets", list.size() + 1);
  reallocate(exec, copy.indices, "plesio::indices", copy.totals.pairs);
  if (copy.options.shifts) reallocate(exec, copy.shifts, "plesio::shifts", copy.totals.pairs);
  write_offsets(exec, {source.counts.data(), copy.offsets.data(), list.size()});
  Kokkos::parallel_for("plesio::compact", range(exec, list.size()),
                       CopyRow{rows_of(source), rows_of(copy), entries});
  wait_for(exec);
  return copy;
}

namespace {

template <class ExecutionSpace, class HostView, class View>
void copy_to_host(ExecutionSpace const& exec, HostView& host, View const& view) {
  host = HostView(Kokkos::view_alloc(Kokkos::WithoutInitializing, "plesio::host_copy"),
                  view.extent(0));
  if (view.size() > 0) Kokkos::deep_copy(exec, host, view);
}

/// For a view that nothing else refers to.
template <class ExecutionSpace, class HostView, class View>
void move_to_host(ExecutionSpace const& exec, HostView& host, View const& view) {
  if constexpr (std::is_same_v<HostView, View>) {
    host = view;
  } else {
    copy_to_host(exec, host, view);
  }
}

}  // namespace
}  // namespace detail

template <class ExecutionSpace>
NeighborList<Kokkos::HostSpace> host_copy(
    ExecutionSpace const& exec, NeighborList<typename ExecutionSpace::memory_space> const& list) {
  auto const& source = detail::Access::storage(list);
  auto const compacted = detail::compact(exec, list, detail::Entries::whole);
  NeighborList<Kokkos::HostSpace> result;
  auto& host = detail::Access::storage(result);
  detail::move_to_host(exec, host.counts, compacted.counts);
  detail::move_to_host(exec, host.offsets, compacted.offsets);
  detail::move_to_host(exec, host.indices, compacted.indices);
  detail::move_to_host(exec, host.shifts, compacted.shifts);
  detail::copy_to_host(exec, host.inner_counts, source.inner_counts);
  detail::copy_to_host(exec, host.border_rows, source.border_rows);
  detail::copy_to_host(exec, host.active_rows, source.active_rows);
  host.scope = compacted.scope;
  host.totals = compacted.totals;
  host.options = compacted.options;
  if (host.scope.has_active) {
    // A prune of the copy takes the number of active rows from here.
    host.outcome = decltype(host.outcome)("plesio::outcome");
    host.outcome().totals = host.totals;
  }
  detail::wait_for(exec);
  return result;
}

#define PLESIO_INSTANTIATE(Space)                                               \
  template detail::ListStorage<Space::memory_space> detail::compact(            \
      Space const&, NeighborList<Space::memory_space> const&, detail::Entries); \
  template NeighborList<Kokkos::HostSpace> host_copy(Space const&,              \
                                                     NeighborList<Space::memory_space> const&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio
