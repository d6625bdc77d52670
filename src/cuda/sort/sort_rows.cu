// Sorts all but the longest rows by index and shift. A warp takes short rows without shifts four at
// a time, since a comparison within a lane is the cheaper one.

#include <plesio/cuda/launch_shape.hpp>
#include <plesio/detail/arithmetic.hpp>

#include "cuda/device/ptx.cuh"
#include "cuda/launch/kernels.hpp"
#include "cuda/sort/sort_row.cuh"

namespace plesio::detail::cuda {
namespace {

using compiled::pair_block_size;

/// Sorts the rows that have more than `least` entries, and at most `most`.
template <class Key, int least, int most>
__global__ void __launch_bounds__(pair_block_size)
    sort_by_warps(__grid_constant__ Rows const rows) {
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
    sort_by_teams(__grid_constant__ Rows const rows) {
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

/// The calling lane sorts `count` entries that are `stride` apart.
template <int size>
__device__ void sort_in_lane(int* entries, std::int64_t stride, int count) {
  unsigned keys[size];
#pragma unroll
  for (int k = 0; k < size; ++k) keys[k] = key_of(k < count ? entries[k * stride] : -1);
  sort_own<size>(keys);
#pragma unroll
  for (int k = 0; k < size; ++k) {
    if (k < count) entries[k * stride] = entry_of(keys[k]);
  }
}

/// For a list whose rows mostly fit into one lane. The warp sorts its other short rows in turn.
__global__ void __launch_bounds__(pair_block_size)
    sort_by_lanes(__grid_constant__ Rows const rows) {
  __shared__ Exchange<unsigned, kernels::short_row> exchange[pair_block_size / warp_size];
  ptx::follow_previous_kernel();
  auto const i = toolkit::thread_index();
  int const length = i < rows.size ? rows.counts[i] : 0;
  int const count = length > 1 && length <= kernels::tiny_row ? length : 0;
  int* const entries = rows.indices + (count > 0 ? rows.at(i, 0) : 0);
  int const longest = warp_max(count);
  if (longest > kernels::tiny_row / 2) {
    sort_in_lane<kernels::tiny_row>(entries, rows.column_stride, count);
  } else if (longest > 0) {
    sort_in_lane<kernels::tiny_row / 2>(entries, rows.column_stride, count);
  }
  for (unsigned due = ballot(length > kernels::tiny_row && length <= kernels::short_row); due != 0;
       due &= due - 1) {
    search::RowSegment row(rows, static_cast<int>(i - lane_index() + lowest_bit(due)));
    row.count = from_lane(row.count, 0);
    sort_row<kernels::short_row / warp_size>(row, exchange[warp_in_block()]);
  }
}

constexpr auto threads = &toolkit::Tuning::pair_block_size;

}  // namespace

Kernel<Rows> const kernels::sort_short_rows[2] = {
    {sort_by_teams<false>, {"plesio::sort_short_rows", threads}},
    {sort_by_teams<true>, {"plesio::sort_short_rows_table", threads}}};

Kernel<Rows> const kernels::sort_tiny_rows{sort_by_lanes, {"plesio::sort_tiny_rows", threads}};

Kernel<Rows> const kernels::sort_short_rows_shifts{sort_by_warps<std::uint64_t, 1, short_row>,
                                                   {"plesio::sort_short_rows_shifts", threads}};

Kernel<Rows> const kernels::sort_medium_rows[2] = {
    {sort_by_warps<unsigned, short_row, medium_row>, {"plesio::sort_medium_rows", threads}},
    {sort_by_warps<std::uint64_t, short_row, medium_row>,
     {"plesio::sort_medium_rows_shifts", threads}}};

}  // namespace plesio::detail::cuda
