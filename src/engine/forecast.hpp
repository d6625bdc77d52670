#pragma once

#include "search/cell_grid.hpp"

namespace plesio::detail {

/// The most pair tests that a search may take without a forecast: a fraction of a second's worth.
constexpr double quick_work(bool on_host) { return on_host ? 2e8 : 1e11; }

/// Estimates the list of `job` from random pairs, and throws `Error` with the bytes if it is
/// certain not to fit in free memory and the list's own. Each entry needs `further_bytes`
/// elsewhere. `job` has the geometry of the largest cutoff. Waits for `exec`.
template <class ExecutionSpace>
void forecast(ExecutionSpace const& exec, Job const& job, int further_bytes);

}  // namespace plesio::detail
