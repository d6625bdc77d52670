// Sorts the rows that are too long for the registers of a warp. There may be very few, such as
// those of giant particles, so the blocks of the grid share out the longest.

#include <plesio/detail/arithmetic.hpp>

#include "cuda/device/atomics.cuh"
#include "cuda/device/scan.cuh"
#include "cuda/sort/sort_row.cuh"

namespace plesio::detail::cuda {
namespace {

constexpr int warps = bin_block_size / warp_size;
constexpr int piece_size = 512;

/// The blocks that sort one row.
struct Team {
  int member;
  int size;
  /// Whether all teams of the grid take each step together, and the longest row of any.
  bool joins_grid;
  int longest;

  __device__ void wait() const { joins_grid ? wait_for_grid() : __syncthreads(); }
};

/// The team takes the long steps of a merge in memory. In place of the short ones, its warps sort
/// pieces of the row.
template <class Key>
__device__ __noinline__ void sort_in_team(search::RowSegment const row, Team const team) {
  __shared__ Exchange<Key, piece_size> exchange[warps];
  int const warp = warp_in_block();
  for (unsigned run = piece_size / 2; run < team.longest; run *= 2) {
    bool const is_due = run < row.count;
    for (unsigned step = run; step >= piece_size; step /= 2) {
      if (is_due) {
        search::bitonic_step(row, run, step,
                             team.member * bin_block_size + static_cast<int>(threadIdx.x),
                             team.size * bin_block_size);
      }
      team.wait();
    }
    for (unsigned first = (warp * team.size + team.member) * piece_size;
         is_due && first < row.count; first += warps * team.size * piece_size) {
      search::RowSegment piece = row;
      piece.first = row.at(first);
      piece.count = from_lane(min(row.count - static_cast<int>(first), piece_size), 0);
      sort_row<piece_size / warp_size>(piece, exchange[warp]);
    }
    team.wait();
  }
}

/// The rows that teams will sort. At least half of the blocks are left to share out by length.
class SharedRows {
 public:
  __device__ explicit SharedRows(search::KernelScratch& scratch)
      : offered_(scratch.block_sums), rows_(offered_ + 1), room_(gridDim.x / 2) {
    if (blockIdx.x == 0 && threadIdx.x == 0) *offered_ = 0;
    wait_for_grid();
  }

  /// Returns whether there was room for row `i`.
  [[nodiscard]] __device__ bool offer(std::int64_t i) const {
    std::int64_t const place = Atomics::add(offered_, 1);
    if (place < room_) rows_[place] = i;
    return place < room_;
  }

  template <class Key>
  __device__ void sort(Rows const& rows) const {
    wait_for_grid();
    auto const count = static_cast<int>(min(*offered_, room_));
    if (count == 0) return;
    std::int64_t entries = 0;
    int longest = 0;
    for (int n = 0; n < count; ++n) {
      entries += rows.counts[rows_[n]];
      longest = max(longest, rows.counts[rows_[n]]);
    }
    // Rounding down must not give out more blocks than there are.
    float const blocks_per_entry =
        0.999F * static_cast<float>(gridDim.x - count) / static_cast<float>(entries);
    Team team{static_cast<int>(blockIdx.x), 0, true, longest};
    int n = -1;
    for (; team.member >= team.size && n + 1 < count; ++n) {
      team.member -= team.size;
      team.size =
          1 + static_cast<int>(blocks_per_entry * static_cast<float>(rows.counts[rows_[n + 1]]));
    }
    search::RowSegment row(rows, static_cast<int>(rows_[n]));
    if (team.member >= team.size) row.count = 0;
    sort_in_team<Key>(row, team);
  }

 private:
  std::int64_t* offered_;
  std::int64_t* rows_;
  std::int64_t room_;
};

template <class Key>
__global__ void __launch_bounds__(bin_block_size)
    sort_long_rows(__grid_constant__ LongSortParameters const parameters) {
  __shared__ unsigned own_rows[warps];
  Rows const& rows = parameters.rows;
  SharedRows const shared(*parameters.scratch);
  std::int64_t const blocks = gridDim.x;
  for (std::int64_t first = blockIdx.x; first < rows.size; first += bin_block_size * blocks) {
    std::int64_t const i = first + threadIdx.x * blocks;
    int const count = i < rows.size ? rows.counts[i] : 0;
    bool const is_shared = count > 2 * kernels::medium_row && shared.offer(i);
    unsigned const found = ballot(count > kernels::medium_row && !is_shared);
    if (__syncthreads_or(static_cast<int>(found != 0)) == 0) continue;
    if (lane_index() == 0) own_rows[threadIdx.x / warp_size] = found;
    __syncthreads();
    for (int warp = 0; warp < warps; ++warp) {
      for (unsigned due = own_rows[warp]; due != 0; due &= due - 1) {
        search::RowSegment const row(
            rows, static_cast<int>(first + (warp * warp_size + lowest_bit(due)) * blocks));
        sort_in_team<Key>(row, {0, 1, false, row.count});
      }
    }
  }
  shared.sort<Key>(rows);
}

constexpr auto threads = &toolkit::Tuning::bin_block_size;

}  // namespace

Kernel<LongSortParameters> const kernels::sort_long_rows[2] = {
    {cuda::sort_long_rows<unsigned>, {"plesio::sort_long_rows", threads}},
    {cuda::sort_long_rows<std::uint64_t>, {"plesio::sort_long_rows_shifts", threads}}};

}  // namespace plesio::detail::cuda
