#pragma once

// How the hit masks of one search become a compact list.

#include <cstdint>

#include <plesio/detail/simd_pairs.hpp>

#include "search/special_pairs.hpp"
#include "search/tile_frame.hpp"

namespace plesio::detail::search {

static_assert(compact::tile_size == tile_size && compact::block_size == block_size);

/// The masks, and the arrays of the list. The tiles are laid out before the rest is written.
struct CompactRows {
  SearchArgs args;
  SearchOutput output;
  int segment_blocks;
  bool by_row;
  int home_image;

  compact::Tile* tiles;
  compact::Block* blocks;
  std::uint16_t* counts;
  compact::Pack* packs;
  /// Optional.
  compact::Leaders* leaders;

  /// The point has a row.
  [[nodiscard]] PLESIO_FUNCTION RowMasks masks_of(int point) const {
    return output.masks.open(output.masks.directory[args.i_grid.indices[point]]);
  }

  /// The most packs that the rows of `tile` can take. It has blocks.
  [[nodiscard]] PLESIO_FUNCTION std::int64_t packs_of(compact::Tile const& tile) const {
    std::int64_t const padding =
        (compact::pack_size - 1) * divide_up<std::int64_t>(tile.blocks, segment_blocks);
    std::int64_t total = 0;
    std::int64_t most = 0;
    for (Mask rest = tile.rows; rest != 0; rest &= rest - 1) {
      int const entries = output.rows.counts[args.i_grid.indices[tile.first + lowest_bit(rest)]];
      total += (entries + padding) / compact::pack_size;
      most = max(most, (entries + padding) / compact::pack_size);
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
};

}  // namespace plesio::detail::search
