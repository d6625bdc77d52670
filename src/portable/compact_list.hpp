#pragma once

// The kernels that turn hit masks into a compact list. Those that write entries have a thread for
// each point that a tile could have.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>

#include "base/plain_atomics.hpp"
#include "portable/row_reader.hpp"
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
    if (!rows.by_row) rows.write_packs(tile, lane);
  }
};

/// Gives the entries that those have written their special levels.
struct FlagTiles {
  search::CompactRows rows;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    if (thread / search::tile_size >= rows.totals().sizes.tiles || !rows.is_complete()) return;
    rows.flag_packs(rows.tiles[thread / search::tile_size],
                    static_cast<int>(thread % search::tile_size));
  }
};

/// `WriteTiles` for a GPU, whose threads write their packs in step.
struct WriteInStep {
  using Scratch = Rings;

  /// The first slots of a quad of blocks.
  struct Slots {
    KOKKOS_FUNCTION search::Quad operator()(search::RowMasks const& /*row*/, int block) const {
      auto const first = static_cast<unsigned>(block % compact::staged_segment_blocks);
      constexpr unsigned size = compact::block_size;
      return {{first * size, (first + 1) * size, (first + 2) * size, (first + 3) * size}};
    }
  };

  search::CompactRows rows;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    auto& rings = *spaces::take_scratch<Rings>(team);
    auto const thread = std::int64_t{team.league_rank()} * reading_threads + team.team_rank();
    if (thread / search::tile_size >= rows.totals().sizes.tiles || !rows.is_complete()) return;
    compact::Tile const tile = rows.tiles[thread / search::tile_size];
    auto const lane = static_cast<int>(thread % search::tile_size);
    rows.write_blocks(tile, lane);
    if (!tile.has_entries(lane)) return;
    search::RowMasks const masks = rows.masks_of(tile.first + lane);
    compact::Pack* target = rows.packs + tile.first_pack + lane;
    for (int first = 0; first < tile.blocks; first += compact::staged_segment_blocks) {
      RowReader<Slots> reader(rings, team.team_rank(), masks, first,
                              min(first + compact::staged_segment_blocks, tile.blocks));
      rows.count(tile, lane, first) = write_segment(reader, target, tile.size);
    }
  }

  /// Moves `target` on by a `stride` for each pack, and returns the number of entries.
  KOKKOS_FUNCTION static std::uint16_t write_segment(RowReader<Slots>& reader,
                                                     compact::Pack*& target, int stride) {
    constexpr int step = RowReader<Slots>::step;
    int entries = 0;
    for (int found = step; found == step; entries += found) {
      int slots[step];
      found = reader.read(slots);
      auto const two = [&](int n) -> compact::Pack {
        return static_cast<unsigned>(slots[n] | slots[n + 1] << 16) << compact::level_bits;
      };
      PLESIO_UNROLL
      for (int n = 0; n < step; n += compact::pack_size) {
        if (n >= found) continue;
        *target = two(n) | two(n + 2) << 32U;
        target += stride;
      }
    }
    return static_cast<std::uint16_t>(entries);
  }
};

}  // namespace plesio::detail::portable
