#include <Kokkos_Core.hpp>

#include <plesio/host_copy.hpp>

#include "driver/growth.hpp"
#include "driver/spaces.hpp"
#include "portable/rows.hpp"

namespace plesio {
namespace detail {
namespace {

/// A CSR copy of `list` in the same memory space, without spare room.
template <class ExecutionSpace, class MemorySpace>
ListStorage<MemorySpace> compact(ExecutionSpace const& exec,
                                 NeighborList<MemorySpace> const& list) {
  ListStorage<MemorySpace> copy;
  bool const shifts = list.options().shifts;
  reallocate(exec, copy.counts, "plesio::counts", list.size());
  reallocate(exec, copy.offsets, "plesio::offsets", list.size() + 1);
  reallocate(exec, copy.indices, "plesio::indices", list.pairs());
  reallocate(exec, copy.shifts, "plesio::shifts", shifts ? list.pairs() : 0);
  write_offsets(exec, {list.counts().data(), copy.offsets.data(), list.size()});
  Kokkos::parallel_for(
      "plesio::compact", range(exec, list.size()), KOKKOS_LAMBDA(int i) {
        copy.counts(i) = list.count(i);
        for (int k = 0; k < list.count(i); ++k) {
          auto const place = copy.offsets(i) + k;
          copy.indices(place) = list.neighbor(i, k);
          for (int a = 0; a < 3 && shifts; ++a) copy.shifts(place, a) = list.shift(i, k)[a];
        }
      });
  return copy;
}

template <class ExecutionSpace, class HostView, class View>
void move_to_host(ExecutionSpace const& exec, HostView& host, View const& view) {
  if constexpr (std::is_same_v<HostView, View>) {
    host = view;
  } else {
    host = HostView(Kokkos::view_alloc(Kokkos::WithoutInitializing, view.label()), view.extent(0));
    if (view.size() > 0) Kokkos::deep_copy(exec, host, view);
  }
}

}  // namespace
}  // namespace detail

template <class ExecutionSpace>
NeighborList<Kokkos::HostSpace> host_copy(
    ExecutionSpace const& exec, NeighborList<typename ExecutionSpace::memory_space> const& list) {
  auto const compacted = detail::compact(exec, list);
  NeighborList<Kokkos::HostSpace> result;
  auto& host = detail::Access::storage(result);
  detail::move_to_host(exec, host.counts, compacted.counts);
  detail::move_to_host(exec, host.offsets, compacted.offsets);
  detail::move_to_host(exec, host.indices, compacted.indices);
  detail::move_to_host(exec, host.shifts, compacted.shifts);
  detail::wait_for(exec);
  host.size = list.size();
  host.pairs = list.pairs();
  host.max_count = list.max_count();
  host.options = list.options();
  host.options.layout = Layout::csr;
  return result;
}

#define PLESIO_INSTANTIATE(Space)                                  \
  template NeighborList<Kokkos::HostSpace> host_copy(Space const&, \
                                                     NeighborList<Space::memory_space> const&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio
