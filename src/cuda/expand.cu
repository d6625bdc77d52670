// Fills a list without shifts from its hit masks, 32 rows by 32 columns at a time. Each lane
// turns its row's bits into points. The warp then looks up their indices a row at a time, since a
// row's points lie close together and those of a column do not.

#include <plesio/cuda/launch_shape.hpp>

#include "cuda/expand.cuh"
#include "cuda/row_reader.cuh"

namespace plesio::detail::cuda {
namespace {

using compiled::build_block_size;
using Reader = RowReader<build_block_size>;

/// The lookups that a lane has in flight.
constexpr int depth = 16;

/// Where two lines of a CSR row go.
struct alignas(16) Target {
  int* first;
  /// For each line, a bit for each entry that is written.
  unsigned used[2];
};

/// One row's part of a square. The target keeps both rows and columns on different banks.
struct Line {
  uint4 quads[warp_size / search::quad_size];
  Target target;

  __device__ unsigned& entry(int column) { return reinterpret_cast<unsigned*>(quads)[column]; }

  /// The compiler would split this load in two, and shared memory is the bottleneck.
  __device__ Target load_target() const {
    Target copy{};
    std::uint64_t used = 0;
    asm volatile("ld.shared.v2.u64 {%0, %1}, [%2];"
                 : "=l"(copy.first), "=l"(used)
                 : "r"(ptx::shared_address(&target)));
    memcpy(copy.used, &used, sizeof used);
    return copy;
  }
};

struct BlockStorage {
  Rings<build_block_size> rings;
  Line lines[build_block_size];
};

/// A warp's 32 rows, a line of each at a time.
class Square {
 public:
  /// The calling lane's row is read as if `skew` more entries came first.
  __device__ Square(ExpandParameters const& parameters, BlockStorage& storage, RowTask const& row,
                    int skew)
      : reader_(storage.rings, parameters.output.masks.open(row.address),
                parameters.j_grid.positions.size, row.count, skew),
        indices_(parameters.j_grid.indices),
        // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): within a block.
        lines_(storage.lines + warp_in_block() * warp_size) {
    // Entries beyond a row's end are looked up too, so each must be a point.
#pragma unroll
    for (uint4& quad : own().quads) quad = {};
  }

  __device__ Line& line(int row) const { return lines_[row]; }
  __device__ Line& own() const { return lines_[lane_index()]; }

  /// Reads each row's next 32 points, or as many as any has `left`.
  __device__ void read(int left) {
    __syncwarp();
    uint4* quad = own().quads;  // NOLINT(misc-const-correctness): it is written.
#pragma unroll 1
    for (int n = 0; n < warp_size && any_lane(n < left); n += Reader::step) {
      unsigned points[Reader::step];
      reader_.read(points);
      *quad++ = {points[0], points[1], points[2], points[3]};
      *quad++ = {points[4], points[5], points[6], points[7]};
    }
    __syncwarp();
  }

  /// The indices in the lane's column, for some rows from `first` on.
  template <int rows>
  __device__ void look_up(int first, int (&indices)[rows]) const {
#pragma unroll
    for (int n = 0; n < rows; ++n)
      indices[n] = __ldg(indices_ + line(first + n).entry(lane_index()));
  }

