#pragma once

// How a warp turns its lanes' masks into a piece of a row.

#include "cuda/row_writer.cuh"
#include "cuda/tile_stage.cuh"

namespace plesio::detail {

/// What all lanes need to know about one of a tile's rows.
struct alignas(16) RowState {
  /// The start of the line of 32 columns in which the row continues.
  int* line;
  int found;
  int index;
};

/// If `condition` is not zero, stores `value` at a shared-memory address and advances it. From C++
/// the compiler makes three instructions of this rather than two, in the search's innermost loop.
__device__ inline void push_if(unsigned condition, unsigned& address, int value) {
  asm volatile(
      "{ .reg .pred p; setp.ne.u32 p, %1, 0; @p st.shared.u32 [%0], %2; @p add.u32 %0, %0, 4; }"
      : "+r"(address)
      : "r"(condition), "r"(value)
      : "memory");
}

/// Each lane has consecutive candidates, so a row comes out in stencil order, as coalesced stores.
class RowEmitter {
 public:
  /// `hits` is shared memory for a warp's candidates and 32 more.
  __device__ RowEmitter(Job const& job, int* hits) : job_(job), hits_(hits), writer_(job.rows) {}

  /// Row `i`, which begins at `start` and has `found` entries.
  __device__ RowState state(int i, std::int64_t start, int found) const {
    return {job_.rows.indices + writer_.at(start, found - found % warp_size), found, i};
  }

  /// Stores one entry, if the row has room for it.
  __device__ void store(RowState const& row, int column, int entry, Shift const& shift) const {
    if (column >= writer_.columns()) return;
    auto const line = row.line - job_.rows.indices;
    job_.rows.store(writer_.at(line, column - (row.found - row.found % warp_size)), entry, shift);
  }

  /// Appends those of the lanes' `indices` that are in their masks, and returns how many they are.
  template <int count>
  __device__ int emit(int const (&indices)[count], unsigned mask, RowState const& row) const {
    int const total = compact<count>(mask, row, [&](int k) { return indices[k]; });
    copy_hits(row.line + lane_index(), skew(row), stop(row, total));
    __syncwarp();
    return total;
  }

  /// The same with shifts. The lane's candidates are staged from `first` on.
  template <int count, class Stage>
  __device__ int emit_with_shifts(Stage const& stage, int first, unsigned mask,
                                  RowState const& row) const {
    int const total = compact<count>(mask, row, [&](int k) { return first + k; });
#pragma unroll 1
    for (int n = skew(row) + lane_index(); n < stop(row, total); n += warp_size) {
      int const j = stage.points[hits_[n]].index;
      store(row, row.found - skew(row) + n, j,
            pair_shift(job_, row.index, j, stage.image(hits_[n])));
    }
    __syncwarp();
    return total;
  }

 private:
  /// Hits are staged at their places in the row's lines.
  __device__ static int skew(RowState const& row) {
    return static_cast<int>(static_cast<unsigned>(row.found) % warp_size);
  }
  __device__ int stop(RowState const& row, int total) const {
    return skew(row) + min(total, writer_.columns() - row.found);
  }

  template <int count, class Value>
  __device__ int compact(unsigned mask, RowState const& row, Value value) const {
    int const end = inclusive_sum(__popc(mask));
    int const total = from_lane(end, warp_size - 1);
    auto hit =
        static_cast<unsigned>(__cvta_generic_to_shared(hits_ + skew(row) + end - __popc(mask)));
#pragma unroll
    for (int k = 0; k < count; ++k) push_if(mask & (1U << k), hit, value(k));
    __syncwarp();
    return total;
  }

  /// Copies the staged hits from `begin` to `end` into consecutive lines.
  __device__ void copy_hits(int* line, int begin, int end) const {
    __builtin_assume(__isGlobal(line));
    int const lane = lane_index();
    auto const stride = writer_.line_stride();
    // Most rows end within three lines, and straight code keeps those loads in flight together.
    int const hits[] = {hits_[lane], hits_[warp_size + lane], hits_[2 * warp_size + lane]};
    if (lane >= begin && lane < end) line[0] = hits[0];
    if (warp_size + lane < end) line[stride] = hits[1];
    if (2 * warp_size + lane < end) line[2 * stride] = hits[2];
    line += 2 * stride;
#pragma unroll 1
    for (int n = 3 * warp_size; n < end; n += warp_size) {
      line += stride;
      if (n + lane < end) *line = hits_[n + lane];
    }
  }

  Job const& job_;
  int* hits_;
  RowWriter writer_;
};

}  // namespace plesio::detail
