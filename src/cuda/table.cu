// Turns the blocks of a padded table from the search's order (see RowWriter) into column-major.

#include "cuda/kernels.cuh"
#include "cuda/words.cuh"

namespace plesio::detail {
namespace {

using compiled::build_block_size;

static_assert(table_block == warp_size, "a lane serves one row, and then one column");

/// One word of padding per line keeps both the lines and the columns on 32 different banks.
using Square = int[table_block][table_block + 1];

/// Transposes the block at `corner`. Each lane says how many of its row's entries lie in the block;
/// the others become `padding`, and are never read.
__device__ void transpose_block(int* corner, std::int64_t pitch, int used, int padding,
                                Square& square) {
  int const lane = lane_index();
  int values[table_block];
#pragma unroll
  for (int line = 0; line < table_block; ++line) {
    values[line] = lane < from_lane(used, line) ? corner[line * pitch + lane] : padding;
  }
#pragma unroll
  for (int line = 0; line < table_block; ++line) square[line][lane] = values[line];
  __syncwarp();
#pragma unroll
  for (int line = 0; line < table_block; ++line) corner[line * pitch + lane] = square[lane][line];
  __syncwarp();
}

__global__ void __launch_bounds__(build_block_size)
    transpose_table(Job const job, CudaScratch* /*scratch*/) {
  __shared__ Square squares[build_block_size / warp_size];
  Rows const& rows = job.rows;
  if (has_all_words(job)) return;
  Square& square = squares[threadIdx.x / warp_size];
  auto const threads = rows.table_rows * (rows.capacity / table_block);
  for (auto thread = cuda::thread_index(); thread < threads; thread += cuda::thread_count()) {
    auto const column = thread / rows.table_rows * table_block;
    auto const i = thread % rows.table_rows;
    int const used = i < rows.size ? rows.counts[i] - static_cast<int>(column) : 0;
    auto const corner = rows.at(i - lane_index(), column);
    int const planes = rows.shifts != nullptr ? 4 : 1;
    for (int plane = 0; plane < planes; ++plane) {
      int* const data =
          plane == 0 ? rows.indices : rows.shifts + (plane - 1) * rows.shift_axis_stride;
      transpose_block(data + corner, rows.table_rows, used, plane == 0 ? no_neighbor : 0, square);
    }
  }
}

}  // namespace

Kernel const kernels::transpose_table{"plesio::transpose_table", detail::transpose_table,
                                      &cuda::Tuning::build_block_size};

}  // namespace plesio::detail