 private:
  Reader reader_;
  int const* indices_;
  Line* lines_;
};

/// Turns the points in the first `columns` of a square into their indices. The other columns may
/// still hold indices.
__device__ void look_up_in_place(Square const& square, int columns) {
  if (lane_index() < columns) {
    int indices[warp_size];
    square.look_up(0, indices);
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
      int const entry = column < entries ? static_cast<int>(index) : search::no_neighbor;
      if (column++ < columns) store_streaming(place, entry);
      place += stride;
    }
  }
}

__global__ void __launch_bounds__(build_block_size, compiled::fill_blocks)
    expand_table(__grid_constant__ ExpandParameters const parameters) {
  __shared__ BlockStorage storage;
  ptx::follow_previous_kernel();
  search::Rows const& rows = parameters.output.rows;
  auto const i = toolkit::thread_index();
  RowTask const row = task_of(parameters.output, i);
  if (any_lane(!rows.holds(parameters.output.report->found) || i >= rows.table_rows)) return;

  // The first search of a build pads the table. Later ones write only their own entries.
  bool const pads = parameters.output.part.is_first();
  int const longest = warp_max(row.count);
  int const width = pads ? static_cast<int>(rows.capacity) : longest;
  Square square(parameters, storage, row, 0);
  int* place = rows.indices + i + row.begin * rows.column_stride;
  for (int first = 0; first < width; first += warp_size) {
    int const left = row.count - first;
    if (first < longest) {
      square.read(left);
      look_up_in_place(square, longest - first);
    }
    // With a constant number of columns, the stores need no condition.
    if (pads && first + warp_size <= width) {
      write_columns(square.own(), left, warp_size, place, rows.column_stride);
    } else {
      write_columns(square.own(), left, pads ? width - first : left, place, rows.column_stride);
    }
  }
}

/// The first entry of its first line that a row writes. Writing part of a sector reads the rest
/// from memory, unless that has just been written. So a row writes all of its first sector, if the
/// lane before will write over that with a later pair of lines.
__device__ int first_written(std::int64_t start, int skew, int count) {
  auto const end_before = __shfl_up_sync(all_lanes, start + count, 1);
  int const span_before = __shfl_up_sync(all_lanes, skew + count, 1);
  constexpr int sector_ints = 8;
  int const shared = skew % sector_ints;
  bool const covered =
      lane_index() > 0 && end_before == start && span_before >= 2 * warp_size + shared;
  return covered ? skew - shared : skew;
}

__global__ void __launch_bounds__(build_block_size, compiled::fill_blocks)
    expand_csr(__grid_constant__ ExpandParameters const parameters) {
  __shared__ BlockStorage storage;
  ptx::follow_previous_kernel();
  search::Rows const& rows = parameters.output.rows;
  RowTask const row = task_of(parameters.output, csr_row(parameters));
  int const count = row.count;
  std::int64_t const start = row.start;

  // A row's lines are the cache's own, and memory takes two in a row faster than two apart.
  int const skew = count > 0 ? static_cast<int>(start & (warp_size - 1)) : 0;
  Square square(parameters, storage, row, skew);
  int* target = rows.indices + (start - skew);
  unsigned begun = ~search::first_bits(first_written(start, skew, count));
  for (int left = count + skew; any_lane(left > 0); left -= 2 * warp_size) {
    square.read(left);
    square.own().target = {
        target, {begun & search::first_bits(left), search::first_bits(left - warp_size)}};
    int firsts[warp_size];
    square.look_up(0, firsts);
    square.read(left - warp_size);
#pragma unroll
    for (int first = 0; first < warp_size; first += depth) {
      int seconds[depth];
      square.look_up(first, seconds);
#pragma unroll
      for (int n = 0; n < depth; ++n) {
        Target const to = square.line(first + n).load_target();
        int* const place = to.first + lane_index();
        if ((to.used[0] & 1U << lane_index()) != 0) store_streaming(place, firsts[first + n]);
        if ((to.used[1] & 1U << lane_index()) != 0) store_streaming(place + warp_size, seconds[n]);
      }
    }
    target += std::ptrdiff_t{2} * warp_size;
    begun = all_lanes;
  }
}

constexpr auto threads = &toolkit::Tuning::build_block_size;
constexpr auto blocks = &toolkit::Tuning::fill_blocks;

}  // namespace

Kernel<ExpandParameters> const kernels::expand_table{cuda::expand_table,
                                                     {"plesio::expand_table", threads, blocks}};
Kernel<ExpandParameters> const kernels::expand_csr{cuda::expand_csr,
                                                   {"plesio::expand_csr", threads, blocks}};

}  // namespace plesio::detail::cuda
