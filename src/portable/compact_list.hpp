#pragma once

// The kernels that turn hit masks into a compact list. Those after the first have a thread for each
// point that a tile could have.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "geometry/image_table.hpp"
#include "search/compact_rows.hpp"
#include "spaces/dispatch.hpp"

namespace plesio::detail::portable {

using compact::Pack;

struct CompactSizes {
  std::int64_t packs;
  std::int64_t blocks;
  std::int64_t segments;
};

/// Gives each tile its places in the arrays, and adds up their `sizes`.
struct LayOutTiles {
  search::CompactRows rows;
  /// If not, there is no grid: points are in the order of their particles, and rows are empty.
  bool searched;
  CompactSizes* sizes;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    compact::Tile tile{};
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
  geometry::ImageTable images;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    compact::Tile const& tile = rows.tiles[thread / search::tile_size];
    auto block = static_cast<int>(thread % search::tile_size);
    if (block >= tile.blocks) return;
    search::RowMasks const masks = rows.masks_of(tile.first + lowest_bit(tile.rows));
    for (; block < tile.blocks; block += search::tile_size) {
      rows.blocks[tile.first_block + block] = {masks.first(block),
                                               images.number_of(masks.image(block))};
    }
  }
};

struct WritePacks {
  search::CompactRows rows;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    compact::Tile const tile = rows.tiles[thread / search::tile_size];
    auto const lane = static_cast<int>(thread % search::tile_size);
    if ((tile.rows >> lane & 1U) == 0 || tile.blocks == 0) return;
    search::RowMasks const masks = rows.masks_of(tile.first + lane);
    Pack* target = rows.packs + tile.first_pack + lane;
    for (int first = 0; first < tile.blocks; first += rows.segment_blocks) {
      Pack pack = 0;
      int count = 0;
      auto const append = [&](Pack entry) {
        pack = pack >> 16U | entry << 48U;
        if (++count % compact::pack_size != 0) return;
        *target = pack;
        target += tile.size;
      };
      for (int block = first; block < min(first + rows.segment_blocks, tile.blocks); ++block) {
        for (search::Mask hits = masks.mask(block); hits != 0; hits &= hits - 1) {
          append(rows.entry_of(block, lowest_bit(hits)));
        }
      }
      rows.count(tile, lane, first) = static_cast<std::uint16_t>(count);
      while (count % compact::pack_size != 0) append(0);
    }
  }
};

struct FlagPacks {
  search::CompactRows rows;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    compact::Tile const tile = rows.tiles[thread / search::tile_size];
    auto const lane = static_cast<int>(thread % search::tile_size);
    if ((tile.rows >> lane & 1U) == 0 || tile.blocks == 0) return;
    int const i = rows.args.i_grid.indices[tile.first + lane];
    search::SpecialPairs const pairs(rows.args, rows.output, i, i);
    unsigned const levels = rows.args.test.rules.flagged_levels;
    for (int k = 0, count = pairs.partners().count_at(levels); k < count; ++k) {
      int const n = pairs.partners().place_at(levels, k);
      pairs.for_each_hit(pairs.masks(), n, [&](int /*j*/, int block, search::Mask bit) {
        flag(tile, lane, block, rows.entry_of(block, lowest_bit(bit)), pairs.partners().level(n));
      });
    }
  }

  /// Finds `entry` in its segment, four entries at a time.
  KOKKOS_FUNCTION void flag(compact::Tile const& tile, int lane, int block, unsigned entry,
                            std::uint64_t level) const {
    constexpr std::uint64_t each = 0x0001000100010001;
    compact::RowCursor cursor(tile, lane, rows.counts, rows.by_row);
    for (int n = block / rows.segment_blocks; n > 0; --n) cursor.next_segment();
    for (Pack* pack = rows.packs + cursor.first_pack();; pack += cursor.stride()) {
      Pack const differences = *pack ^ each * entry;
      // The top bit of the lowest entry that is equal, and maybe of higher ones.
      Pack const equal = (differences - each) & ~differences & each << 15U;
      if (equal == 0) continue;
      *pack |= ((equal & -equal) >> 15U) * level;
      return;
    }
  }
};

}  // namespace plesio::detail::portable
