#pragma once

// What the two float filters of the native search have in common. A filter tests a tile's 32 rows
// against a quad of four blocks at a time. Lane `4 * r + b` learns the verdicts on block `b` for
// rows `r`, `r + 8`, `r + 16` and `r + 24`.
//
// A filter is a class with these members:
//
//   Storage                          its shared memory, for one warp
//   Filter(storage, setup)           takes the rows
//   stage(block, point, is_present)  takes the calling lane's candidate of one block of the quad
//   test<count>(verdicts)            tests the first `count` of each lane's rows

#include "cuda/device/warp.cuh"
#include "search/tile_frame.hpp"

namespace plesio::detail::cuda {

using search::block_size;
using search::Cutoffs;
using search::Mask;
using search::Point;
using search::quad_size;

/// A lane's rows, and how far apart they are.
inline constexpr int lane_rows = 4;
inline constexpr int row_step = warp_size / lane_rows;

__device__ inline int lane_block() { return lane_index() % quad_size; }
__device__ inline int lane_row(int k) { return lane_index() / quad_size + k * row_step; }

struct FilterSetup {
  rules::PairRules const& rules;
  geometry::Geometry const& geometry;
  search::ErrorBound error;
  /// The row whose number is the calling lane's, measured from the tile's center.
  Point row;
  /// Its cutoff, unless that depends on the candidate.
  float cutoff;
};

/// The verdicts on one row and one block. A filter scales each excess so that it is borderline if
/// it is less than 2 in size. The top bit of the float then says whether the candidate is near, and
/// the next one whether that is certain. One instruction keeps both.
struct Verdicts {
  /// Two bits for each even candidate, and for each odd one.
  unsigned bits[2];

  /// Candidates come from the last to the first.
  __device__ void add(int candidate, float excess) {
    unsigned& kept = bits[candidate % 2];
    kept = __funnelshift_l(__float_as_uint(excess), kept, 2);
  }

  [[nodiscard]] __device__ Mask hits() const { return (bits[0] >> 1 & even) | (bits[1] & ~even); }
  [[nodiscard]] __device__ bool has_borderline() const {
    return (bits[0] & bits[1] & even) != even;
  }

 private:
  static constexpr unsigned even = 0x55555555;
};

/// The squared norm of a candidate. With one cutoff its size is zero, and is added all the same:
/// the compiler would otherwise reuse that register, and wait for the load that is still due there.
template <Cutoffs cutoffs>
__device__ float squared_norm(Point const& p) {
  float const xx = cutoffs == Cutoffs::same ? fmaf(p.x, p.x, p.size) : p.x * p.x;
  return fmaf(p.z, p.z, fmaf(p.y, p.y, xx));
}

/// So many elements of 16 bytes stage one block. The two spare ones put the blocks of a quad on
/// different banks.
inline constexpr int staged_block_size = block_size + 2;

}  // namespace plesio::detail::cuda
