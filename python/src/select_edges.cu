#include <plesio/cuda/launch_shape.hpp>

#include "cuda/device/ptx.cuh"
#include "cuda/device/warp.cuh"
#include "cuda/launch/launcher.hpp"
#include "select_edges.hpp"

namespace plesio::detail::python {
namespace {

using cuda::ballot;
using cuda::lane_index;
using cuda::warp_size;
using cuda::compiled::bin_block_size;

constexpr int warps = bin_block_size / warp_size;

constexpr int batch = EdgeSelection::entries_per_block / bin_block_size;
/// It waits for loads, and gains from all the threads that an SM can hold.
constexpr int most_blocks = cuda::compiled::architecture >= 80 ? 6 : 4;
constexpr int entries_per_warp = batch * warp_size;

/// Thread i tells the warps that start in row i, and clears their sums.
__global__ void __launch_bounds__(bin_block_size)
    prepare(__grid_constant__ EdgeSelection const args) {
  cuda::ptx::follow_previous_kernel();
  auto const i = cuda::toolkit::thread_index();
  if (i >= args.listed.rows.size) return;
  std::int64_t const* const offsets = args.listed.rows.offsets + i;
  for (auto n = divide_up<std::int64_t>(offsets[0], entries_per_warp);
       n * entries_per_warp < offsets[1]; ++n) {
    args.first_rows[n] = static_cast<int>(i);
    args.sums[n / warps] = 0;
  }
}

/// Gives each lane the rows of its entries, of those from `first` on. Rows leave their numbers
/// where they start, in the warp's shared memory.
__device__ void find_owners(Rows const& rows, std::int64_t first, int row, int* starts,
                            int (&owners)[batch]) {
#pragma unroll
  for (int n = 0; n < batch; ++n) starts[n * warp_size + lane_index()] = 0;
  __syncwarp();
  for (int i = row + 1 + lane_index();; i += warp_size) {
    std::int64_t const start = i < rows.size ? rows.offsets[i] - first : entries_per_warp;
    if (start < entries_per_warp) atomicMax(starts + start, i);
    if (cuda::any_lane(start >= entries_per_warp)) break;
  }
  __syncwarp();
#pragma unroll
  for (int n = 0; n < batch; ++n) {
    int const own = starts[n * warp_size + lane_index()];
    unsigned const before = ballot(own > 0) & ~0U >> (warp_size - 1 - lane_index());
    owners[n] =
        max(row, cuda::from_lane(own, static_cast<int>(cuda::ptx::highest_bit(before | 1U))));
    row = cuda::from_lane(owners[n], warp_size - 1);
  }
}

/// One warp publishes its block's `count`, and adds up those of the blocks before it. The last bits
/// of a sum are 1 if it is of one block, and 2 if it is of all up to there.
__device__ std::int64_t edges_before(std::uint64_t volatile* sums, int count) {
  auto const block = static_cast<int>(blockIdx.x);
  sums[block] = 4 * count + 1;
  std::uint64_t before = 0;
  unsigned whole = 0;
  for (int other = block - 1 - lane_index(); whole == 0; other -= warp_size) {
    std::uint64_t sum = 0;
    while (cuda::any_lane(sum == 0)) sum = other >= 0 ? sums[other] : 2;
    whole = ballot(sum % 4 == 2);
    before += cuda::lanes_before(whole) == 0 ? sum / 4 : 0;
  }
  before = cuda::warp_reduce(before, [](std::uint64_t a, std::uint64_t b) { return a + b; });
  sums[block] = 4 * (before + count) + 2;
  return static_cast<std::int64_t>(before);
}

/// A warp stores so many `values` from row `first` on.
__device__ void store_run(Integers const& column, std::int64_t first, int count,
                          int const* values) {
  auto const store = [&](auto* target) {
    for (int k = lane_index() - static_cast<int>(first % warp_size); k < count; k += warp_size) {
      if (k >= 0)
        cuda::store_streaming(target + k,
                              static_cast<std::remove_pointer_t<decltype(target)>>(values[k]));
    }
  };
  void* const data = const_cast<void*>(column.data);
  if (!column.given()) return;
  column.is_wide ? store(static_cast<long long*>(data) + first)
                 : store(static_cast<int*>(data) + first);
}

__device__ void clear_run(int* words, std::int64_t first, int count) {
  if (lane_index() < min(count, 3))
    words[first + lane_index()] = words[first + count - 1 - lane_index()] = 0;
  auto const skipped = static_cast<int>(first % (std::int64_t{4} * warp_size));
  for (int k = 4 * lane_index() - skipped; k + 4 <= count; k += 4 * warp_size) {
    if (k >= 0) cuda::store_streaming(reinterpret_cast<int4*>(words + first + k), int4{});
  }
}

/// Stores the lengths, and the shifts that are not zero. Bit n of a mask is for a lane's entry n.
template <class Plain>
__device__ void store_images(EdgeSelection const& args, std::int64_t first, std::int64_t next,
                             unsigned kept, unsigned shifted, int const* rows,
                             int const* neighbors) {
  __syncwarp();
  for (int n = 0, place = lane_index(); n < batch; ++n, place += warp_size) {
    unsigned const lanes = ballot((kept >> n & 1U) != 0);
    int const k = cuda::lanes_before(lanes);
    bool const has_shift = (shifted >> n & 1U) != 0;
    if ((kept >> n & 1U) != 0 && (has_shift || args.edges.measures())) {
      ListedRow<Plain> const row(args.listed, rows[k]);
      Vector shift{};
      args.edges.store_lengths(
          next + k, row.pair(first + place, neighbors[k], row.position(neighbors[k]), shift));
      for (int a = 0; a < 3 && has_shift; ++a)
        args.edges.shifts.store(next + k, a, static_cast<int>(shift[a]));
    }
    next += __popc(lanes);
    rows += __popc(lanes);
    neighbors += __popc(lanes);
  }
}

template <class Plain>
__global__ void __launch_bounds__(bin_block_size, std::is_void_v<Plain> ? 2 : most_blocks)
    select(__grid_constant__ EdgeSelection const args) {
  __shared__ int starts[warps][entries_per_warp];
  __shared__ int neighbors[warps][entries_per_warp];
  __shared__ int counts[warps];
  __shared__ std::int64_t block_start;
  cuda::ptx::follow_previous_kernel();
  int const warp = cuda::warp_in_block();
  std::int64_t const share = std::int64_t{blockIdx.x} * warps + warp;
  std::int64_t const first = share * entries_per_warp;
  auto const size = static_cast<int>(min<std::int64_t>(args.entries - first, entries_per_warp));
  auto const place = [&](int n) { return first + min(n * warp_size + lane_index(), size - 1); };
  int entries[batch];
  int owners[batch];
  unsigned kept = 0;
  unsigned shifted = 0;
  if (size > 0) {
#pragma unroll
    for (int n = 0; n < batch; ++n) entries[n] = __ldcs(args.listed.rows.indices + place(n));
    find_owners(args.listed.rows, first, args.first_rows[share], starts[warp], owners);
#pragma unroll
    for (int n = 0; n < batch; ++n) {
      ListedRow<Plain> const row(args.listed, owners[n]);
      Vector shift{};
      bool const holds = row.holds(row.pair(place(n), entries[n], row.position(entries[n]), shift));
      kept |= static_cast<unsigned>(holds && n * warp_size + lane_index() < size) << n;
      shifted |= static_cast<unsigned>(shift != Vector{}) << n;
    }
  }
  // The edges go through shared memory, so that they are stored in whole lines.
  int count = 0;
#pragma unroll
  for (int n = 0; n < batch; ++n) {
    unsigned const lanes = ballot((kept >> n & 1U) != 0);
    if ((kept >> n & 1U) != 0) {
      starts[warp][count + cuda::lanes_before(lanes)] = owners[n];
      neighbors[warp][count + cuda::lanes_before(lanes)] = index_of(entries[n]);
    }
    count += __popc(lanes);
  }
  counts[warp] = count;
  __syncthreads();
  int const own = lane_index() < warps ? counts[lane_index()] : 0;
  if (warp == 0) block_start = edges_before(args.sums, cuda::warp_sum(own));
  __syncthreads();
  std::int64_t const next = block_start + cuda::warp_sum(lane_index() < warp ? own : 0);
  if (next + count > args.room) return;

  EdgeColumns const& edges = args.edges;
  store_run(edges.i, next, count, starts[warp]);
  store_run(edges.j, next, count, neighbors[warp]);
  if (edges.shifts.given()) {
    int const words = edges.shifts.is_wide ? 6 : 3;
    clear_run(static_cast<int*>(const_cast<void*>(edges.shifts.data)), words * next, words * count);
  }
  if (edges.measures() || (edges.shifts.given() && cuda::any_lane((kept & shifted) != 0)))
    store_images<Plain>(args, first, next, kept, edges.shifts.given() ? shifted : 0, starts[warp],
                        neighbors[warp]);
}

}  // namespace

void select_edges(int device, Stream const& stream, EdgeSelection const& selection) {
  auto const launch = [&](void (*kernel)(EdgeSelection), std::int64_t threads) {
    cuda::Launcher::of(device).launch(
        cuda::Kernel<EdgeSelection>{
            kernel, {"plesio::python::select_edges", &cuda::toolkit::Tuning::bin_block_size}},
        cuda::Grid::covering, threads, {stream, nullptr}, selection);
  };
  launch(prepare, selection.listed.rows.size);
  selection.listed.dispatch([&](auto* plain) {
    launch(select<std::remove_pointer_t<decltype(plain)>>,
           divide_up<std::int64_t>(selection.entries, batch));
  });
}

}  // namespace plesio::detail::python
