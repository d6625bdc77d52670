#pragma once

#include <cstdint>

#include <plesio/neighbor_list.hpp>

namespace plesio::detail {

enum class Entries : std::uint8_t { whole, bare_indices };

/// A CSR copy of `list` in the same memory space, without spare room and with exact totals.
/// Waits for `exec`.
template <class ExecutionSpace>
ListStorage<typename ExecutionSpace::memory_space> compact(
    ExecutionSpace const& exec, NeighborList<typename ExecutionSpace::memory_space> const& list,
    Entries entries);

}  // namespace plesio::detail
