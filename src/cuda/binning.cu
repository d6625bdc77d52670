// The native counting sort by cell. The scan between counting and scattering is in scan.cu.

#include <plesio/cuda/block_raking.cuh>

#include "cuda/kernels.cuh"
#include "cuda/warp.cuh"

namespace plesio::detail {
namespace {

using compiled::bin_block_size;
using Raking = cuda::BlockRaking<int, bin_block_size>;

__global__ void reset(Job const job, CudaScratch* scratch) {
  Bins const& bins = job.own.bins;
  if (cuda::thread_index() == 0) {
    scratch->drawn = 0;
    job.status->totals = {};
    job.status->notes = 0;
    job.own.census->tiles = 0;
    job.own.census->crowding = 0;
    job.own.census->survey.clear();
  }
  for (auto slot = cuda::thread_index(); slot <= bins.capacity; slot += cuda::thread_count()) {
    bins.starts[slot] = 0;
    if (slot < bins.capacity) bins.owners[slot] = no_owner;
  }
  for (auto i = cuda::thread_index(); i < job.rows.size; i += cuda::thread_count()) {
    job.rows.counts[i] = 0;
  }
}

__global__ void __launch_bounds__(bin_block_size)
    locate_all(Job const job, CudaScratch* /*scratch*/) {
  __shared__ Raking::Storage storage;
  Survey survey;
  survey.clear();
  for (auto i = cuda::thread_index(); i < job.own.positions.size; i += cuda::thread_count()) {
    locate_particle(job, static_cast<int>(i), survey);
  }
#pragma unroll
  for (int field = 0; field < Survey::field_count; ++field) {
    int const least = Raking(storage).reduce(survey.fields[field], Least{});
    if (threadIdx.x == 0 && least != Survey::none) {
      atomicMin(&job.own.census->survey.fields[field], least);
    }
  }
}

struct TakeIfFree {
  __device__ int operator()(int* owner, int particle) const {
    return atomicCAS(owner, no_owner, particle);
  }
};

__global__ void count_cells(Job const job, CudaScratch* /*scratch*/) {
  auto const i = cuda::thread_index();
  int const slot = i < job.own.positions.size
                       ? job.own.table().claim(job.own.bins, static_cast<int>(i), TakeIfFree{})
                       : -1;

  // In spatial order a warp meets only a few cells, so one lane counts for all in the same cell.
  unsigned const peers = __match_any_sync(all_lanes, slot);
  int const before = bits_below(peers, lane_index());
  int first = slot >= 0 && before == 0 ? atomicAdd(job.own.bins.starts + slot, __popc(peers)) : 0;
  first = from_lane(first, __ffs(peers) - 1);
  if (i >= job.own.positions.size) return;
  job.own.bins.slots[i] = slot;
  job.own.bins.ranks[i] = first + before;
}

__global__ void scatter(Job const job, CudaScratch* /*scratch*/) {
  auto const i = cuda::thread_index();
  if (i >= job.own.positions.size) return;
  double const tests = scatter_particle(job, static_cast<int>(i));
  if (tests > 0) atomicAdd(&job.own.census->crowding, tests);
}

/// A few crowded cells would keep a few warps busy while the rest of the device waits. So their
/// tiles shrink until each is a small share of all the work, at the price of gathering more often.
__device__ int tile_size_for(Job const& job, int members) {
  constexpr int least = 4;
  constexpr double shares = 8192;
  constexpr double stencil = 27;
  constexpr double usual_members = 16;
  int size = tile_size;
  if (members <= crowded_cell) return size;
  double const work = job.own.census->crowding / stencil + usual_members * job.own.positions.size;
  while (size > least && shares * size * members > work) size /= 2;
  return size;
}

/// Writes the point of member `p` at its place in index order, and returns the tile at `p`. Ranking
/// by counting is quadratic in a cell's size, but so is the number of pairs within that cell,
/// unless it holds small particles for a search by large ones.
__device__ Tile pack_member(Job const& job, int p) {
  int const i = job.own.bins.members[p];
  int const slot = job.own.bins.slots[i];
  int const begin = job.own.bins.starts[slot];
  int const end = job.own.bins.starts[slot + 1];
  int place = begin;
  for (int other = begin; other < end; ++other) place += job.own.bins.members[other] < i;
  job.own.points[place] = point_of(job, i);
  return tile_at(p, begin, end, tile_size_for(job, end - begin));
}

__global__ void __launch_bounds__(bin_block_size) pack(Job const job, CudaScratch* /*scratch*/) {
  __shared__ Raking::Storage storage;
  __shared__ int first_tile;
  auto const p = cuda::thread_index();
  int const members = job.is_held_back() ? 0 : job.own.bins.starts[job.own.table().size()];
  Tile const tile = p < members ? pack_member(job, static_cast<int>(p)) : Tile{};

  // The order of the tiles varies from run to run, but no row depends on it.
  int tiles = 0;
  int const earlier = Raking(storage).exclusive_sum(tile.size > 0, tiles);
  if (threadIdx.x == 0) first_tile = atomicAdd(&job.own.census->tiles, tiles);
  __syncthreads();
  if (tile.size > 0) job.own.tiles[first_tile + earlier] = tile;
}

}  // namespace

Kernel const kernels::reset{"plesio::reset", detail::reset, nullptr};
Kernel const kernels::locate{"plesio::locate", locate_all, &cuda::Tuning::bin_block_size};
Kernel const kernels::count_cells{"plesio::count_cells", detail::count_cells, nullptr};
Kernel const kernels::scatter{"plesio::scatter", detail::scatter, nullptr};
Kernel const kernels::pack{"plesio::pack", detail::pack, &cuda::Tuning::bin_block_size};

}  // namespace plesio::detail
