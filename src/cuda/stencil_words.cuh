#pragma once

// How a warp cuts the 27 cells around a tile into words.

#include <new>

#include "cuda/tensor_filter.cuh"
#include "cuda/tile_stage.cuh"

namespace plesio::detail {

/// Consecutive points from up to three cells that follow each other along x.
struct alignas(16) Word {
  /// The first cell's offset from home, times `candidate_scale`, and the first point.
  Point origin;
  /// The last lane before the second cell, and before the third.
  float borders[2];
  /// A bit for each of its points.
  unsigned present;
  /// The first cell's entry in the stencil.
  int entry;

  /// How many cells after the first the point of `lane` lies.
  __device__ float cells_on(float lane) const {
    return __saturatef(lane - borders[0]) + __saturatef(lane - borders[1]);
  }
};

/// What a block works out once about the stencil.
struct StencilPlan {
  /// Each cell's offset from home, times `candidate_scale`.
  Point offsets[warp_size];
  /// Each cell's step from home.
  int4 steps[warp_size];
  /// The `row_scale` of all tiles, or zero if that depends on the tile.
  float scale;
  bool by_index;
  Vector origin;
  alignas(CellTable) char table[sizeof(CellTable)];

  /// All threads of the block call this.
  __device__ void make(Job const& job) {
    if (threadIdx.x < warp_size) {
      Cell const step = usual_step(lane_index());
      steps[threadIdx.x] = {step[0], step[1], step[2], 0};
      Point const p = filter_point(job.grid, step, 0);
      offsets[threadIdx.x] = {p.x * candidate_scale, p.y * candidate_scale, p.z * candidate_scale,
                              0};
    }
    if (threadIdx.x == blockDim.x / 2) origin = job.origin(job.grid, 0);
    if (threadIdx.x == blockDim.x - 1) {
      new (table) CellTable(job.other.table());
      by_index = expands_by_index(job);
      scale = job.own.census->survey.clamped() ? 0 : row_scale(job.grid.band);
    }
    __syncthreads();
  }

  /// From one cell to the next along x.
  __device__ Point const& edge() const { return offsets[usual_stencil / 2 + 1]; }

  /// The slot of stencil entry `entry`, or -1.
  __device__ int find(Job const& job, Cell cell, int entry) const {
    Cell const step{steps[entry].x, steps[entry].y, steps[entry].z};
#pragma unroll
    for (int a = 0; a < 3; ++a) {
      cell[a] += step[a];
      if (!is_inside(job.grid, a, cell[a])) cell[a] -= step[a] * job.grid.divisions[a];
    }
    return reinterpret_cast<CellTable const*>(table)->find(job.other.bins, cell, 0);
  }
};

/// The words of one tile's stencil, in shared memory. Each lane looks up one cell, and cells whose
/// points follow each other share their words.
class StencilWords {
 public:
  /// Returns how many words there are.
  __device__ int cut(Job const& job, StencilPlan const& plan, Cell const& home) {
    int const lane = lane_index();
    int const slot = lane < usual_stencil ? plan.find(job, home, lane) : -1;
    int const begin = slot >= 0 ? job.other.bins.starts[slot] : 0;
    int const end = slot >= 0 ? job.other.bins.starts[slot + 1] : 0;
    bool const goes_on = (__shfl_up_sync(all_lanes, end, 1) == begin) & (lane % 3 != 0);
    unsigned const ahead = __ballot_sync(all_lanes, goes_on) >> lane;
    // NOLINTNEXTLINE(readability-avoid-nested-conditional-operator): it counts up to two set bits.
    int const joined = (ahead & 2U) == 0 ? 0 : (ahead & 4U) == 0 ? 1 : 2;
    int const last_end = from_lane(end, lane + joined);
    int const words = goes_on ? 0 : divide_up<unsigned>(last_end - begin, warp_size);
    int const so_far = inclusive_sum(words);
    runs_[lane] = {begin - (so_far - words) * warp_size,
                   {end, from_lane(end, lane + min(joined, 1)), last_end}};
    words_so_far_[lane] = so_far;
    __syncwarp();
    return from_lane(so_far, warp_size - 1);
  }

  /// Beyond the last, words are empty.
  __device__ Word word(StencilPlan const& plan, int number) const {
    int entry = 0;
#pragma unroll
    for (int step = warp_size / 2; step > 0; step /= 2) {
      if (words_so_far_[entry + step - 1] <= number) entry += step;
    }
    Joined const run = runs_[entry];
    int const first = entry < usual_stencil ? run.base + number * warp_size : 0;
    Point const& offset = plan.offsets[entry];
    return {
        {offset.x, offset.y, offset.z, first},
        {static_cast<float>(run.ends[0] - first - 1), static_cast<float>(run.ends[1] - first - 1)},
        first_bits(run.ends[2] - first),
        entry};
  }

 private:
  /// A cell, and the two after it as far as they go on from it.
  struct alignas(16) Joined {
    int base;  ///< Where word 0 would begin.
    int ends[3];
  };

  Joined runs_[warp_size];
  int words_so_far_[warp_size];
};

}  // namespace plesio::detail
