#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/neighbor_list.hpp>

namespace plesio {

/// A copy of `list` in host memory and in the CSR layout, with the same rows in the same order.
/// Waits for `exec`.
template <class ExecutionSpace>
[[nodiscard]] NeighborList<Kokkos::HostSpace> host_copy(
    ExecutionSpace const& exec, NeighborList<typename ExecutionSpace::memory_space> const& list);

}  // namespace plesio
