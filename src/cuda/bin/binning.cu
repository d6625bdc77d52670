// The counting sort of search/binning.hpp as one cooperative kernel, since a barrier between its
// steps costs less than a launch.

#include "cuda/device/atomics.cuh"
#include "cuda/device/scan.cuh"

namespace plesio::detail::cuda {
namespace {

using search::BinTable;
using search::Depth;
using Steps = search::Binning<Atomics>;

__device__ unsigned grid_size() { return gridDim.x * bin_block_size; }
__device__ unsigned grid_thread() { return blockIdx.x * bin_block_size + threadIdx.x; }

template <class Work>
__device__ void for_each(int count, Work work) {
  for (unsigned n = grid_thread(); n < count; n += grid_size()) work(static_cast<int>(n));
}

/// The items out of `count` that a thread serves at once, so that their loads are in flight
/// `together`.
template <int together>
struct Items {
  unsigned first;
  int count;

  [[nodiscard]] __device__ bool has(int k) const { return first + k * grid_size() < count; }
  /// An item that is not there stands in for the last, so that it may be loaded all the same.
  __device__ int operator[](int k) const {
    return static_cast<int>(min<unsigned>(first + k * grid_size(), count - 1));
  }
};

template <int together, class Work>
__device__ void for_each_together(int count, Work work) {
  for (unsigned first = grid_thread(); first < count; first += together * grid_size()) {
    work(Items<together>{first, count});
  }
}

__device__ void measure(Steps const& steps) {
  __shared__ search::CellRange block_range;
  constexpr int fields = search::CellRange::field_count;
  if (threadIdx.x < fields) block_range.fields[threadIdx.x] = 0;
  search::CellRange range{};
  for_each(steps.size(), [&](int i) { steps.measure(i, range); });
  __syncthreads();
#pragma unroll
  for (int n = 0; n < fields; ++n) {
    int const highest = warp_max(range.fields[n]);
    if (lane_index() == 0) Atomics::max(block_range.fields + n, highest);
  }
  __syncthreads();
  if (threadIdx.x < fields) {
    Atomics::max(steps.grid.stats->range.fields + threadIdx.x, block_range.fields[threadIdx.x]);
  }
  wait_for_grid();
}

/// Turns `size` values, each cut off at `most`, into their `size + 1` starts.
__device__ void scan_in_place(int* values, int size, int most, search::KernelScratch* scratch) {
  auto const count = [=](std::int64_t n) { return min(values[n], most); };
  if (size > scan_step) {
    int const sum = sum_chunk<int>(size, count);
    if (threadIdx.x == 0) scratch->block_sums[blockIdx.x] = sum;
    wait_for_grid();
  }
  scan_chunk(size, count, scratch, values);
  wait_for_grid();
}

/// In spatial order, consecutive particles mostly share a pencil. The first claims it for all.
__device__ void claim(Steps const& steps, BinTable const& table, int i) {
  auto const key = i < steps.size() ? steps.key_of(table, i) : search::PencilKey{{}, -1};
  bool differs = lane_index() == 0;
  for (int const value : {key.pencil[0], key.pencil[1], key.pencil[2], key.system}) {
    differs |= __shfl_up_sync(all_lanes, value, 1) != value;
  }
  unsigned const leaders = ballot(differs);
  unsigned const up_to_own = search::first_bits(lane_index() + 1);
  int const end = (leaders & ~up_to_own) != 0 ? lowest_bit(leaders & ~up_to_own) : warp_size;
  int slot = differs ? steps.claim(table, key, i, end - lane_index()) : 0;
  slot = from_lane(slot, warp_size - 1 - __clz(static_cast<int>(leaders & up_to_own)));
  if (i < steps.size()) steps.scratch.slots[i] = slot;
}

/// Gives each occupied pencil of a hashed table its bins.
__device__ void hash_pencils(Steps const& steps, BinTable& table, search::KernelScratch* scratch) {
  for_each(table.slots + 1, [&](int slot) { steps.clear_slot(table, slot); });
  wait_for_grid();
  for_each(round_up(steps.size(), warp_size), [&](int i) { claim(steps, table, i); });
  wait_for_grid();
  scan_in_place(steps.grid.first_bins, table.slots, table.pencil_bins, scratch);
  if (threadIdx.x == 0) table.bins = steps.grid.first_bins[table.slots];
  __syncthreads();
}

template <int together>
__device__ void count(Steps const& steps, BinTable const& table, Items<together> const& items) {
  int bins[together];
  int ranks[together];
  Vector positions[together];
#pragma unroll
  for (int k = 0; k < together; ++k) positions[k] = steps.grid.positions(items[k]);
#pragma unroll
  for (int k = 0; k < together; ++k) {
    bins[k] = items.has(k) ? steps.locate(table, items[k], positions[k]) : -1;
  }
#pragma unroll
  for (int k = 0; k < together; ++k) ranks[k] = steps.count_in(bins[k]);
#pragma unroll
  for (int k = 0; k < together; ++k) {
    if (items.has(k)) steps.scratch.ranks[items[k]] = ranks[k];
  }
}

template <int together>
__device__ void scatter(Steps const& steps, Items<together> const& items) {
  int bins[together];
  int ranks[together];
  int starts[together];
#pragma unroll
  for (int k = 0; k < together; ++k) {
    bins[k] = steps.scratch.bins[items[k]];
    ranks[k] = steps.scratch.ranks[items[k]];
  }
#pragma unroll
  for (int k = 0; k < together; ++k) starts[k] = steps.grid.starts[max(bins[k], 0)];
#pragma unroll
  for (int k = 0; k < together; ++k) {
    if (items.has(k)) steps.scatter(items[k], bins[k], starts[k], ranks[k]);
  }
}

/// The items are places in `BinScratch::members`.
template <int together>
__device__ void pack(Steps const& steps, Items<together> const& items) {
  int particles[together];
  search::Located located[together];
  search::PointRange ranges[together];
  int points[together];
#pragma unroll
  for (int k = 0; k < together; ++k) particles[k] = steps.scratch.members[items[k]];
#pragma unroll
  for (int k = 0; k < together; ++k) located[k] = steps.located(particles[k]);
#pragma unroll
  for (int k = 0; k < together; ++k) {
    int const* const start = steps.grid.starts + located[k].bin;
    ranges[k] = {start[0], start[items.has(k) ? 1 : 0]};
  }
  steps.rank_by_index(particles, ranges, points);
#pragma unroll
  for (int k = 0; k < together; ++k) {
    if (!items.has(k)) return;
    steps.pack(particles[k], points[k], located[k]);
    // Indices rise within a bin.
    int const next = points[k] + 1;
    if (steps.grid.highest_indices != nullptr &&
        (next == ranges[k].end || next % search::block_size == 0)) {
      Atomics::max(steps.grid.highest_indices + points[k] / search::block_size, particles[k]);
    }
  }
}

/// This is for the last threads of the grid, which have the fewest points to pack.
__device__ void describe_tiles(Steps const& steps, BinTable const& table, int points) {
  constexpr unsigned samples = search::GridStats::samples;
  unsigned const from_end = grid_size() - 1 - grid_thread();
  if (from_end < samples) {
    steps.sample_order(static_cast<int>(from_end));
    return;
  }
  for (unsigned n = from_end - samples; n < Steps::pencils(table); n += grid_size() - samples) {
    steps.cut_tiles(table, static_cast<int>(n), search::tile_size_for(points));
  }
}

template <int together>
__global__ void __launch_bounds__(bin_block_size, 1024 / bin_block_size)
    bin(__grid_constant__ BinParameters const parameters) {
  Steps const steps{parameters.args};
  search::GridStats& stats = *steps.grid.stats;
  if (steps.input.gate.is_closed()) {
    if (grid_thread() == 0) steps.report->deferred = true;
    return;
  }
  if (parameters.preparation.stats != nullptr) {
    for_each(parameters.preparation.items(), [&](int n) { parameters.preparation(n); });
    wait_for_grid();
  }
  if (steps.input.depth == Depth::check) {
    for_each(steps.size(), [&](int i) { steps.check(i); });
    return;
  }
  if (!steps.input.has_range) measure(steps);

  __shared__ BinTable table;
  if (threadIdx.x == 0) table = BinTable::choose(stats.range, steps.input.limits);
  __syncthreads();
  if (table.hashed) hash_pencils(steps, table, parameters.scratch);
  if (int* const highest = steps.grid.highest_indices) {
    for_each(divide_up(steps.size(), +search::block_size), [&](int n) { highest[n] = 0; });
  }

  for_each_together<together>(steps.size(), [&](auto const& items) { count(steps, table, items); });
  wait_for_grid();
  scan_in_place(steps.grid.starts, table.bins, INT_MAX, parameters.scratch);
  for_each_together<together>(steps.size(), [&](auto const& items) { scatter(steps, items); });
  int const points = steps.grid.starts[table.bins];
  if (grid_thread() == 0) {
    stats.table = table;
    stats.points = points;
  }
  wait_for_grid();

  if (steps.is_deferred()) {
    if (grid_thread() == 0) steps.report->deferred = true;
    return;
  }
  if (steps.input.depth == Depth::pack) describe_tiles(steps, table, points);
  for_each_together<together>(points, [&](auto const& items) { pack(steps, items); });
}

}  // namespace

Kernel<BinParameters> const kernels::bin_few{cuda::bin<1>,
                                             {"plesio::bin_few", &toolkit::Tuning::bin_block_size}};
Kernel<BinParameters> const kernels::bin{cuda::bin<4>,
                                         {"plesio::bin", &toolkit::Tuning::bin_block_size}};

}  // namespace plesio::detail::cuda
