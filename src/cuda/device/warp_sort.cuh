#pragma once

// Sorts keys in the registers of a warp.

#include "cuda/device/warp.cuh"

namespace plesio::detail::cuda {

template <class Key>
__device__ __forceinline__ void order(Key& first, Key& second) {
  Key const lesser = min(first, second);
  second = max(first, second);
  first = lesser;
}

// The sizes of the next two are a power of two, or three times that.

/// Sorts keys that rise and then fall, or are a rotation of such.
template <int size, class Key>
__device__ __forceinline__ void merge_own(Key* keys) {
  if constexpr (size == 3) {
    order(keys[0], keys[1]);
    order(keys[1], keys[2]);
    order(keys[0], keys[1]);
  } else if constexpr (size > 1) {
#pragma unroll
    for (int k = 0; k < size / 2; ++k) order(keys[k], keys[k + size / 2]);
    merge_own<size / 2>(keys);
    merge_own<size / 2>(keys + size / 2);
  }
}

template <int size, class Key>
__device__ __forceinline__ void sort_own(Key* keys) {
  if constexpr (size <= 3) {
    merge_own<size>(keys);
  } else {
    sort_own<size / 2>(keys);
    sort_own<size / 2>(keys + size / 2);
#pragma unroll
    for (int k = 0; k < size / 2; ++k) order(keys[k], keys[size - 1 - k]);
    merge_own<size / 2>(keys);
    merge_own<size / 2>(keys + size / 2);
  }
}

/// Orders the `keys` of each so many `lanes`: afterwards the nth has the `size` places from `n *
/// size` on. It is the network of `search::bitonic_sort`.
template <int lanes, class Key, int size>
__device__ void sort_in_registers(Key (&keys)[size]) {
  auto const order_with_lane = [&](int step, int flip, bool reverses) {
    bool const is_upper = (lane_index() & step) != 0;
    Key others[size];
#pragma unroll
    for (int k = 0; k < size; ++k) {
      others[k] = __shfl_xor_sync(all_lanes, keys[reverses ? size - 1 - k : k], flip);
    }
#pragma unroll
    for (int k = 0; k < size; ++k) {
      keys[k] = is_upper ? max(keys[k], others[k]) : min(keys[k], others[k]);
    }
  };
  sort_own<size>(keys);
  constexpr int unrolled = size <= 4 || lanes < warp_size ? 5 : 1;
#pragma unroll unrolled
  for (int run = 1; run < lanes; run *= 2) {
    order_with_lane(run, 2 * run - 1, true);
    for (int step = run / 2; step > 0; step /= 2) order_with_lane(step, step, false);
    merge_own<size>(keys);
  }
}

}  // namespace plesio::detail::cuda
