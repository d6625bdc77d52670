#pragma once

// The kernels that turn hit masks into a compact list. Those after the first have a thread for each
// point that a tile could have.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>

#include "search/compact_rows.hpp"

namespace plesio::detail::portable {

/// Gives each tile its places in the arrays, and adds up their sizes.
struct LayOutTiles {
  search::CompactRows rows;
  /// If not, there is no grid: points are in the order of their particles, and rows are empty.
  bool searched;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    search::CompactSizes* const sizes = &rows.totals().sizes;
    compact::Tile tile{};
    tile.first_segment = compact::Tile::no_segment;
    tile.first =
        searched ? rows.args.i_grid.tiles[n].first : static_cast<int>(n) * search::tile_size;
    tile.size = searched
                    ? rows.args.i_grid.tiles[n].size
                    : min(rows.args.test.j_set.positions.size - tile.first, +search::tile_size);
    bool has_pairs = false;
    for (int lane = 0; lane < tile.size; ++lane) {
      int const i = searched ? rows.args.i_grid.indices[tile.first + lane] : tile.first + lane;
      if (!rows.args.test.has_row(i)) continue;
      tile.rows |= 1U << lane;
      has_pairs = has_pairs || (searched && rows.output.rows.counts[i] > 0);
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

struct WriteBlocks {
  search::CompactRows rows;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    rows.write_blocks(rows.tiles[thread / search::tile_size],
                      static_cast<int>(thread % search::tile_size));
  }
};

struct WritePacks {
  search::CompactRows rows;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    compact::Tile const tile = rows.tiles[thread / search::tile_size];
    rows.write_packs(tile, static_cast<int>(thread % search::tile_size));
  }
};

struct FlagPacks {
  search::CompactRows rows;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    if (!rows.is_complete()) return;
    compact::Tile const tile = rows.tiles[thread / search::tile_size];
    rows.flag_packs(tile, static_cast<int>(thread % search::tile_size));
  }
};

}  // namespace plesio::detail::portable
