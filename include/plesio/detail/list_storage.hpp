#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <plesio/detail/scope.hpp>
#include <plesio/options.hpp>

namespace plesio::detail {

/// What the host must read back to know a list.
struct Totals {
  std::int64_t pairs = 0;
  int max_count = 0;
  int active_rows = 0;
  int border_rows = 0;
};

/// The totals on the device, and what has gone wrong in builds that the host did not wait for.
struct Outcome {
  Totals totals;
  /// The capacity that would have been enough.
  int needed = 0;
  /// One more than the first `Fault`, and the particle that had it.
  int fault = 0;
  int offender = 0;
};

/// The data behind a `NeighborList`. Views may be larger than the list, so that a rebuild with a
/// few more particles or pairs fits.
template <class MemorySpace>
struct ListStorage {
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

  Kokkos::View<Outcome, MemorySpace> outcome;
  Kokkos::View<int, MemorySpace> overflow;

  Scope scope;
  Totals totals;
  /// Whether `totals` are only upper bounds, because the host has not waited for the build.
  bool pending = false;
  Options options;
};

/// The library's way into its own handles.
struct Access {
  template <class Handle>
  KOKKOS_FUNCTION static auto& storage(Handle& handle) {
    return handle.storage_;
  }
};

}  // namespace plesio::detail
