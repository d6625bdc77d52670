#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/neighbor_list.hpp>

namespace plesio {

/// A copy of `list` in host memory and in the CSR layout, with the same rows in the same order.
/// Waits for `exec`. Throws `InvalidInput` if the list's overflow flag is set.
template <class ExecutionSpace>
[[nodiscard]] NeighborList<Kokkos::HostSpace> host_copy(ExecutionSpace const& exec,
                                                        ListOf<ExecutionSpace> const& list);

/// The arrays of a CSR list on the host, as `NeighborList` describes them.
struct CsrArrays {
  Kokkos::View<std::int64_t*, Kokkos::HostSpace> offsets;
  Kokkos::View<int*, Kokkos::HostSpace> indices;
  Kokkos::View<int* [3], Kokkos::LayoutRight, Kokkos::HostSpace> shifts;
  /// Whether the list was built to flag special partners, even if no entry has a flag.
  bool has_flags = false;
};

/// A list with a row for each particle that shares `arrays`, such as rows gathered from several
/// ranks. `options` say what it holds. Throws `InvalidInput` if the arrays do not agree.
[[nodiscard]] NeighborList<Kokkos::HostSpace> host_list(CsrArrays const& arrays,
                                                        Options const& options);

}  // namespace plesio
