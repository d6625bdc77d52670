// Turns a table that was filled by lines into a column-major one, in place, and pads it.

#include <plesio/cuda/launch_shape.hpp>

#include "cuda/device/ptx.cuh"
#include "cuda/device/warp.cuh"
#include "cuda/fill/fill_order.hpp"
#include "cuda/launch/kernels.hpp"

namespace plesio::detail::cuda {
namespace {

using compiled::build_block_size;

/// A warp takes a square of 32 rows and columns, in which the nth column has the line of the nth
/// row.
__global__ void __launch_bounds__(build_block_size)
    transpose_table(__grid_constant__ ExpandParameters const parameters) {
  // The spare column keeps both directions on different banks.
  __shared__ int squares[build_block_size / warp_size][warp_size][warp_size + 1];
  ptx::follow_previous_kernel();
  Rows const& rows = parameters.output.rows;
  if (!parameters.output.fills(Fill::masks) ||
      !fills_by_point(parameters.i_grid, parameters.output)) {
    return;
  }
  auto& square = squares[warp_in_block()];
  // Warps that run at the same time take the same columns, since memory is faster that way.
  auto const threads = rows.table_rows * (rows.capacity / warp_size);
  for (auto thread = toolkit::thread_index(); thread < threads; thread += toolkit::thread_count()) {
    auto const first = static_cast<int>(thread / rows.table_rows) * warp_size;
    auto const i = thread % rows.table_rows;
    int const count = i < rows.size ? rows.counts[i] : 0;
    int* const corner = rows.indices + i + first * rows.column_stride;
    int entries[warp_size];
#pragma unroll
    for (int n = 0; n < warp_size; ++n) {
      bool const exists = first + lane_index() < from_lane(count, n);
      entries[n] = exists ? corner[n * rows.column_stride] : no_neighbor;
    }
    __syncwarp();
#pragma unroll
    for (int n = 0; n < warp_size; ++n) square[n][lane_index()] = entries[n];
    __syncwarp();
#pragma unroll
    for (int n = 0; n < warp_size; ++n) {
      store_streaming(corner + n * rows.column_stride, square[lane_index()][n]);
    }
  }
}

}  // namespace

Kernel<ExpandParameters> const kernels::transpose_table{
    cuda::transpose_table, {"plesio::transpose_table", &toolkit::Tuning::build_block_size}};

}  // namespace plesio::detail::cuda
