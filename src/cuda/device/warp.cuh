#pragma once

// What the lanes of a warp do together. All 32 must make these calls.

#include <plesio/detail/arithmetic.hpp>

#include "cuda/device/compiled.cuh"

namespace plesio::detail::cuda {

using compiled::warp_size;

inline constexpr unsigned all_lanes = ~0U;

__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % warp_size); }

/// How many lanes before the calling one have their bit set in `lanes`.
__device__ inline int lanes_before(unsigned lanes) {
  return __popc(lanes & ((1U << lane_index()) - 1));
}

template <class T>
__device__ T from_lane(T value, int lane) {
  return __shfl_sync(all_lanes, value, lane);
}

__device__ inline unsigned ballot(bool vote) { return __ballot_sync(all_lanes, vote ? 1 : 0); }
__device__ inline bool any_lane(bool vote) { return __any_sync(all_lanes, vote ? 1 : 0) != 0; }

/// The calling warp's number in its block. The shuffle shows the compiler that all lanes agree, so
/// it drops its guards against divergence.
__device__ inline int warp_in_block() {
  return from_lane(static_cast<int>(threadIdx.x / warp_size), 0);
}

/// Calls `work(n)` for the calling warp's share of `count` pieces, in blocks of `warps`. Most
/// pieces are dealt out in turn. They differ in cost, so the last ones are drawn from a counter,
/// which the last draw wraps back to zero for the next launch.
template <class Work>
__device__ void share_out(int count, unsigned& counter, int warp, int warps, Work work) {
  int const all_warps = static_cast<int>(gridDim.x) * warps;
  int const dealt = max(count / 4 * 3 / all_warps, 1) * all_warps;
  for (int n = blockIdx.x * warps + warp; n < count;) {
    work(n);
    n += all_warps;
    if (n < dealt || count <= dealt) continue;
    unsigned const draws = count - dealt + all_warps;
    n = dealt +
        static_cast<int>(from_lane(lane_index() == 0 ? atomicInc(&counter, draws - 1) : 0, 0));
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

__device__ inline int warp_sum(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(all_lanes, value);
#else
  return warp_reduce(value, [](int a, int b) { return a + b; });
#endif
}

__device__ inline unsigned warp_or(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(all_lanes, value);
#else
  return warp_reduce(value, [](unsigned a, unsigned b) { return a | b; });
#endif
}

__device__ inline int warp_max(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(all_lanes, value);
#else
  return warp_reduce(value, [](int a, int b) { return max(a, b); });
#endif
}

__device__ inline int warp_min(int value) { return ~warp_max(~value); }

/// Floats compare as their bits do, once a negative one has all but its sign flipped.
__device__ inline float warp_max(float value) {
  auto const flip = [](int bits) { return bits ^ ((bits >> 31) & 0x7FFFFFFF); };
  return __int_as_float(flip(warp_max(flip(__float_as_int(value)))));
}

__device__ inline float warp_min(float value) { return -warp_max(-value); }

__device__ inline double warp_max(double value) {
  return warp_reduce(value, [](double a, double b) { return max(a, b); });
}

/// At least the largest value, and within a millionth of it. It must not be negative.
__device__ inline double warp_bound(double value) {
  int const rounded_up = __double2hiint(value) + static_cast<int>(__double2loint(value) != 0);
  return __hiloint2double(warp_max(max(rounded_up, 0)), 0);
}

/// The sum of the calling lane's value and those before it.
__device__ inline int warp_inclusive_sum(int value) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    int const before = __shfl_up_sync(all_lanes, value, distance);
    if (lane_index() >= distance) value += before;
  }
  return value;
}

/// Bit `b` of lane `a` becomes bit `a` of lane `b`.
__device__ inline unsigned transpose_bits(unsigned bits) {
  unsigned low = 0x0000FFFF;
#pragma unroll
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    bool const is_upper = (lane_index() & distance) != 0;
    unsigned const other = __shfl_xor_sync(all_lanes, bits, distance);
    unsigned const kept = is_upper ? ~low : low;
    bits = (bits & kept) | (__funnelshift_l(other, other, is_upper ? -distance : distance) & ~kept);
    low ^= low << (distance / 2);
  }
  return bits;
}

/// Copies `source`, which is aligned to 16 bytes, with a lane for each 16 of them.
template <class T>
__device__ void copy_in_warp(T& target, T const& source) {
  constexpr unsigned quad_bytes = sizeof(uint4);
  constexpr unsigned quads = sizeof(T) / quad_bytes;
#pragma unroll
  for (int first = 0; first < quads; first += warp_size) {
    int const n = first + lane_index();
    if (n >= quads) return;
    reinterpret_cast<uint4*>(&target)[n] = reinterpret_cast<uint4 const*>(&source)[n];
  }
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

}  // namespace plesio::detail::cuda
