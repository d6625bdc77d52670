#pragma once

// How a warp collects the candidates of one tile in shared memory.

#include <climits>
#include <cub/warp/warp_scan.cuh>

#include "cuda/warp.cuh"
#include "search/stencil.hpp"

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

/// One warp's candidates. The stencil is walked 32 runs at a time, and each that has points gets an
/// entry.
template <int per_lane>
struct Stage {
  static constexpr int capacity = per_lane * warp_size;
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

/// Calls `search(tile, own)` for the calling warp's share of the tiles. `own` is each lane's
/// particle, and lanes beyond the tile repeat its first one.
template <class Search>
__device__ void for_each_tile(Job const& job, unsigned& counter, int warp, int warps,
                              Search search) {
  share_out(job.own.census->tiles, counter, warp, warps, [&](int n) {
    Tile const tile = job.own.tiles[n];
    search(tile, job.own.points[tile.first + (lane_index() < tile.size ? lane_index() : 0)]);
  });
}

/// The job for the calling warp's `tile`. In a batch that is the warp's own copy in shared memory,
/// focused on the tile's system.
template <bool batch, int warps>
class TileJob {
 public:
  __device__ TileJob(Job const& job, int warp) : job_(job) {
    if constexpr (batch) {
      __shared__ alignas(Job) char copies[warps][sizeof(Job)];
      copy_ = reinterpret_cast<Job*>(copies[warp]);
      if (lane_index() == 0) *copy_ = job;
    }
  }

  __device__ Job const& operator()(Tile const& tile) const {
    if constexpr (batch) {
      __syncwarp();
      if (lane_index() == 0) copy_->focus(tile);
      __syncwarp();
    }
    return batch ? *copy_ : job_;
  }

 private:
  Job const& job_;
  Job* copy_ = nullptr;
};

__device__ inline TileBounds bounds_of(Point const& own) {
  return {{warp_reduce(own.x, Least{}), warp_reduce(own.y, Least{}), warp_reduce(own.z, Least{}),
           from_lane(own.index, 0)},
          {warp_reduce(own.x, Greatest{}), warp_reduce(own.y, Greatest{}),
           warp_reduce(own.z, Greatest{}), 0}};
}

/// `pair_shift` from the positions, for a plain search, which keeps no `Bins::wraps`.
__device__ inline Shift located_shift(Job const& job, Vector const& origin, int i, int j,
                                      Shift shift) {
#pragma unroll 1
  for (int sign = -1; sign <= 1; sign += 2) {
    Shift const wraps = locate(job.grid, origin, job.own.positions(sign > 0 ? i : j)).wraps;
    for (int a = 0; a < 3; ++a) shift[a] += sign * wraps[a];
  }
  return shift;
}

/// The runs around a tile are the stencil's, with the home cell's split into the points before the
/// tile and those after it, or into all and none.
__device__ inline int run_count(Grid const& grid) { return stencil_size(grid) + 1; }

/// The points of 32 runs as one sequence, which leaves out the tile's unless it is `with_tile`.
class CandidateStream {
  /// Loads in flight per lane: without several, gathering waits for L2 most of the time.
  static constexpr int depth = 4;

 public:
  template <class Stage>
  __device__ CandidateStream(Job const& job, CellTable const& table, Tile const& tile,
                             bool with_tile, Cell const& home, int first_run, Stage& stage) {
    int const lane = lane_index();
    int const number = first_run + lane;
    int const center = stencil_center(job.grid);
    Cell const step = stencil_step(job.grid, number > center ? number - 1 : number);
    Run run{};
    if (number < run_count(job.grid)) run = stencil_run(job, table, home, step);
    if (number == center && !with_tile) run.end = tile.first;
    if (number == center + 1) run.begin = with_tile ? run.end : tile.first + tile.size;

    int const length = run.end - run.begin;
    int const end = inclusive_sum(length);
    size_ = from_lane(end, warp_size - 1);
    last_ = length > 0 && end < size_ ? end - 1 : INT_MAX;
    int const entry = bits_below(__ballot_sync(all_lanes, length > 0), lane);
    if (length > 0) {
      stage.runs[entry] = filter_point(job.grid, step, run.end - end);
      stage.images[entry] = run.image;
    }
    __syncwarp();
  }

  __device__ bool exhausted() const { return next_ >= size_; }

  /// Stages the candidates that `bounds` admits, after the `staged` that are there, until the stage
  /// is full or the stream exhausted. Returns how many are then staged.
  template <class Stage>
  __device__ int gather(Job const& job, TileBounds const& bounds, bool half, Stage& stage,
                        int staged) {
    int const lane = lane_index();
    while (!exhausted()) {
      Point points[depth];
      int entries[depth];
      int first_entry = __popc(__ballot_sync(all_lanes, last_ < next_));
#pragma unroll
      for (int n = 0; n < depth; ++n) {
        int const first = next_ + n * warp_size;
        // A bit for each of these 32 places at which a run ends. The shift clamps.
        unsigned const ends = warp_or(__funnelshift_lc(0, 1, last_ - first));
        entries[n] = first_entry + bits_below(ends, lane);
        first_entry += __popc(ends);
        points[n] = job.other.points[stage.runs[entries[n]].index + min(first + lane, size_ - 1)];
      }
      bool keep[depth];
      unsigned kept[depth];
#pragma unroll
      for (int n = 0; n < depth; ++n) {
        points[n] = moved(points[n], stage.runs[entries[n]]);
        keep[n] = (lane + n * warp_size < size_ - next_) & bounds.admits(job.grid, half, points[n]);
        kept[n] = __ballot_sync(all_lanes, keep[n]);
      }
#pragma unroll
      for (int n = 0; n < depth; ++n) {
        if (staged + __popc(kept[n]) > Stage::capacity) return staged;
        if (keep[n]) stage.put(staged + bits_below(kept[n], lane), points[n], entries[n]);
        staged += __popc(kept[n]);
        next_ += warp_size;
      }
    }
    return staged;
  }

 private:
  /// The last place of this lane's run in the sequence; INT_MAX if it is empty or the final one.
  int last_;
  int size_;
  int next_ = 0;
};

}  // namespace plesio::detail
