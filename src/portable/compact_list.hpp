#pragma once

// The kernels that turn hit masks into a compact list. The second has a thread for each point that
// a tile could have.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>

#include "base/plain_atomics.hpp"
#include "search/compact_rows.hpp"

namespace plesio::detail::portable {

/// Gives a tile its places in the arrays, after those that `sizes` count. Its `first_pack` is the
/// number of its packs until then.
template <class Atomics>
KOKKOS_FUNCTION void take_places(compact::Tile& tile, search::CompactSizes* sizes,
                                 int segment_blocks) {
  if (tile.blocks == 0) return;
  tile.first_pack = Atomics::add(&sizes->packs, tile.first_pack);
  tile.first_block = Atomics::add(&sizes->blocks, std::int64_t{tile.blocks});
  tile.first_segment =
      Atomics::add(&sizes->segments, std::int64_t{divide_up(tile.blocks, segment_blocks)});
}

/// Describes each tile. If it `takes` its places too, it adds up their sizes.
template <bool takes>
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
      tile.first_pack = rows.packs_of(tile);
    }
    if constexpr (takes) take_places<spaces::Atomics>(tile, sizes, rows.segment_blocks);
    rows.tiles[n] = tile;
  }
};

/// The threads of a CPU would wait for each other's atomics, so one takes all the places in turn.
struct TakePlaces {
  search::CompactRows rows;

  KOKKOS_FUNCTION void operator()(std::int64_t /*only*/) const {
    search::CompactSizes sizes = rows.totals().sizes;
    if (sizes.tiles > rows.capacity.tiles) return;
    for (std::int64_t n = 0; n < sizes.tiles; ++n)
      take_places<PlainAtomics>(rows.tiles[n], &sizes, rows.segment_blocks);
    rows.totals().sizes = sizes;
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
