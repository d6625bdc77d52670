#include <Kokkos_Core.hpp>

#include <plesio/detail/list/csr_copy.hpp>
#include <plesio/host_copy.hpp>

#include "engine/list/totals.hpp"
#include "features/list_views.hpp"
#include "portable/rows.hpp"
#include "rules/check_input.hpp"
#include "spaces/spaces.hpp"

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
std::int64_t current_pairs(ExecutionSpace const& exec, ListOf<ExecutionSpace> const& list) {
  return engine::current_totals(spaces::SpaceStream<ExecutionSpace>(exec),
                                features::snapshot_of(Access::storage(list)))
      .pairs;
}

template <class ExecutionSpace>
ListedRows measured_rows(ExecutionSpace const& exec, ListOf<ExecutionSpace> const& list,
                         EdgeSources const& sources) {
  if (current_pairs(exec, list) > 0) rules::check_sources(Access::storage(list).shape, sources);
  ListedRows listed = features::snapshot_of(Access::storage(list)).listed(sources);
  listed.anchors.any_far = nullptr;
  return listed;
}

template <class ExecutionSpace>
ListStorage<typename ExecutionSpace::memory_space> csr_copy(
    ExecutionSpace const& exec, NeighborList<typename ExecutionSpace::memory_space> const& list,
    Entries entries) {
  auto const& source = Access::storage(list);
  ListStorage<typename ExecutionSpace::memory_space> copy;
  copy.shape = source.shape;
  copy.anchors = source.anchors;
  copy.shared.pointer = std::make_shared<ListRecord>(source.record());
  copy.options = source.options;
  copy.options.layout = Layout::csr;
  copy.options.capacity = 0;
  copy.options.shifts = source.options.shifts && entries == Entries::whole;
  Context const context = spaces::context_of(exec);
  copy.totals = engine::current_totals(*context.stream, features::snapshot_of(source));
  spaces::reallocate(exec, copy.counts, "plesio::counts", list.size());
  spaces::reallocate(exec, copy.offsets, "plesio::offsets", list.size() + 1);
  spaces::reallocate(exec, copy.indices, "plesio::indices", copy.totals.pairs);
  if (copy.options.shifts)
    spaces::reallocate(exec, copy.shifts, "plesio::shifts", copy.totals.pairs);
  Buffer scratch("plesio::scan");
  Rows const from = features::snapshot_of(source).rows();
  Rows const to = features::snapshot_of(copy).rows();
  Rows counted = to;
  counted.counts = from.counts;
  portable::scan_counts<ExecutionSpace>(
      {*context.stream, scratch.reserve<search::KernelScratch>(*context.allocator, 1)}, counted,
      nullptr);
  spaces::for_each("plesio::csr_copy", exec, list.size(), CopyRow{from, to, entries});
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
  auto const copy = detail::csr_copy(exec, list, detail::Entries::whole);
  NeighborList<Kokkos::HostSpace> result;
  auto& host = detail::Access::storage(result);
  detail::move_to_host(exec, host.counts, copy.counts);
  detail::move_to_host(exec, host.offsets, copy.offsets);
  detail::move_to_host(exec, host.indices, copy.indices);
  detail::move_to_host(exec, host.shifts, copy.shifts);
  detail::copy_to_host(exec, host.inner_counts, source.inner_counts);
  detail::copy_to_host(exec, host.border_rows, source.border_rows);
  detail::copy_to_host(exec, host.active_rows, source.active_rows);
  detail::copy_to_host(exec, host.kth_distances, source.kth_distances);
  detail::copy_to_host(exec, host.anchors, source.anchors);
  static_cast<detail::ListState&>(host) = copy;
  if (host.shape.has_active) {
    // A prune of the copy takes the number of active rows from here.
    host.outcome = decltype(host.outcome)("plesio::outcome");
    host.outcome().totals = host.totals;
  }
  detail::wait_for(exec);
  return result;
}

#define PLESIO_INSTANTIATE(Space)                                                       \
  template std::int64_t detail::current_pairs(Space const&, ListOf<Space> const&);      \
  template detail::ListedRows detail::measured_rows(Space const&, ListOf<Space> const&, \
                                                    detail::EdgeSources const&);        \
  template detail::ListStorage<Space::memory_space> detail::csr_copy(                   \
      Space const&, NeighborList<Space::memory_space> const&, detail::Entries);         \
  template NeighborList<Kokkos::HostSpace> host_copy(Space const&,                      \
                                                     NeighborList<Space::memory_space> const&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
