// Sorts each row by index and shift. A warp sorts all but the longest rows in its registers.

#include <plesio/cuda/launch_shape.hpp>

#include "cuda/kernels.hpp"
#include "cuda/ptx.cuh"
#include "cuda/warp.cuh"
#include "search/sorting.hpp"

namespace plesio::detail::cuda {
namespace {

using compiled::bin_block_size;
using compiled::pair_block_size;

/// Orders `keys` across the warp: afterwards lane `n` has places `n * size` to `n * size + size -
/// 1`. It is the network of `search::bitonic_sort`.
template <class Key, int size>
__device__ void sort_in_registers(Key (&keys)[size]) {
  auto const order_own = [&](int step, int flip) {
#pragma unroll
    for (int k = 0; k < size; ++k) {
      if ((k & step) != 0) continue;
      Key const lesser = min(keys[k], keys[k ^ flip]);
      keys[k ^ flip] = max(keys[k], keys[k ^ flip]);
      keys[k] = lesser;
    }
  };
  auto const order_with_lane = [&](int step, int flip, int own_flip) {
    bool const is_upper = (lane_index() & step) != 0;
    Key others[size];
#pragma unroll
    for (int k = 0; k < size; ++k) others[k] = __shfl_xor_sync(all_lanes, keys[k ^ own_flip], flip);
#pragma unroll
    for (int k = 0; k < size; ++k) {
      keys[k] = is_upper ? max(keys[k], others[k]) : min(keys[k], others[k]);
    }
  };
  auto const merge_own = [&](int first_step) {
#pragma unroll
    for (int step = size / 2; step > 0; step /= 2) {
      if (step <= first_step) order_own(step, step);
    }
  };
#pragma unroll
  for (int run = 1; run < size; run *= 2) {
    order_own(run, 2 * run - 1);
    merge_own(run / 2);
  }
  constexpr int unrolled = size <= 4 ? 5 : 1;
#pragma unroll unrolled
  for (int run = 1; run < warp_size; run *= 2) {
    order_with_lane(run, 2 * run - 1, size - 1);
    for (int step = run / 2; step > 0; step /= 2) order_with_lane(step, step, 0);
    merge_own(size / 2);
  }
}

/// An entry with its flags moved below its index, so that it sorts by that.
__device__ unsigned key_of(int entry) { return __funnelshift_l(entry, entry, 2); }
__device__ int entry_of(unsigned key) { return static_cast<int>(__funnelshift_r(key, key, 2)); }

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
  search::Rows const& rows = row.rows;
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
__device__ __noinline__ void order_images(search::RowSegment const& row) {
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
  sort_in_registers(keys);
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

/// Sorts the rows that have more than `least` entries, and at most `most`.
template <class Key, int least, int most>
__global__ void __launch_bounds__(pair_block_size)
    sort_by_warps(__grid_constant__ search::Rows const rows) {
  constexpr int warps = pair_block_size / warp_size;
  __shared__ Exchange<Key, most> exchange[warps];
  ptx::follow_previous_kernel();
  int const warp = warp_in_block();
  for (unsigned i = blockIdx.x * warps + warp; i < rows.size; i += gridDim.x * warps) {
    search::RowSegment row(rows, static_cast<int>(i));
    row.count = from_lane(row.count, 0);
    if (row.count > least && row.count <= most) sort_row<most / warp_size>(row, exchange[warp]);
  }
}

__global__ void __launch_bounds__(bin_block_size)
    sort_by_blocks(__grid_constant__ search::Rows const rows) {
  ptx::follow_previous_kernel();
  for (unsigned i = blockIdx.x; i < rows.size; i += gridDim.x) {
    search::RowSegment const row(rows, static_cast<int>(i));
    if (row.count <= kernels::medium_row) continue;
    search::bitonic_sort(row, static_cast<int>(threadIdx.x), bin_block_size,
                         [] { __syncthreads(); });
  }
}

constexpr auto threads = &toolkit::Tuning::pair_block_size;

}  // namespace

Kernel<search::Rows> const kernels::sort_short_rows[2] = {
    {sort_by_warps<unsigned, 1, short_row>, {"plesio::sort_short_rows", threads}},
    {sort_by_warps<std::uint64_t, 1, short_row>, {"plesio::sort_short_rows_shifts", threads}}};

Kernel<search::Rows> const kernels::sort_medium_rows[2] = {
    {sort_by_warps<unsigned, short_row, medium_row>, {"plesio::sort_medium_rows", threads}},
    {sort_by_warps<std::uint64_t, short_row, medium_row>,
     {"plesio::sort_medium_rows_shifts", threads}}};

Kernel<search::Rows> const kernels::sort_long_rows{
    sort_by_blocks, {"plesio::sort_long_rows", &toolkit::Tuning::bin_block_size}};

}  // namespace plesio::detail::cuda
