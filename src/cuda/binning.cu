// The native counting sort by cell. The scan between counting and scattering is in scan.cu.

#include <plesio/cuda/block_raking.cuh>

#include "cuda/kernels.cuh"
#include "cuda/warp.cuh"

namespace plesio::detail {
namespace {

using compiled::bin_block_size;
using Raking = cuda::BlockRaking<int, bin_block_size>;

__global__ void reset(Job const job, CudaScratch* scratch) {
  if (cuda::thread_index() == 0) {
    scratch->status = {};
    scratch->drawn_tiles = 0;
    scratch->status.survey.clear();
  }
  for (auto slot = cuda::thread_index(); slot <= job.bins.capacity; slot += cuda::thread_count()) {
    job.bins.starts[slot] = 0;
    if (slot < job.bins.capacity) job.bins.owners[slot] = no_owner;
  }
}

__global__ void __launch_bounds__(bin_block_size) locate_all(Job const job, CudaScratch* scratch) {
  __shared__ Raking::Storage storage;
  Survey survey;
  survey.clear();
  for (auto i = cuda::thread_index(); i < job.positions.size; i += cuda::thread_count()) {
    locate_particle(job, static_cast<int>(i), survey);
  }
#pragma unroll
  for (int field = 0; field < Survey::field_count; ++field) {
    int const least = Raking(storage).reduce(survey.fields[field], Least{});
    if (threadIdx.x == 0 && least != Survey::none) {
      atomicMin(&scratch->status.survey.fields[field], least);
    }
  }
}

struct TakeIfFree {
  __device__ int operator()(int* owner, int particle) const {
    return atomicCAS(owner, no_owner, particle);
  }
};

__global__ void count_cells(Job const job, CudaScratch* scratch) {
  auto const i = cuda::thread_index();
  Survey const& survey = scratch->status.survey;
  if (survey.failed()) return;
  CellTable const table(survey, job.bins.capacity);
  bool const active = i < job.positions.size;
  int const slot = active ? table.claim(job.bins, static_cast<int>(i), TakeIfFree{}) : -1;

  // In spatial order a warp meets only a few cells, so one lane counts for all in the same cell.
  unsigned const peers = __match_any_sync(all_lanes, slot);
  int const before = bits_below(peers, lane_index());
  int first = active && before == 0 ? atomicAdd(job.bins.starts + slot, __popc(peers)) : 0;
  first = from_lane(first, __ffs(peers) - 1);
  if (!active) return;
  job.bins.slots[i] = slot;
  job.bins.ranks[i] = first + before;
}

__global__ void scatter(Job const job, CudaScratch* scratch) {
  auto const i = cuda::thread_index();
  if (i >= job.positions.size || scratch->status.survey.failed()) return;
  scatter_particle(job.bins, static_cast<int>(i));
}

/// Writes the point of member `p` at its place in index order, and returns the tile at `p`. Ranking
/// by counting is quadratic in a cell's size, but so is the number of pairs within that cell.
__device__ Tile pack_member(Job const& job, int p) {
  int const i = job.bins.members[p];
  int const slot = job.bins.slots[i];
  int const begin = job.bins.starts[slot];
  int const end = job.bins.starts[slot + 1];
  int place = begin;
  for (int other = begin; other < end; ++other) place += job.bins.members[other] < i;
  job.points[place] = point_of(job, i);
  return tile_at(p, begin, end);
}

__global__ void __launch_bounds__(bin_block_size) pack(Job const job, CudaScratch* scratch) {
  __shared__ Raking::Storage storage;
  __shared__ int first_tile;
  if (scratch->status.survey.failed()) return;
  auto const p = cuda::thread_index();
  Tile const tile = p < job.positions.size ? pack_member(job, static_cast<int>(p)) : Tile{};

  // The order of the tiles varies from run to run, but no row depends on it.
  int tiles = 0;
  int const earlier = Raking(storage).exclusive_sum(tile.size > 0, tiles);
  if (threadIdx.x == 0) first_tile = atomicAdd(&scratch->status.tiles, tiles);
  __syncthreads();
  if (tile.size > 0) job.tiles[first_tile + earlier] = tile;
}

}  // namespace

Kernel const kernels::reset{"plesio::reset", detail::reset, nullptr};
Kernel const kernels::locate{"plesio::locate", locate_all, &cuda::Tuning::bin_block_size};
Kernel const kernels::count_cells{"plesio::count_cells", detail::count_cells, nullptr};
Kernel const kernels::scatter{"plesio::scatter", detail::scatter, nullptr};
Kernel const kernels::pack{"plesio::pack", detail::pack, &cuda::Tuning::bin_block_size};

}  // namespace plesio::detail
