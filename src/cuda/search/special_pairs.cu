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

/// Each lane of a warp gives its `own` particle, which need have no row. Their numbers of partners
/// differ widely, so this numbers all those partners that have one of the `levels`, and gives each
/// lane one at a time. It calls `visit(lane, i, n)` for partner `n` of those of that lane's row
/// `i`.
template <class Visit>
__device__ void for_each_partner(search::SearchArgs const& args, int own, unsigned levels,
                                 Visit const& visit) {
  int const count =
      args.test.has_row(own) ? rules::Partners(args.test.i_set, own).count_at(levels) : 0;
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
    if (n < total) visit(lane, i, n - before);
  }
}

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
  for_each_partner(args, own, levels, [&](int lane, int i, int n) {
    search::SpecialPairs const pairs(args, output, i,
                                     by_point ? static_cast<int>(point) - lane_index() + lane : i);
    int const place = pairs.partners().place_at(levels, n);
    flags ? pairs.flag(place) : pairs.drop<Atomics>(place);
  });
}

/// The same for the tiles of a compact list that share their blocks. Those have one segment, so
/// their entries are in the order of the masks' bits.
__global__ void __launch_bounds__(compiled::pair_block_size, 1024 / compiled::pair_block_size)
    flag_shared_packs(__grid_constant__ search::CompactRows const rows) {
  ptx::follow_previous_kernel();
  auto first = toolkit::thread_index() / warp_size * kernels::special_rows;
  if (!rows.is_complete() || first / search::tile_size >= rows.totals().sizes.tiles) return;
  compact::Tile const& tile = rows.tiles[first / search::tile_size];
  if (!tile.is_shared || tile.first_segment == compact::Tile::no_segment) return;
  auto const skipped = static_cast<int>(first % search::tile_size);
  bool const has_point = lane_index() < min(kernels::special_rows, tile.size - skipped);
  int const own =
      has_point ? rows.args.i_grid.indices[tile.first + skipped + lane_index()] : INT_MAX;
  unsigned const levels = rows.args.test.rules.flagged_levels;
  for_each_partner(rows.args, own, levels, [&](int lane, int i, int n) {
    search::SpecialPairs const pairs(rows.args, rows.output, i, i);
    search::RowMasks const masks = pairs.masks();
    int const place = pairs.partners().place_at(levels, n);
    pairs.for_each_hit(masks, place, [&](int /*j*/, int block, search::Mask bit) {
      int const column = masks.column_of(block, bit);
      compact::Pack* const pack = rows.packs + tile.first_pack +
                                  std::int64_t{column / compact::pack_size} * tile.size + skipped +
                                  lane;
      atomicOr(reinterpret_cast<unsigned long long*>(pack),
               compact::Pack{pairs.partners().level(place)} << 16 * (column % compact::pack_size));
    });
  });
}

constexpr auto block_size = &toolkit::Tuning::pair_block_size;

}  // namespace

Kernel<SearchParameters> const kernels::drop_special{edit_special_pairs<false>,
                                                     {"plesio::drop_special", block_size}};
Kernel<SearchParameters> const kernels::flag_special{edit_special_pairs<true>,
                                                     {"plesio::flag_special", block_size}};
Kernel<search::CompactRows> const kernels::flag_packs{flag_shared_packs,
                                                      {"plesio::flag_packs", block_size}};

}  // namespace plesio::detail::cuda
