// Fills a plain list from the masks of word_search.cu, 32 rows by 32 columns at a time. Each lane
// turns its row's bits into points. The warp then looks up their indices a row at a time, since a
// row's points lie close together and those of a column do not.

#include <climits>

#include "cuda/kernels.cuh"
#include "cuda/row_reader.cuh"
#include "search/backend.hpp"

namespace plesio::detail {
namespace {

using compiled::build_block_size;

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
  Quad quads[warp_size / group_size];
  Target target;

  __device__ unsigned& entry(int column) { return reinterpret_cast<unsigned*>(quads)[column]; }

  /// The compiler would split this load in two, and shared memory is the bottleneck.
  __device__ Target load_target() const {
    Target copy{};
    std::uint64_t used = 0;
    asm volatile("ld.shared.v2.u64 {%0, %1}, [%2];"
                 : "=l"(copy.first), "=l"(used)
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(&target))));
    memcpy(copy.used, &used, sizeof used);
    return copy;
  }
};

struct BlockStorage {
  Rings rings;
  Line lines[build_block_size];
};

/// A warp's 32 rows, a line of each at a time.
class Square {
 public:
  /// The arguments are those of `RowReader`.
  __device__ Square(Job const& job, BlockStorage& storage, RowNote const& note, int count, int skew)
      : reader_(job, storage.rings, note, count, skew),
        indices_(point_indices(job.own.bins)),
        // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): within a block.
        lines_(storage.lines + warp_in_block() * warp_size) {
    // Entries beyond a row's end are looked up too, so each must be a point.
#pragma unroll
    for (Quad& quad : own().quads) quad = {};
  }

  __device__ Line& line(int row) const { return lines_[row]; }
  __device__ Line& own() const { return lines_[lane_index()]; }

  /// Reads each row's next 32 points, or as many as any has `left`.
  __device__ void read(int left) {
    __syncwarp();
    Quad* quad = own().quads;  // NOLINT(misc-const-correctness): it is written.
#pragma unroll 1
    for (int n = 0; n < warp_size && __any_sync(all_lanes, n < left); n += RowReader::step) {
      unsigned points[RowReader::step];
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
  RowReader reader_;
  int const* indices_;
  Line* lines_;
};

__device__ bool may_expand(Job const& job) {
  return may_run(job, Pass::fill) && has_all_words(job);
}

/// Turns the points of a square into their indices.
__device__ void look_up_in_place(Square const& square) {
#pragma unroll 1
  for (int first = 0; first < warp_size; first += depth) {
    int indices[depth];
    square.look_up(first, indices);
#pragma unroll
    for (int n = 0; n < depth; ++n) square.line(first + n).entry(lane_index()) = indices[n];
  }
  __syncwarp();
}

// Both kernels start their loads before they know whether they will run, and their stores ask the
// cache to keep the notes rather than the list.

__global__ void __launch_bounds__(build_block_size, compiled::fill_blocks)
    expand_table(Job const job, CudaScratch* /*scratch*/) {
  __shared__ BlockStorage storage;
  Rows const& rows = job.rows;
  auto const i = cuda::thread_index();
  auto const width = static_cast<int>(rows.capacity);
  bool const has_row = i < rows.size;
  int const count = has_row ? min(rows.counts[i], width) : 0;
  RowNote const note = has_row ? row_note(job.own.bins, static_cast<int>(i)) : RowNote{};
  if (!__all_sync(all_lanes, may_expand(job) && i < rows.table_rows)) return;

  Square square(job, storage, note, count, 0);
  int* place = rows.indices + i;
  for (int first = 0; first < width; first += warp_size) {
    int const left = count - first;
    if (__any_sync(all_lanes, left > 0)) {
      square.read(left);
      look_up_in_place(square);
    }
    int column = 0;
#pragma unroll
    for (Quad const quad : square.own().quads) {
      for (unsigned const index : {quad.x, quad.y, quad.z, quad.w}) {
        store_streaming(place, column++ < left ? static_cast<int>(index) : no_neighbor);
        place += rows.table_rows;
      }
    }
  }
}

/// The first entry of its first line that a row writes. Writing part of a sector reads the rest
/// from memory, unless that has just been written. So a row writes all of its first sector, if the
/// lane before will write over that with a later pair of lines.
__device__ int first_written(std::int64_t start, int skew, int count) {
  auto const end_before = __shfl_up_sync(all_lanes, start + count, 1);
  int const span_before = __shfl_up_sync(all_lanes, skew + count, 1);
  int const shared = skew % sector_ints;
  bool const covered =
      lane_index() > 0 && end_before == start && span_before >= 2 * warp_size + shared;
  return covered ? skew - shared : skew;
}

__global__ void __launch_bounds__(build_block_size, compiled::fill_blocks)
    expand_rows(Job const job, CudaScratch* /*scratch*/) {
  __shared__ BlockStorage storage;
  Rows const& rows = job.rows;
  Bins const& bins = job.own.bins;
  auto const key = static_cast<int>(min<std::int64_t>(cuda::thread_index(), INT_MAX));
  RowNote const note = key < job.own.positions.size ? row_note(bins, key) : RowNote{};
  if (!__all_sync(all_lanes, may_expand(job))) return;
  int i = key;
  if (!expands_by_index(job)) i = key < job.own.census->points ? point_indices(bins)[key] : INT_MAX;
  int const count = i < rows.size ? rows.counts[i] : 0;
  std::int64_t const start = i < rows.size ? rows.offsets[i] : 0;

  // A row's lines are the cache's own, and memory takes two in a row faster than two apart.
  int const skew = count > 0 ? static_cast<int>(start & (warp_size - 1)) : 0;
  Square square(job, storage, note, count, skew);
  int* target = rows.indices + (start - skew);
  unsigned begun = ~first_bits(first_written(start, skew, count));
  for (int left = count + skew; __any_sync(all_lanes, left > 0); left -= 2 * warp_size) {
    square.read(left);
    square.own().target = {
        target, {begun & first_bits(max(left, 0)), first_bits(max(left - warp_size, 0))}};
    int firsts[warp_size];
    square.look_up(0, firsts);
    square.read(left - warp_size);
#pragma unroll
    for (int row = 0; row < warp_size; row += depth) {
      int seconds[depth];
      square.look_up(row, seconds);
#pragma unroll
      for (int n = 0; n < depth; ++n) {
        Target const to = square.line(row + n).load_target();
        int* const place = to.first + lane_index();
        if ((to.used[0] & 1U << lane_index()) != 0) store_streaming(place, firsts[row + n]);
        if ((to.used[1] & 1U << lane_index()) != 0) store_streaming(place + warp_size, seconds[n]);
      }
    }
    target += std::ptrdiff_t{2} * warp_size;
    begun = all_lanes;
  }
}

constexpr auto block_size = &cuda::Tuning::build_block_size;
constexpr auto blocks = &cuda::Tuning::fill_blocks;

}  // namespace

Kernel const kernels::expand_table{"plesio::expand_table", detail::expand_table, block_size,
                                   blocks};
Kernel const kernels::expand_rows{"plesio::expand_rows", detail::expand_rows, block_size, blocks};

}  // namespace plesio::detail
