#pragma once

#include "base/arithmetic.hpp"
#include "cuda/compiled.cuh"

namespace plesio::detail {

using compiled::warp_size;

inline constexpr unsigned all_lanes = ~0U;

__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % warp_size); }

/// How many lanes before `lane` have their bit set in `ballot`.
__device__ inline int bits_below(unsigned ballot, int lane) {
  return __popc(ballot & ((1U << lane) - 1));
}

/// A bit for each of the first `count` places, of which there may be more than 32.
__device__ inline unsigned first_bits(unsigned count) { return __funnelshift_lc(~0U, 0, count); }

template <class T>
__device__ T from_lane(T value, int lane) {
  return __shfl_sync(all_lanes, value, lane);
}

/// The calling warp's number in its block. The shuffle shows the compiler that all lanes agree, so
/// it drops its guards against divergence.
__device__ inline int warp_in_block() {
  return from_lane(static_cast<int>(threadIdx.x / warp_size), 0);
}

/// Calls `work(n)` for the calling warp's share of `count` pieces, in blocks of `warps`. Pieces
/// differ in cost, so after its first a warp draws them from a counter. There is one draw for each
/// piece, which wraps the counter back to zero for the next launch.
template <class Work>
__device__ void share_out(int count, unsigned& counter, int warp, int warps, Work work) {
  for (int n = blockIdx.x * warps + warp; n < count;) {
    unsigned const drawn = lane_index() == 0 ? atomicInc(&counter, count - 1) : 0;
    work(n);
    n = static_cast<int>(gridDim.x * warps + from_lane(drawn, 0));
  }
}

template <class T, class Operation>
__device__ T warp_reduce(T value, Operation operation) {
#pragma unroll
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    value = operation(value, __shfl_xor_sync(all_lanes, value, distance));
  }
  return value;
}

struct Least {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return min(a, b);
  }
};

struct Greatest {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return max(a, b);
  }
};

__device__ inline int warp_sum(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(all_lanes, value);
#else
  return warp_reduce(value, [](int a, int b) { return a + b; });
#endif
}

__device__ inline int warp_least(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(all_lanes, value);
#else
  return warp_reduce(value, Least{});
#endif
}

__device__ inline unsigned warp_or(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(all_lanes, value);
#else
  return warp_reduce(value, [](unsigned a, unsigned b) { return a | b; });
#endif
}

/// Stores what no kernel reads again soon. Clang lacks the hint for that.
template <class T>
__device__ __forceinline__ void store_streaming(T* place, T value) {
#ifdef __NVCC__
  __stcs(place, value);
#else
  *place = value;
#endif
}

}  // namespace plesio::detail
