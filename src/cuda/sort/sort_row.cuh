#pragma once

// A warp sorts one row by index and shift, in its registers.

#include "cuda/device/warp_sort.cuh"
#include "cuda/launch/kernels.hpp"
#include "search/sorting.hpp"

namespace plesio::detail::cuda {

/// An entry with its flags moved below its index, so that it sorts by that.
__device__ inline unsigned key_of(int entry) { return __funnelshift_l(entry, entry, 2); }
__device__ inline int entry_of(unsigned key) {
  return static_cast<int>(__funnelshift_r(key, key, 2));
}

/// A warp's shared memory, through which sorted keys pass so that lanes write consecutive entries.
template <class Key, int most>
struct Exchange {
  Key keys[most + most / warp_size];

  template <int size>
  __device__ void stripe(Key (&own)[size]) {
    if constexpr (size > 1) {
      auto const at = [&](int n) -> Key& { return keys[n + n / warp_size]; };
      __syncwarp();
#pragma unroll
      for (int k = 0; k < size; ++k) at(lane_index() * size + k) = own[k];
      __syncwarp();
#pragma unroll
      for (int k = 0; k < size; ++k) own[k] = at(k * warp_size + lane_index());
    }
  }
};

/// Moves each shift to the place of its entry. The low half of a key is the place that it had.
template <int size>
__device__ void move_shifts(search::RowSegment const& row, std::uint64_t const (&keys)[size]) {
  Rows const& rows = row.rows;
  for (int a = 0; a < 3; ++a) {
    auto const component = [&](unsigned k) -> int& {
      return rows.shifts[row.at(k) * rows.shift_entry_stride + a * rows.shift_axis_stride];
    };
    int values[size]{};
#pragma unroll
    for (int k = 0; k < size; ++k) {
      if (k * warp_size + lane_index() < row.count) values[k] = component(keys[k]);
    }
    __syncwarp();
#pragma unroll
    for (int k = 0; k < size; ++k) {
      int const n = k * warp_size + lane_index();
      if (n < row.count) component(n) = values[k];
    }
  }
  __syncwarp();
}

/// Orders the images of each particle by their shifts, in a row that is sorted by index.
__device__ __noinline__ inline void order_images(search::RowSegment const& row) {
  bool is_ordered = true;
  for (int n = 1 + lane_index(); n < row.count; n += warp_size) {
    int const* const entries = row.rows.indices;
    is_ordered &=
        index_of(entries[row.at(n)]) != index_of(entries[row.at(n - 1)]) || row.less(n - 1, n);
  }
  if (any_lane(!is_ordered))
    search::bitonic_sort(row, lane_index(), warp_size, [] { __syncwarp(); });
}

/// Sorts a row of at most `size` entries a lane.
template <int size, class Key, int most>
__device__ void sort_row(search::RowSegment const& row, Exchange<Key, most>& exchange) {
  constexpr bool has_shifts = sizeof(Key) > sizeof(unsigned);
  constexpr unsigned place_bits = has_shifts ? 32 : 0;
  if constexpr (size > 1 &&
                (most == kernels::short_row || size * warp_size > 2 * kernels::short_row)) {
    if (row.count <= size / 2 * warp_size) return sort_row<size / 2>(row, exchange);
  }
  Key keys[size];
#pragma unroll
  for (int k = 0; k < size; ++k) {
    int const n = k * warp_size + lane_index();
    keys[k] = ~Key{0};
    if (n >= row.count) continue;
    keys[k] = Key{key_of(row.rows.indices[row.at(n)])} << place_bits | (has_shifts ? n : 0);
  }
  sort_in_registers<warp_size>(keys);
  exchange.stripe(keys);
#pragma unroll
  for (int k = 0; k < size; ++k) {
    int const n = k * warp_size + lane_index();
    if (n < row.count) row.rows.indices[row.at(n)] = entry_of(keys[k] >> place_bits);
  }
  if constexpr (has_shifts) {
    move_shifts(row, keys);
    order_images(row);
  }
}

}  // namespace plesio::detail::cuda
