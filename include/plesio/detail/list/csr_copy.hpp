#pragma once

#include <cstdint>

#include <plesio/detail/list/listed_rows.hpp>
#include <plesio/neighbor_list.hpp>

namespace plesio::detail {

enum class Entries : std::uint8_t { whole, bare_indices };

/// The entries that `list` has now, even if a graph has rebuilt it. With a fixed capacity, this and
/// `csr_copy` wait for `exec`, and throw `InvalidInput` if the list's overflow flag is set.
template <class ExecutionSpace>
std::int64_t current_pairs(ExecutionSpace const& exec, ListOf<ExecutionSpace> const& list);

/// The rows of `list` at these positions, without cutoffs. Throws `InvalidInput` if it has entries,
/// and cannot be of them. It waits as the one before does.
template <class ExecutionSpace>
ListedRows measured_rows(ExecutionSpace const& exec, ListOf<ExecutionSpace> const& list,
                         EdgeSources const& sources);

/// A CSR copy of `list` in the same memory space, without spare room and with exact totals.
/// Waits for `exec`.
template <class ExecutionSpace>
ListStorage<typename ExecutionSpace::memory_space> csr_copy(ExecutionSpace const& exec,
                                                            ListOf<ExecutionSpace> const& list,
                                                            Entries entries);

/// Gives `list` the shape, the counts and the totals of its offsets, or throws `InvalidInput` with
/// their `name`.
void count_rows(ListStorage<Kokkos::HostSpace>& list, char const* name);

}  // namespace plesio::detail
