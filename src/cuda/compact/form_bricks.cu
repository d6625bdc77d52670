// Gathers the tiles of a grid into bricks. A *bundle* is two by two pencils, and each of its bricks
// takes the same stretch of all four.

#include <plesio/cuda/launch_shape.hpp>

#include "cuda/device/atomics.cuh"
#include "cuda/device/ptx.cuh"
#include "cuda/device/warp.cuh"
#include "cuda/launch/kernels.hpp"

namespace plesio::detail::cuda {
namespace {

/// The pencils whose tiles go into the same bricks as those of one pencil.
class Bundle {
 public:
  __device__ Bundle(search::CellGrid const& grid, search::Tile const& tile) {
    search::BinTable const& table = grid.stats->table;
    int const cells = geometry::pencil_length(grid.geometries.all->grid);
    geometry::Cell const home = table.pencil_of(grid.locate(grid.indices[tile.first]).cell);
    int const own = (home[1] & 1) + 2 * (home[2] & 1);
    int fullest = 0;
#pragma unroll
    for (int n = 0; n < size; ++n) {
      search::PointRange const points =
          grid.points_in(table, {home[0], (home[1] & ~1) + n % 2, (home[2] & ~1) + n / 2}, 0, 0,
                         cells * search::slices_per_cell - 1);
      cuts_[n] = search::PencilCut(points, search::tile_size_for(grid.stats->points));
      fullest = max(fullest, points.end - points.begin);
    }
    // In full cells, a brick has fewer candidates if it is longer, and only one pencil wide.
    constexpr int full_cell = 80;
    is_narrow_ = fullest >= full_cell * min(cells, table.extents[0]);
#pragma unroll
    for (int n = 0; n < size; ++n) {
      if (is_narrow_ && n != own) cuts_[n] = {};
      if (cuts_[n].tiles > longest_.tiles) longest_ = cuts_[n];
    }
  }

  /// Each brick is written by its first tile in the longest pencil. Calls `write(n, tile)` for the
  /// `brick_tiles` of the one that `tile` stands for, after `start()`, if there is such a brick.
  template <class Start, class Write>
  __device__ void list_brick(search::Tile const& tile, int brick_tiles, Start const& start,
                             Write const& write) const {
    if (tile.first < longest_.points.begin || tile.first >= longest_.points.end) return;
    std::int64_t const bricks =
        divide_up(longest_.tiles, is_narrow_ ? brick_tiles : brick_tiles / size);
    int const place = (tile.first - longest_.points.begin) / longest_.each;
    std::int64_t const brick = ((place + 1) * bricks - 1) / longest_.tiles;
    if (brick * longest_.tiles / bricks != place || !start()) return;
    int written = 0;
#pragma unroll
    for (search::PencilCut const& cut : cuts_) {
      auto const end = static_cast<int>((brick + 1) * cut.tiles / bricks);
      for (auto n = static_cast<int>(brick * cut.tiles / bricks); n < end; ++n) {
        write(written++, cut.tile(n));
      }
    }
    while (written < brick_tiles) write(written++, search::Tile{});
  }

 private:
  static constexpr int size = 4;

  search::PencilCut cuts_[size];
  search::PencilCut longest_;
  bool is_narrow_;
};

__global__ void __launch_bounds__(compiled::pair_block_size)
    form_bricks(__grid_constant__ search::CompactRows const rows) {
  ptx::follow_previous_kernel();
  search::CellGrid const& grid = rows.args.i_grid;
  if (!rows.has_masks()) return;
  for (auto n = toolkit::thread_index(); n < grid.stats->tiles; n += toolkit::thread_count()) {
    std::int64_t first = 0;
    Bundle(grid, grid.tiles[n])
        .list_brick(
            grid.tiles[n], rows.brick_tiles,
            [&] {
              first = Atomics::add(&rows.totals().sizes.tiles, rows.brick_tiles);
              return first < rows.capacity.tiles;
            },
            [&](int k, search::Tile const& tile) {
              rows.tiles[first + k].first = tile.first;
              rows.tiles[first + k].size = tile.size;
            });
  }
}

}  // namespace

Kernel<search::CompactRows> const kernels::form_bricks{
    cuda::form_bricks, {"plesio::form_bricks", &toolkit::Tuning::pair_block_size}};

}  // namespace plesio::detail::cuda
