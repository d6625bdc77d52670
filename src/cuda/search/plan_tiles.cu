// Plans the tiles of a large system ahead of the search, which would do that 32 times as slowly and
// would then overflow the instruction cache.

#include <plesio/cuda/launch_shape.hpp>

#include "cuda/device/ptx.cuh"
#include "cuda/launch/kernels.hpp"
#include "cuda/search/tile_planner.cuh"

namespace plesio::detail::cuda {
namespace {

using compiled::build_block_size;

/// Says where each tile's runs lie among those of its group, and returns how many there are.
__device__ int place_runs(TilePlan (&tiles)[TileGroup::size], int count) {
  TilePlan& own = tiles[lane_index() % TileGroup::size];
  int const runs = lane_index() < count ? min(own.runs(), TileGroup::most_runs + 1) : 0;
  int const end = warp_inclusive_sum(runs);
  bool const fits = end <= TileGroup::most_runs;
  __syncwarp();
  if (lane_index() < count) own.first_run = fits ? end - runs : TilePlan::not_stored;
  __syncwarp();
  return warp_max(fits ? end : 0);
}

__global__ void __launch_bounds__(build_block_size, 1024 / build_block_size)
    plan_tiles(__grid_constant__ PlanParameters const parameters) {
  __shared__ TilePlan storage[build_block_size / warp_size][TileGroup::size];
  ptx::follow_previous_kernel();
  search::SearchArgs const& args = parameters.args;
  auto const number = static_cast<int>(toolkit::thread_index() / warp_size);
  if (any_lane(parameters.report->deferred || number >= parameters.plans.count)) return;
  if (args.tries_sparse && any_lane(parameters.report->searched_sparse)) return;
  int const first = number * TileGroup::size;
  int const count = from_lane(min(args.i_grid.stats->tiles - first, +TileGroup::size), 0);
  if (count <= 0) return;

  auto& tiles = storage[warp_in_block()];
  TilePlanner<TileGroup::size>(args, first, count).plan(tiles);
  int const runs = place_runs(tiles, count);
  TileGroup& group = parameters.plans.groups[number];
  copy_in_warp(group.tiles, tiles);
#pragma unroll 1
  for (int n = lane_index(); n < runs; n += warp_size) {
    int tile = 0;
#pragma unroll
    for (int k = 1; k < TileGroup::size; ++k) {
      if (k < count && static_cast<unsigned>(tiles[k].first_run) <= n) tile = k;
    }
    group.runs[n] = tiles[tile].frame.stencil.run(args.j_grid, n - tiles[tile].first_run);
  }
}

}  // namespace

Kernel<PlanParameters> const kernels::plan_tiles{
    cuda::plan_tiles, {"plesio::plan_tiles", &toolkit::Tuning::build_block_size}};

}  // namespace plesio::detail::cuda
