#pragma once

// How a warp collects the candidates of one tile in shared memory.

#include <cub/warp/warp_scan.cuh>

#include "core/stencil.hpp"
#include "cuda/warp.cuh"

namespace plesio::detail {

static_assert(tile_size == warp_size, "each lane keeps the state of one of a tile's rows");

/// The sum of `value` over the lanes up to and including the caller's.
__device__ inline int inclusive_sum(int value) {
  // On a whole warp CUB scans by shuffles, and its storage is empty.
  cub::WarpScan<int>::TempStorage storage;
  cub::WarpScan<int>(storage).InclusiveSum(value, value);
  return value;
}

/// A `Point` as shared memory holds it.
struct alignas(16) StagedPoint {
  compiled::SharedCoordinate x;
  compiled::SharedCoordinate y;
  compiled::SharedCoordinate z;
  int index;
};

/// One warp's candidates. The stencil is walked 32 entries at a time, a lane for each.
struct Stage {
  static constexpr int capacity = compiled::candidates_per_lane * warp_size;
  /// The entry of the tile's own particles, whose image is zero.
  static constexpr int own_entry = warp_size;

  StagedPoint points[capacity];
  compiled::SharedEntry entries[capacity];

  /// Per entry: its cell's offset from home, and in `index`, how far its points lie from their
  /// places in the sequence of all 32 entries' points.
  Point runs[warp_size];
  Shift images[warp_size + 1];

  __device__ void put(int n, Point const& point, int entry) {
    points[n] = {point.x, point.y, point.z, point.index};
    entries[n] = static_cast<compiled::SharedEntry>(entry);
  }

  /// Fills the places from `begin` to `end` with candidates that are near nothing.
  __device__ void pad(int begin, int end) {
#pragma unroll 1
    for (int n = begin + lane_index(); n < end; n += warp_size) put(n, far_point(), own_entry);
    __syncwarp();
  }

  __device__ Point point(int n) const {
    StagedPoint const p = points[n];
    return {static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z), p.index};
  }

  __device__ Shift const& image(int n) const { return images[entries[n]]; }
};

/// `own` is each lane's particle; lanes beyond the tile repeat its first one.
__device__ inline TileBounds bounds_of(Point const& own) {
  return {{warp_reduce(own.x, Least{}), warp_reduce(own.y, Least{}), warp_reduce(own.z, Least{}),
           from_lane(own.index, 0)},
          {warp_reduce(own.x, Greatest{}), warp_reduce(own.y, Greatest{}),
           warp_reduce(own.z, Greatest{}), 0}};
}

/// The points of 32 stencil entries as one sequence, which leaves out the tile's own.
class CandidateStream {
  /// Loads in flight per lane: without several, gathering waits for L2 most of the time.
  static constexpr int depth = 4;

 public:
  __device__ CandidateStream(Job const& job, CellTable const& table, Tile const& tile,
                             Cell const& home, int first_entry, Stage& stage)
      : own_size_(tile.size) {
    int const lane = lane_index();
    Cell const step = stencil_step(job.grid, first_entry + lane);
    Run run{};
    if (first_entry + lane < stencil_size(job.grid)) run = stencil_run(job, table, home, step);
    run_end_ = inclusive_sum(run.end - run.begin);
    size_ = from_lane(run_end_, warp_size - 1);
    int const displacement = run.end - run_end_;
    stage.runs[lane] = filter_point(job.grid, step, displacement);
    stage.images[lane] = run.image;

    int const center = stencil_center(job.grid) - first_entry;
    own_begin_ = from_lane(tile.first - displacement, center);
    if (center < 0 || center >= warp_size) own_size_ = 0;
    __syncwarp();
  }

  __device__ bool exhausted() const { return next_ >= size_; }

  /// Stages the candidates that `bounds` admits, after the `staged` that are there, until the stage
  /// is full or the stream exhausted. Returns how many are then staged.
  template <bool half>
  __device__ int gather(Job const& job, TileBounds const& bounds, Stage& stage, int staged) {
    int const lane = lane_index();
    while (!exhausted()) {
      Point points[depth];
      int entries[depth];
#pragma unroll
      for (int n = 0; n < depth; ++n) {
        int const place = lesser(next_ + n * warp_size + lane, size_ - 1);
        entries[n] = entry_of(place);
        points[n] = job.points[stage.runs[entries[n]].index + place];
      }
#pragma unroll
      for (int n = 0; n < depth; ++n) {
        int const place = next_ + lane;
        Point const candidate = moved(points[n], stage.runs[entries[n]]);
        bool const own = static_cast<unsigned>(place - own_begin_) < own_size_;
        bool const keep = (place < size_) & !own & bounds.admits(job.grid, half, candidate);
        unsigned const kept = __ballot_sync(all_lanes, keep);
        if (staged + __popc(kept) > Stage::capacity) return staged;
        if (keep) stage.put(staged + bits_below(kept, lane), candidate, entries[n]);
        staged += __popc(kept);
        next_ += warp_size;
      }
    }
    return staged;
  }

 private:
  /// The entry that `place` falls in: a binary search across the lanes.
  __device__ int entry_of(int place) const {
    int entry = 0;
#pragma unroll
    for (int step = warp_size / 2; step > 0; step /= 2) {
      if (from_lane(run_end_, entry + step - 1) <= place) entry += step;
    }
    return entry;
  }

  int run_end_;  ///< Where this lane's entry ends in the sequence.
  int size_;
  int next_ = 0;
  int own_begin_;
  unsigned own_size_;
};

}  // namespace plesio::detail
