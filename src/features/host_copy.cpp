#include <Kokkos_Core.hpp>
#include <algorithm>
#include <climits>

#include <plesio/detail/list/csr_copy.hpp>
#include <plesio/error.hpp>
#include <plesio/host_copy.hpp>
#include <plesio/limits.hpp>

#include "base/message.hpp"
#include "engine/list/list_memory.hpp"
#include "features/list_views.hpp"
#include "rules/check_input.hpp"
#include "spaces/spaces.hpp"
#include "spaces/views.hpp"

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

engine::ListSnapshot features::copy_as_csr(Context const& context,
                                           engine::ListSnapshot const& source,
                                           engine::ListMemory& copy, Entries entries) {
  ListState& state = copy.state() = source.state;
  state.shared.pointer = std::make_shared<ListRecord>(source.state.record());
  state.options.layout = Layout::csr;
  state.options.capacity = 0;
  state.options.shifts = state.options.shifts && entries == Entries::whole;
  state.totals = engine::current_totals(*context.stream, source);
  state.pending = false;
  copy.allocate(ListArray::counts, state.shape.rows, 0);
  copy.allocate(ListArray::offsets, state.shape.rows + 1, 0);
  copy.allocate(ListArray::indices, state.totals.pairs, 0);
  if (state.options.shifts) copy.allocate(ListArray::shifts, state.totals.pairs, 0);

  engine::ListSnapshot result = copy.snapshot();
  search::Scanning scan{result.rows(), nullptr};
  scan.rows.counts = source.rows().counts;
  Buffer scratch("plesio::scan");
  search::run({*context.stream, scratch.reserve<search::KernelScratch>(*context.allocator, 1)},
              scan);
  spaces::for_each("plesio::csr_copy", *context.stream, state.shape.rows,
                   CopyRow{source.rows(), result.rows(), entries});
  context.stream->wait();
  result.arrays.at(static_cast<std::size_t>(ListArray::anchors)) = source[ListArray::anchors];
  return result;
}

template <class ExecutionSpace>
ListStorage<typename ExecutionSpace::memory_space> csr_copy(ExecutionSpace const& exec,
                                                            ListOf<ExecutionSpace> const& list,
                                                            Entries entries) {
  ListStorage<typename ExecutionSpace::memory_space> copy;
  features::ListViews views(exec, copy);
  features::copy_as_csr(spaces::context_of(exec), features::snapshot_of(Access::storage(list)),
                        views, entries);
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
NeighborList<Kokkos::HostSpace> host_copy(ExecutionSpace const& exec,
                                          ListOf<ExecutionSpace> const& list) {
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

namespace {

using detail::message;
using Storage = detail::ListStorage<Kokkos::HostSpace>;

void check_entries(Storage& list) {
  auto const pairs = static_cast<std::size_t>(list.totals.pairs);
  if (list.indices.size() != pairs || (list.options.shifts && list.shifts.extent(0) != pairs)) {
    throw InvalidInput(message("offsets end at ", pairs, ", but there are ", list.indices.size(),
                               " entries and ", list.shifts.extent(0), " shifts"));
  }
  for (std::size_t n = 0; n < pairs; ++n) {
    if (index_of(list.indices(n)) >= list.shape.particles) {
      throw InvalidInput(message("entry ", n, " is ", index_of(list.indices(n)), ", but there are ",
                                 list.shape.particles, " particles"));
    }
    list.shape.has_flags |= special_of(list.indices(n)) != 0;
  }
}

}  // namespace

void detail::count_rows(Storage& list, char const* name) {
  if (list.offsets.size() < 1 || list.offsets.size() > max_particles + 1 || list.offsets(0) != 0) {
    throw InvalidInput(
        message(name, " must start at 0, and describe at most ", max_particles, " rows"));
  }
  list.shape.rows = list.shape.particles = list.shape.owned = list.offsets.extent_int(0) - 1;
  detail::spaces::reallocate(Kokkos::DefaultHostExecutionSpace(), list.counts, "plesio::counts",
                             list.shape.rows);
  for (int i = 0; i < list.shape.rows; ++i) {
    if (list.offsets(i + 1) < list.offsets(i) || list.offsets(i + 1) - list.offsets(i) > INT_MAX) {
      throw InvalidInput(message(name, " gives row ", i, " an impossible length"));
    }
    list.counts(i) = static_cast<int>(list.offsets(i + 1) - list.offsets(i));
    list.totals.max_count = std::max(list.totals.max_count, list.counts(i));
  }
  list.totals.pairs = list.offsets(list.shape.rows);
}

NeighborList<Kokkos::HostSpace> host_list(CsrArrays const& arrays, Options const& options) {
  NeighborList<Kokkos::HostSpace> result;
  Storage& list = detail::Access::storage(result);
  list.options = options;
  list.options.layout = Layout::csr;
  list.options.capacity = 0;
  list.options.split = false;
  list.offsets = arrays.offsets;
  list.indices = arrays.indices;
  if (options.shifts) list.shifts = arrays.shifts;
  detail::count_rows(list, "CsrArrays::offsets");
  list.shape.has_flags = arrays.has_flags;
  check_entries(list);
  return result;
}

#define PLESIO_INSTANTIATE(Space)                                                       \
  template std::int64_t detail::current_pairs(Space const&, ListOf<Space> const&);      \
  template detail::ListedRows detail::measured_rows(Space const&, ListOf<Space> const&, \
                                                    detail::EdgeSources const&);        \
  template detail::ListStorage<Space::memory_space> detail::csr_copy(                   \
      Space const&, ListOf<Space> const&, detail::Entries);                             \
  template NeighborList<Kokkos::HostSpace> host_copy(Space const&, ListOf<Space> const&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
