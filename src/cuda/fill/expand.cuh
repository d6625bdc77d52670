#pragma once

// How the kernels that fill a list from its hit masks find their rows.

#include <climits>

#include <plesio/cuda/launch_shape.hpp>

#include "cuda/fill/fill_order.hpp"
#include "cuda/launch/kernels.hpp"

namespace plesio::detail::cuda {

/// The part of a row that one search fills.
struct RowTask {
  search::RowAddress address;
  int begin;
  int count;
  /// In a CSR list, the place of its first entry.
  std::int64_t start;
};

/// The part of the calling thread's row `i`. It is empty beyond the last row, and if the list is
/// not to be filled from masks. The loads start before that is known.
__device__ inline RowTask task_of(search::SearchOutput const& output, std::int64_t i) {
  RowTask task{};
  Rows const& rows = output.rows;
  if (i < rows.size) {
    auto const row = static_cast<int>(i);
    task.address = output.masks.directory[toolkit::thread_index()];
    task.begin = output.part.begin(row);
    if (!rows.padded()) task.start = rows.offsets[i] + task.begin;
    // The last search ends where the next row starts, which lies in the sector that is read anyway.
    task.count = !rows.padded() && output.part.ends == rows.counts
                     ? static_cast<int>(rows.offsets[i + 1] - task.start)
                     : output.part.size(row);
  }
  if (!output.fills(Fill::masks)) return {};
  if (toolkit::thread_index() == 0) output.report->fill = Fill::masks;
  return task;
}

/// The calling thread's row, which may lie beyond the last.
__device__ inline int row_of_thread(ExpandParameters const& parameters) {
  search::CellGrid const& grid = parameters.i_grid;
  auto const n = static_cast<int>(min<std::int64_t>(toolkit::thread_index(), INT_MAX));
  if (!fills_by_point(grid, parameters.output) || parameters.output.report->deferred) return n;
  return n < grid.stats->points ? grid.indices[n] : INT_MAX;
}

}  // namespace plesio::detail::cuda
