// Sorts each row by index and shift. A warp sorts all but the longest rows in its registers, and
// short rows without shifts four at a time, since a comparison within a lane is the cheaper one.

#include <plesio/cuda/launch_shape.hpp>
#include <plesio/detail/bits.hpp>

#include "cuda/kernels.hpp"
#include "cuda/ptx.cuh"
#include "cuda/warp_sort.cuh"
#include "search/sorting.hpp"

namespace plesio::detail::cuda {
namespace {

using compiled::bin_block_size;
using compiled::pair_block_size;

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

/// Sorts the rows that have more than `least` entries, and at most `most`.
template <class Key, int least, int most>
__global__ void __launch_bounds__(pair_block_size)
    sort_by_warps(__grid_constant__ search::Rows const rows) {
  constexpr int warps = pair_block_size / warp_size;
  __shared__ Exchange<Key, most> exchange[warps];
  ptx::follow_previous_kernel();
  int const warp = warp_in_block();
  std::int64_t const all_warps = std::int64_t{gridDim.x} * warps;
  // Few rows may have such a length, so each lane looks at one.
  for (auto first = blockIdx.x * std::int64_t{warps} + warp; first < rows.size;
       first += warp_size * all_warps) {
    std::int64_t const own = first + lane_index() * all_warps;
    int const count = own < rows.size ? rows.counts[own] : 0;
    for (unsigned due = ballot(count > least && count <= most); due != 0; due &= due - 1) {
      search::RowSegment row(rows, static_cast<int>(first + lowest_bit(due) * all_warps));
      row.count = from_lane(row.count, 0);
      sort_row<most / warp_size>(row, exchange[warp]);
    }
  }
}

constexpr int team_size = kernels::sorting_team;

/// Through here a team's sorted keys pass. The spare ones put the teams on different banks.
struct alignas(16) TeamExchange {
  unsigned keys[kernels::short_row + team_size];
};

/// The calling lane's team sorts `count` entries that are `stride` apart.
template <int size>
__device__ void sort_in_team(int* entries, std::int64_t stride, int count, TeamExchange& exchange) {
  int const member = lane_index() % team_size;
  entries += member * stride;
  stride *= team_size;
  unsigned keys[size];
#pragma unroll
  for (int k = 0; k < size; ++k)
    keys[k] = key_of(k * team_size + member < count ? entries[k * stride] : -1);
  sort_in_registers<team_size>(keys);
  __syncwarp();
#pragma unroll
  for (int k = 0; k < size; k += search::quad_size) {
    *reinterpret_cast<uint4*>(&exchange.keys[member * size + k]) = {keys[k], keys[k + 1],
                                                                    keys[k + 2], keys[k + 3]};
  }
  __syncwarp();
#pragma unroll
  for (int k = 0; k < size; ++k) {
    int const n = k * team_size + member;
    if (n < count) entries[k * stride] = entry_of(exchange.keys[n]);
  }
}

template <bool padded>
__global__ void __launch_bounds__(pair_block_size)
    sort_by_teams(__grid_constant__ search::Rows const rows) {
  __shared__ TeamExchange exchanges[pair_block_size / team_size];
  ptx::follow_previous_kernel();
  auto const i = toolkit::thread_index() / team_size;
  int count = i < rows.size ? rows.counts[i] : 0;
  int* const entries = rows.indices + (i < rows.size ? rows.at(i, 0) : 0);
  if (count > kernels::short_row) count = 0;
  std::int64_t const stride = padded ? rows.column_stride : 1;
  TeamExchange& exchange = exchanges[threadIdx.x / team_size];
  int const longest = warp_max(count);
  static_assert(kernels::short_row == 16 * team_size);
  if (longest > 12 * team_size) {
    sort_in_team<16>(entries, stride, count, exchange);
  } else if (longest > 8 * team_size) {
    sort_in_team<12>(entries, stride, count, exchange);
  } else if (longest > 4 * team_size) {
    sort_in_team<8>(entries, stride, count, exchange);
  } else if (longest > 1) {
    sort_in_team<4>(entries, stride, count, exchange);
  }
}

/// A block takes the long steps of a merge in memory. In place of the short ones, its warps sort
/// pieces of the row in their registers.
template <class Key>
__device__ void sort_in_block(search::RowSegment const& row) {
  constexpr int warps = bin_block_size / warp_size;
  constexpr int piece_size = 512;
  __shared__ Exchange<Key, piece_size> exchange[warps];
  int const warp = warp_in_block();
  for (unsigned run = piece_size / 2; run < row.count; run *= 2) {
    for (unsigned step = run; step >= piece_size; step /= 2) {
      search::bitonic_step(row, run, step, static_cast<int>(threadIdx.x), bin_block_size);
      __syncthreads();
    }
    for (unsigned first = warp * piece_size; first < row.count; first += warps * piece_size) {
      search::RowSegment piece = row;
      piece.first = row.at(first);
      piece.count = min(row.count - static_cast<int>(first), piece_size);
      sort_row<piece_size / warp_size>(piece, exchange[warp]);
    }
    __syncthreads();
  }
}

template <class Key>
__global__ void __launch_bounds__(bin_block_size)
    sort_by_blocks(__grid_constant__ search::Rows const rows) {
  __shared__ unsigned long_rows[bin_block_size / warp_size];
  ptx::follow_previous_kernel();
  std::int64_t const blocks = gridDim.x;
  for (std::int64_t first = blockIdx.x; first < rows.size; first += bin_block_size * blocks) {
    std::int64_t const own = first + threadIdx.x * blocks;
    unsigned const found = ballot(own < rows.size && rows.counts[own] > kernels::medium_row);
    __syncthreads();
    if (lane_index() == 0) long_rows[threadIdx.x / warp_size] = found;
    __syncthreads();
#pragma unroll 1
    for (int warp = 0; warp < bin_block_size / warp_size; ++warp) {
      for (unsigned due = long_rows[warp]; due != 0; due &= due - 1) {
        auto const i = first + (warp * warp_size + lowest_bit(due)) * blocks;
        sort_in_block<Key>({rows, static_cast<int>(i)});
      }
    }
  }
}

constexpr auto threads = &toolkit::Tuning::pair_block_size;

}  // namespace

Kernel<search::Rows> const kernels::sort_short_rows[2] = {
    {sort_by_teams<false>, {"plesio::sort_short_rows", threads}},
    {sort_by_teams<true>, {"plesio::sort_short_rows_table", threads}}};

Kernel<search::Rows> const kernels::sort_short_rows_shifts{
    sort_by_warps<std::uint64_t, 1, short_row>, {"plesio::sort_short_rows_shifts", threads}};

Kernel<search::Rows> const kernels::sort_medium_rows[2] = {
    {sort_by_warps<unsigned, short_row, medium_row>, {"plesio::sort_medium_rows", threads}},
    {sort_by_warps<std::uint64_t, short_row, medium_row>,
     {"plesio::sort_medium_rows_shifts", threads}}};

Kernel<search::Rows> const kernels::sort_long_rows[2] = {
    {sort_by_blocks<unsigned>, {"plesio::sort_long_rows", &toolkit::Tuning::bin_block_size}},
    {sort_by_blocks<std::uint64_t>,
     {"plesio::sort_long_rows_shifts", &toolkit::Tuning::bin_block_size}}};

}  // namespace plesio::detail::cuda
