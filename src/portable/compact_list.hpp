#pragma once

// The kernels that turn hit masks into a compact list. The second has a thread for each point that
// a tile could have.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>

#include "search/compact_rows.hpp"

namespace plesio::detail::portable {

/// Gives each tile its places in the arrays, and adds up their sizes.
struct LayOutTiles {
  search::CompactRows rows;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    search::CompactSizes* const sizes = &rows.totals().sizes;
    search::CellGrid const& grid = rows.args.i_grid;
    if (n == 0) sizes->tiles = grid.stats->tiles;
    if (n >= grid.stats->tiles || grid.stats->tiles > rows.capacity.tiles) return;
    compact::Tile tile{};
    tile.first_segment = compact::Tile::no_segment;
    tile.first = grid.tiles[n].first;
    tile.size = grid.tiles[n].size;
    bool has_pairs = false;
    for (int lane = 0; lane < tile.size; ++lane) {
      int const i = grid.indices[tile.first + lane];
      if (!rows.args.test.has_row(i)) continue;
      tile.rows |= 1U << lane;
      has_pairs = has_pairs || rows.output.rows.counts[i] > 0;
    }
    if (has_pairs) {
      tile.blocks = rows.masks_of(tile.first + lowest_bit(tile.rows)).blocks;
      std::int64_t const segments = divide_up(tile.blocks, rows.segment_blocks);
      tile.first_pack = spaces::Atomics::add(&sizes->packs, rows.packs_of(tile));
      tile.first_block = spaces::Atomics::add(&sizes->blocks, std::int64_t{tile.blocks});
      tile.first_segment = spaces::Atomics::add(&sizes->segments, segments);
    }
    rows.tiles[n] = tile;
  }
};

/// Writes the blocks, and the entries too unless they lie by row.
struct WriteTiles {
  search::CompactRows rows;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    if (thread / search::tile_size >= rows.totals().sizes.tiles || !rows.is_complete()) return;
    compact::Tile const tile = rows.tiles[thread / search::tile_size];
    auto const lane = static_cast<int>(thread % search::tile_size);
    rows.write_blocks(tile, lane);
    if (rows.by_row) return;
    rows.write_packs(tile, lane);
    rows.flag_packs(tile, lane);
  }
};

}  // namespace plesio::detail::portable
