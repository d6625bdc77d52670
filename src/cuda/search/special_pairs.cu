// Drops special pairs from the hit masks, and flags them in the rows.

#include <climits>

#include <plesio/cuda/launch_shape.hpp>

#include "cuda/device/atomics.cuh"
#include "cuda/device/ptx.cuh"
#include "cuda/fill/fill_order.hpp"
#include "cuda/launch/kernels.hpp"
#include "cuda/search/special_pairs.cuh"

namespace plesio::detail::cuda {
namespace {

/// A warp takes the rows of a few points.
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
  bool const by_point = fills_by_point(args.i_grid, output);
  for_each_partner<kernels::special_rows>(args, own, levels, [&](int lane, int i, int n) {
    search::SpecialPairs const pairs(args, output, i,
                                     by_point ? static_cast<int>(point) - lane_index() + lane : i);
    int const place = pairs.partners().place_at(levels, n);
    flags ? pairs.flag(place) : pairs.drop<Atomics>(place);
  });
}

constexpr auto block_size = &toolkit::Tuning::pair_block_size;

}  // namespace

Kernel<SearchParameters> const kernels::drop_special{edit_special_pairs<false>,
                                                     {"plesio::drop_special", block_size}};
Kernel<SearchParameters> const kernels::flag_special{edit_special_pairs<true>,
                                                     {"plesio::flag_special", block_size}};

}  // namespace plesio::detail::cuda
