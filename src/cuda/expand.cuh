#pragma once

// How the kernels that fill a list from its hit masks find their rows.

#include <climits>

#include <plesio/cuda/launch_shape.hpp>

#include "cuda/kernels.hpp"

namespace plesio::detail::cuda {

/// The part of a row that one search fills.
struct RowTask {
  search::RowAddress address;
  int begin;
  int count;
};

/// The part of row `i`. It is empty beyond the last row, and if the list is not to be filled from
/// masks. The loads start before that is known.
__device__ inline RowTask task_of(search::SearchOutput const& output, std::int64_t i) {
  RowTask task{};
  if (i < output.rows.size) {
    auto const row = static_cast<int>(i);
    task = {output.masks.directory[row], output.part.begin(row), output.part.size(row)};
  }
  if (!output.fills(Fill::masks)) return {};
  if (toolkit::thread_index() == 0) output.report->fill = Fill::masks;
  return task;
}

/// The calling thread's row of a CSR list, which may lie beyond the last. If the particles are
/// shuffled, threads go in the order of the points, so that a warp's rows share their neighbors.
__device__ inline int csr_row(ExpandParameters const& parameters) {
  search::GridStats const& stats = *parameters.i_grid.stats;
  auto const n = static_cast<int>(min<std::int64_t>(toolkit::thread_index(), INT_MAX));
  if (!stats.is_shuffled() || parameters.output.report->deferred) return n;
  return n < stats.points ? parameters.i_grid.indices[n] : INT_MAX;
}

}  // namespace plesio::detail::cuda
