#pragma once

// A fill goes 32 rows by 32 columns at a time. Each lane turns its row's bits into numbers. The
// warp then looks those up a row at a time, since a row's points lie close together and those of a
// column do not.

#include <climits>
#include <cstdint>

#include <plesio/cuda/launch_shape.hpp>

#include "cuda/fill/fill_order.hpp"
#include "cuda/fill/row_reader.cuh"
#include "cuda/launch/kernels.hpp"

namespace plesio::detail::cuda {

using compiled::build_block_size;

/// Where two lines of a row go.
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

struct SquareStorage {
  Rings<build_block_size> rings;
  Line lines[build_block_size];
};

/// A warp's 32 rows, a line of each at a time.
template <class Firsts>
class Square {
  using Reader = RowReader<build_block_size, Firsts>;

 public:
  /// The last arguments are those of the calling lane's `RowReader`.
  __device__ Square(SquareStorage& storage, search::RowMasks const& row, Firsts const& firsts,
                    int points, int count, int skew)
      : reader_(storage.rings, row, firsts, points, count, skew),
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

  /// What `table` has for the points in the lane's column, for some rows from `first` on.
  template <int rows>
  __device__ void look_up(int const* table, int first, int (&found)[rows]) const {
#pragma unroll
    for (int n = 0; n < rows; ++n) found[n] = __ldg(table + line(first + n).entry(lane_index()));
  }

 private:
  Reader reader_;
  Line* lines_;
};

/// Writes the calling lane's row to lines that are `pitch` apart, up to the entry before `left`. Of
/// its first line it writes only what has `begun`. Memory takes two lines in a row faster than two
/// apart.
template <class Firsts, class Pitch>
__device__ __forceinline__ void write_lines(Square<Firsts>& square, int const* indices, int* target,
                                            Pitch pitch, unsigned begun, int left) {
  // The lookups that a lane has in flight.
  constexpr int depth = 16;
  for (; any_lane(left > 0); left -= 2 * warp_size) {
    square.read(left);
    square.own().target = {
        target, {begun & search::first_bits(left), search::first_bits(left - warp_size)}};
    int firsts[warp_size];
    square.look_up(indices, 0, firsts);
    square.read(left - warp_size);
#pragma unroll
    for (int first = 0; first < warp_size; first += depth) {
      int seconds[depth];
      square.look_up(indices, first, seconds);
#pragma unroll
      for (int n = 0; n < depth; ++n) {
        Target const to = square.line(first + n).load_target();
        int* const place = to.first + lane_index();
        if ((to.used[0] & 1U << lane_index()) != 0) store_streaming(place, firsts[first + n]);
        if ((to.used[1] & 1U << lane_index()) != 0) store_streaming(place + pitch, seconds[n]);
      }
    }
    target += std::ptrdiff_t{2} * pitch;
    begun = all_lanes;
  }
}

inline constexpr int sector_ints = 8;

/// The calling lane's CSR row, in lines that are the cache's own.
struct SkewedRow {
  /// How many places of its first line come before it.
  int skew;
  /// A bit for each entry of that line that it writes.
  unsigned begun;

  /// Writing part of a sector reads the rest from memory, unless that has just been written. So a
  /// row writes all of its first sector, if the lane before will write over that later. The warp
  /// writes so many `entries` of each row in turn.
  __device__ SkewedRow(std::int64_t start, int count, int entries)
      : skew(count > 0 ? static_cast<int>(start & (warp_size - 1)) : 0) {
    auto const end_before = __shfl_up_sync(all_lanes, start + count, 1);
    int const span_before = __shfl_up_sync(all_lanes, skew + count, 1);
    int const shared = skew % sector_ints;
    bool const covered = lane_index() > 0 && end_before == start && span_before >= entries + shared;
    begun = ~search::first_bits(covered ? skew - shared : skew);
  }
};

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
