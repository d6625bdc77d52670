#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <plesio/detail/list/list_state.hpp>

namespace plesio::detail {

/// The data behind a `NeighborList`. Views may be larger than the list, so that a rebuild with a
/// few more particles or pairs fits.
template <class MemorySpace>
struct ListStorage : ListState {
  using TableLayout = std::conditional_t<std::is_same_v<MemorySpace, Kokkos::HostSpace>,
                                         Kokkos::LayoutRight, Kokkos::LayoutLeft>;

  Kokkos::View<int*, MemorySpace> counts;

  Kokkos::View<std::int64_t*, MemorySpace> offsets;
  Kokkos::View<int*, MemorySpace> indices;
  Kokkos::View<int* [3], Kokkos::LayoutRight, MemorySpace> shifts;

  Kokkos::View<int**, TableLayout, MemorySpace> table;
  Kokkos::View<int** [3], TableLayout, MemorySpace> shift_table;

  Kokkos::View<int*, MemorySpace> inner_counts;
  Kokkos::View<int*, MemorySpace> border_rows;
  Kokkos::View<int*, MemorySpace> active_rows;
  Kokkos::View<double*, MemorySpace> kth_distances;
  Kokkos::View<Vector*, MemorySpace> anchors;

  Kokkos::View<Outcome, MemorySpace> outcome;
  Kokkos::View<int, MemorySpace> overflow;
};

/// The library's way into its own handles.
struct Access {
  template <class Handle>
  KOKKOS_FUNCTION static auto& storage(Handle& handle) {
    return handle.storage_;
  }
};

}  // namespace plesio::detail
