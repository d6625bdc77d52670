#pragma once

// How the hit masks of one search become a compact list.

#include <cstdint>

#include <plesio/detail/loops/compact_list.hpp>

#include "geometry/image_table.hpp"
#include "search/special_pairs.hpp"

namespace plesio::detail::search {

static_assert(compact::tile_size == tile_size && compact::block_size == block_size);

/// Writes a compact list if it fits, and adds up the sizes that it needs. Those of the entries are
/// complete only if the tiles fit.
struct CompactRows {
  SearchArgs args;
  SearchOutput output;
  geometry::ImageTable images;
  int brick_tiles;
  int segment_blocks;
  bool by_row;
  int home_image;

  CompactSizes capacity;
  compact::Tile* tiles;
  compact::Block* blocks;
  std::uint16_t* counts;
  compact::Pack* packs;
  /// Optional.
  compact::Leaders* leaders;

  [[nodiscard]] PLESIO_FUNCTION CompactTotals& totals() const { return output.report->compact; }

  /// Whether the search has run, with all particles, and has saved its masks. Only in a graph may
  /// this be false.
  [[nodiscard]] PLESIO_FUNCTION bool has_masks() const {
    return !output.report->deferred && output.masks.holds_all(*output.report) &&
           args.i_grid.stats->points == args.i_grid.positions.size;
  }

  /// Once the entries are written.
  [[nodiscard]] PLESIO_FUNCTION bool is_complete() const {
    return has_masks() && totals().sizes.fits(capacity);
  }

  /// The point has a row.
  [[nodiscard]] PLESIO_FUNCTION RowMasks masks_of(int point) const {
    return output.masks.open(output.masks.directory[args.i_grid.indices[point]]);
  }

  /// The most packs that a row can take.
  PLESIO_FUNCTION static std::int64_t packs_for(int entries, std::int64_t segments) {
    return (entries + (compact::pack_size - 1) * segments) / compact::pack_size;
  }

  /// The most packs that the rows of `tile` can take. It has blocks.
  [[nodiscard]] PLESIO_FUNCTION std::int64_t packs_of(compact::Tile const& tile) const {
    int const segments = divide_up(tile.blocks, segment_blocks);
    std::int64_t total = 0;
    std::int64_t most = 0;
    for (Mask rest = tile.rows; rest != 0; rest &= rest - 1) {
      int const entries = output.rows.counts[args.i_grid.indices[tile.first + lowest_bit(rest)]];
      total += packs_for(entries, segments);
      most = max(most, packs_for(entries, segments));
    }
    return by_row ? total : most * tile.size;
  }

  /// The entries of one row in the segment that starts at `block`.
  [[nodiscard]] PLESIO_FUNCTION std::uint16_t& count(compact::Tile const& tile, int lane,
                                                     int block) const {
    return counts[(tile.first_segment + block / segment_blocks) * tile_size + lane];
  }

  /// The entry of one candidate of `block`, without a level. Segments have a power of two of
  /// blocks.
  [[nodiscard]] PLESIO_FUNCTION unsigned entry_of(int block, int bit) const {
    return static_cast<unsigned>((block & (segment_blocks - 1)) * block_size + bit)
           << compact::level_bits;
  }

  // The next three have a thread for each point that a tile could have.

  /// Gives a tile the blocks of its masks.
  PLESIO_FUNCTION void write_blocks(compact::Tile const& tile, int lane) const {
    if (lane >= tile.blocks) return;
    RowMasks const masks = masks_of(tile.first + lowest_bit(tile.rows));
    for (int block = lane; block < tile.blocks; block += tile_size) {
      blocks[tile.first_block + block] = {masks.first(block), images.number_of(masks.image(block))};
    }
  }

  /// For such a tile, if its rows take turns.
  PLESIO_FUNCTION void write_packs(compact::Tile const& tile, int lane) const {
    if (!tile.has_entries(lane)) return;
    RowMasks const masks = masks_of(tile.first + lane);
    compact::Pack* target = packs + tile.first_pack + lane;
    for (int first = 0; first < tile.blocks; first += segment_blocks) {
      compact::Pack pack = 0;
      int entries = 0;
      auto const append = [&](compact::Pack entry) {
        pack = pack >> 16U | entry << 48U;
        if (++entries % compact::pack_size != 0) return;
        *target = pack;
        target += tile.size;
      };
      for (int block = first; block < min(first + segment_blocks, tile.blocks); ++block) {
        for (Mask hits = masks.mask(block); hits != 0; hits &= hits - 1) {
          append(entry_of(block, lowest_bit(hits)));
        }
      }
      count(tile, lane, first) = static_cast<std::uint16_t>(entries);
      while (entries % compact::pack_size != 0) append(0);
    }
  }

  /// Gives the entries of special partners their levels, in a tile that has its own blocks.
  PLESIO_FUNCTION void flag_packs(compact::Tile const& tile, int lane) const {
    if (args.test.rules.flagged_levels == 0 || !tile.has_entries(lane)) return;
    int const i = args.i_grid.indices[tile.first + lane];
    SpecialPairs const pairs(args, output, i, i);
    RowMasks const masks = pairs.masks();
    unsigned const levels = args.test.rules.flagged_levels;
    for (int k = 0, partners = pairs.partners().count_at(levels); k < partners; ++k) {
      int const n = pairs.partners().place_at(levels, k);
      pairs.for_each_hit(masks, n, [&](int /*j*/, int block, Mask bit) {
        flag(tile, lane, block, entry_of(block, lowest_bit(bit)), pairs.partners().level(n));
      });
    }
  }

 private:
  /// Finds `entry` in its segment, four entries at a time.
  PLESIO_FUNCTION void flag(compact::Tile const& tile, int lane, int block, unsigned entry,
                            std::uint64_t level) const {
    constexpr std::uint64_t each = 0x0001000100010001;
    compact::RowCursor cursor(tile, lane, counts, by_row);
    for (int n = block / segment_blocks; n > 0; --n) cursor.next_segment();
    for (compact::Pack* pack = packs + cursor.first_pack();; pack += cursor.stride()) {
      compact::Pack const differences = *pack ^ each * entry;
      // The top bit of the lowest entry that is equal, and maybe of higher ones.
      compact::Pack const equal = (differences - each) & ~differences & each << 15U;
      if (equal == 0) continue;
      *pack |= ((equal & -equal) >> 15U) * level;
      return;
    }
  }
};

/// Sets `compact::Arrays::borders`. A thread serves a brick, or a tile if there are none.
struct BorderFinding {
  compact::Arrays list;
  int owned;
  bool* borders;

  [[nodiscard]] PLESIO_FUNCTION int tiles() const { return max(list.brick_tiles, 1); }

  PLESIO_FUNCTION void operator()(std::int64_t n) const {
    bool is_border = false;
    for (int k = 0; k < tiles() && !is_border; ++k) {
      compact::Tile const& tile = list.tiles[n * tiles() + k];
      if (k > 0 && tile.is_shared) break;
      for (int b = 0; b < tile.blocks && !is_border; ++b) {
        int const* const particles = list.order + list.blocks[tile.first_block + b].first;
        int highest = 0;
        for (int p = 0; p < block_size; ++p) highest = max(highest, particles[p]);
        is_border = highest >= owned;
      }
    }
    for (int k = 0; k < tiles(); ++k) borders[n * tiles() + k] = is_border;
  }
};

}  // namespace plesio::detail::search
