#include "cuda/compact/bricks.hpp"

#include "cuda/launch/launcher.hpp"

namespace plesio::detail::cuda {

int brick_tiles_for(int device, int particles) {
  bool const are_few = particles < Launcher::of(device).resident_threads() / 2;
  return are_few ? kernels::most_brick_tiles / 2 : kernels::most_brick_tiles;
}

void write_bricks(int device, Stream const& stream, search::CompactRows const& rows,
                  int brick_tiles) {
  Launcher& launcher = Launcher::of(device);
  search::Queue const queue{stream, nullptr};
  // Only the device knows the number of tiles. Most have more points than this.
  constexpr int usual_tile = 16;
  launcher.launch(kernels::form_bricks, Grid::resident,
                  rows.args.i_grid.positions.size / usual_tile, queue, {rows, brick_tiles});
  if (rows.capacity.tiles == 0) return;
  launcher.launch(kernels::pack_bricks, Grid::covering,
                  rows.capacity.tiles / brick_tiles * kernels::most_brick_tiles * search::tile_size,
                  queue, {rows, brick_tiles});
}

}  // namespace plesio::detail::cuda
