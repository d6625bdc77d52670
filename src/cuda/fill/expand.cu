// Fills a list without shifts from its hit masks.

#include "cuda/fill/square.cuh"

namespace plesio::detail::cuda {
namespace {

using PointSquare = Square<RecordedFirsts>;

/// The calling lane's row is read as if `skew` more entries came first.
__device__ PointSquare square_for(ExpandParameters const& parameters, SquareStorage& storage,
                                  RowTask const& row, int skew) {
  search::RowMasks const masks = parameters.output.masks.open(row.address);
  return {storage,
          masks,
          {reinterpret_cast<uint4 const*>(masks.firsts)},
          parameters.j_grid.positions.size,
          row.count,
          skew};
}

/// Turns the points in the first `columns` of a square into their indices. The other columns may
/// still hold indices.
__device__ void look_up_in_place(PointSquare const& square, int const* table, int columns) {
  if (lane_index() < columns) {
    int indices[warp_size];
    square.look_up(table, 0, indices);
#pragma unroll
    for (int row = 0; row < warp_size; ++row) square.line(row).entry(lane_index()) = indices[row];
  }
  __syncwarp();
}

/// Writes the first `columns` of a line, with padding after its `entries`, and moves `place` on.
__device__ __forceinline__ void write_columns(Line const& line, int entries, int columns,
                                              int*& place, std::int64_t stride) {
  int column = 0;
#pragma unroll
  for (uint4 const quad : line.quads) {
    for (unsigned const index : {quad.x, quad.y, quad.z, quad.w}) {
      int const entry = column < entries ? static_cast<int>(index) : no_neighbor;
      if (column++ < columns) store_streaming(place, entry);
      place += stride;
    }
  }
}

/// Lines are written by whole sectors. `transpose_table` ignores what lies beyond a row's end.
__device__ void fill_by_lines(ExpandParameters const& parameters, SquareStorage& storage) {
  Rows const& rows = parameters.output.rows;
  int const i = row_of_thread(parameters);
  RowTask const row = task_of(parameters.output, i);
  PointSquare square = square_for(parameters, storage, row, 0);
  write_lines(square, parameters.j_grid.indices,
              rows.indices + rows.at(i & -warp_size, i % warp_size), warp_size * rows.column_stride,
              all_lanes, round_up(row.count, sector_ints));
}

__global__ void __launch_bounds__(build_block_size, compiled::fill_blocks)
    expand_table(__grid_constant__ ExpandParameters const parameters) {
  __shared__ SquareStorage storage;
  ptx::follow_previous_kernel();
  Rows const& rows = parameters.output.rows;
  if (any_lane(fills_by_point(parameters.i_grid, parameters.output) &&
               parameters.output.fills(Fill::masks))) {
    fill_by_lines(parameters, storage);
    return;
  }
  auto const i = toolkit::thread_index();
  RowTask const row = task_of(parameters.output, i);
  if (any_lane(!rows.holds(parameters.output.report->found) || i >= rows.table_rows)) return;

  // The first search of a build pads the table. Later ones write only their own entries.
  bool const pads = parameters.output.part.is_first();
  int const longest = warp_max(row.count);
  int const width = pads ? static_cast<int>(rows.capacity) : longest;
  PointSquare square = square_for(parameters, storage, row, 0);
  int* place = rows.indices + i + row.begin * rows.column_stride;
  for (int first = 0; first < width; first += warp_size) {
    int const left = row.count - first;
    if (first < longest) {
      square.read(left);
      look_up_in_place(square, parameters.j_grid.indices, longest - first);
    }
    // With a constant number of columns, the stores need no condition.
    if (pads && first + warp_size <= width) {
      write_columns(square.own(), left, warp_size, place, rows.column_stride);
    } else {
      write_columns(square.own(), left, pads ? width - first : left, place, rows.column_stride);
    }
  }
}

/// Rows of less than a line would leave most lanes idle, so a sector's worth of lanes writes each.
__device__ void write_short_rows(PointSquare& square, int const* indices, int* target, int count) {
  constexpr int teams = warp_size / sector_ints;
  int const team = lane_index() / sector_ints;
  square.own().target = {target, {search::first_bits(count), 0}};
  square.read(count);
#pragma unroll 1
  for (int first = 0; any_lane(first < count); first += sector_ints) {
    int const column = first + lane_index() % sector_ints;
    int found[sector_ints];
#pragma unroll
    for (int n = 0; n < sector_ints; ++n)
      found[n] = __ldg(indices + square.line(n * teams + team).entry(column));
#pragma unroll
    for (int n = 0; n < sector_ints; ++n) {
      Target const to = square.line(n * teams + team).load_target();
      if ((to.used[0] >> column & 1U) != 0) to.first[column] = found[n];
    }
  }
}

__global__ void __launch_bounds__(build_block_size, compiled::fill_blocks)
    expand_csr(__grid_constant__ ExpandParameters const parameters) {
  __shared__ SquareStorage storage;
  ptx::follow_previous_kernel();
  RowTask const task = task_of(parameters.output, row_of_thread(parameters));
  if (!any_lane(task.count > warp_size)) {
    PointSquare square = square_for(parameters, storage, task, 0);
    write_short_rows(square, parameters.j_grid.indices, parameters.output.rows.indices + task.start,
                     task.count);
    return;
  }
  SkewedRow const row(task.start, task.count, 2 * warp_size);
  PointSquare square = square_for(parameters, storage, task, row.skew);
  write_lines(square, parameters.j_grid.indices,
              parameters.output.rows.indices + (task.start - row.skew), warp_size, row.begun,
              task.count + row.skew);
}

constexpr auto threads = &toolkit::Tuning::build_block_size;
constexpr auto blocks = &toolkit::Tuning::fill_blocks;

}  // namespace

Kernel<ExpandParameters> const kernels::expand_table{cuda::expand_table,
                                                     {"plesio::expand_table", threads, blocks}};
Kernel<ExpandParameters> const kernels::expand_csr{cuda::expand_csr,
                                                   {"plesio::expand_csr", threads, blocks}};

}  // namespace plesio::detail::cuda
