#pragma once

#include "cuda/tile_stage.cuh"

namespace plesio::detail {

/// One lane's share of the staged candidates, in its registers.
template <int count>
struct Candidates {
  float x[count];
  float y[count];
  float z[count];
  float norm[count];
  int index[count];
  /// A bit for each whose image has a positive direction.
  unsigned forward = 0;

  template <class Stage>
  __device__ Candidates(Stage const& stage, bool need_directions) {
#pragma unroll
    for (int k = 0; k < count; ++k) {
      int const n = lane_index() * count + k;
      Point const p = stage.point(n);
      x[k] = p.x;
      y[k] = p.y;
      z[k] = p.z;
      norm[k] = squared_norm(p);
      index[k] = p.index;
      if (need_directions && direction(stage.image(n)) > 0) forward |= 1U << k;
    }
  }

  /// A bit for each that seems within the cutoff. `margin` gets the closest call.
  __device__ unsigned filter(Probe const& probe, float& margin) const {
    unsigned mask = 0;
    margin = HUGE_VALF;
#pragma unroll
    for (int k = count - 1; k >= 0; --k) {
      float const excess = probe.excess(x[k], y[k], z[k], norm[k]);
      mask = __funnelshift_l(__float_as_uint(excess), mask, 1);  // Shifts in the sign bit.
      margin = fminf(margin, fabsf(excess));
    }
    return mask;
  }

  __device__ unsigned other_than(int i) const {
    unsigned mask = 0;
#pragma unroll
    for (int k = 0; k < count; ++k) mask |= index[k] != i ? 1U << k : 0;
    return mask;
  }

  /// A bit for each that row `i` of a half list may hold.
  template <bool own_images>
  __device__ unsigned half_mask(int i) const {
    unsigned mask = 0;
#pragma unroll
    for (int k = 0; k < count; ++k) {
      if (row_holds(true, i, index[k], own_images ? (forward >> k) & 1 : 0)) mask |= 1U << k;
    }
    return mask;
  }
};

}  // namespace plesio::detail
