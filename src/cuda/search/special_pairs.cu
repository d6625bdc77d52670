// Drops special pairs from the hit masks, and flags them in the rows.

#include <climits>

#include <plesio/cuda/launch_shape.hpp>

#include "cuda/device/atomics.cuh"
#include "cuda/device/ptx.cuh"
#include "cuda/device/warp.cuh"
#include "cuda/fill/fill_order.hpp"
#include "cuda/launch/kernels.hpp"
#include "search/special_pairs.hpp"

namespace plesio::detail::cuda {
namespace {

/// A warp takes the rows of a few points. Their numbers of partners differ widely, so it numbers
/// all those partners, and gives each lane one at a time.
template <bool flags>
__global__ void __launch_bounds__(compiled::pair_block_size, 1024 / compiled::pair_block_size)
    edit_special_pairs(__grid_constant__ SearchParameters const parameters) {
  ptx::follow_previous_kernel();
  search::SearchArgs const& args = parameters.args;
  search::SearchOutput const& output = parameters.output;
  if (any_lane(output.report->deferred || (flags && !output.fills(Fill::masks)))) return;
  unsigned const levels = flags ? args.test.rules.flagged_levels : args.test.rules.dropped_levels;
  auto const point = toolkit::thread_index() / warp_size * kernels::special_rows + lane_index();
  bool const has_point = lane_index() < kernels::special_rows && point < args.i_grid.stats->points;
  int const own = has_point ? args.i_grid.indices[point] : INT_MAX;
  int const count =
      args.test.has_row(own) ? rules::Partners(args.test.i_set, own).count_at(levels) : 0;
  bool const by_point = fills_by_point(args.i_grid, output);
  int const end = warp_inclusive_sum(count);
  int const total = from_lane(end, warp_size - 1);
  for (int first = 0; first < total; first += warp_size) {
    int const n = first + lane_index();
    int lane = 0;
#pragma unroll
    for (int step = kernels::special_rows / 2; step > 0; step /= 2) {
      if (from_lane(end, lane + step - 1) <= n) lane += step;
    }
    int const i = from_lane(own, lane);
    int const before = from_lane(end - count, lane);
    if (n >= total) continue;
    search::SpecialPairs const pairs(args, output, i,
                                     by_point ? static_cast<int>(point) - lane_index() + lane : i);
    int const place = pairs.partners().place_at(levels, n - before);
    flags ? pairs.flag(place) : pairs.drop<Atomics>(place);
  }
}

constexpr auto block_size = &toolkit::Tuning::pair_block_size;

}  // namespace

Kernel<SearchParameters> const kernels::drop_special{edit_special_pairs<false>,
                                                     {"plesio::drop_special", block_size}};
Kernel<SearchParameters> const kernels::flag_special{edit_special_pairs<true>,
                                                     {"plesio::flag_special", block_size}};

}  // namespace plesio::detail::cuda
