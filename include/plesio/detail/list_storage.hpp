#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <plesio/options.hpp>

namespace plesio::detail {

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

  std::int64_t pairs = 0;
  int size = 0;
  int max_count = 0;
  Options options;
};

/// The library's way into its own handles.
struct Access {
  template <class Handle>
  static auto& storage(Handle& handle) {
    return handle.storage_;
  }
};

}  // namespace plesio::detail
