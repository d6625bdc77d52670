#pragma once

// What the library's SIMD kernels offer to a loop on a CPU. They take a *tile* of 32 rows at a
// time, and *select* the pairs that are within their cutoff. Each call selects some more, and
// returns false once there are none. It gives them in one of two forms: *described* in arrays, or
// as the entries of a compact list.

#include <cstdint>
#include <type_traits>

#include <plesio/detail/loops/pair_source.hpp>

namespace plesio::detail {

/// The candidates of a compact list are *staged* side by side, so many at a time.
inline constexpr int staged_blocks = 64;
inline constexpr int staged_points = staged_blocks * compact::block_size;

/// The most lanes that a vector has.
inline constexpr int most_lanes = 16;

template <class Scalar>
struct Selection {
  /// No row is added to so many described pairs, which stay in the nearest cache, or entries.
  static constexpr int enough = 128;
  static constexpr int enough_entries = 1024;
  /// The kernels write whole vectors.
  static constexpr int capacity = enough + staged_points + most_lanes;

  using Index = std::conditional_t<sizeof(Scalar) == 8, std::int64_t, int>;

  /// A loop sets all but the last two for each tile, and those to zero.
  struct Cursor {
    std::int64_t tile;
    bool takes_leaders;
    bool needs_places;
    /// Whether it would rather have entries.
    bool takes_entries;
    /// Where the next call goes on: at a row, and at a column or a block.
    int lane;
    int position;
  };

  alignas(64) Scalar x[capacity];
  alignas(64) Scalar y[capacity];
  alignas(64) Scalar z[capacity];
  alignas(64) Scalar squared_distances[capacity];
  alignas(64) Index particles[capacity];
  /// For `index_of` and `special_of`.
  alignas(64) Index neighbors[capacity];
  /// Those of the neighbors. See `DataArray`.
  int places[capacity];

  /// Each row starts a new vector, and fills its last one up with entries that it has already.
  alignas(64)
      std::uint16_t entries[enough_entries + staged_points + (compact::tile_size + 2) * most_lanes];

  bool is_described;
  /// The rows of the tile that are among them, and for each of those where its pairs end.
  int first;
  int end;
  int ends[compact::tile_size];

  Cursor cursor;
  /// Null, or for the leaders of a compact list a byte for each pack. It tells later loops which of
  /// the eight entries from there on a loop has found within their cutoff.
  std::uint8_t* kept = nullptr;
  compact::List<Scalar> list;
  /// Of the staged segment: its blocks, and a bit for each that is staged.
  compact::Block const* blocks;
  std::uint64_t used_blocks;
  /// Lanes beyond a row's end read any slot. If cutoffs go by kind alone, a point has its kind as a
  /// `Scalar` in place of its index.
  compact::Point<Scalar> staged[staged_points]{};
  /// Per row of the staged segment: its first pack. The last row is followed by the end of all.
  compact::Pack const* packs[compact::tile_size + 1];

  [[nodiscard]] Pair<Scalar> pair(int k) const {
    auto const neighbor = static_cast<int>(neighbors[k]);
    return {static_cast<int>(particles[k]),
            index_of(neighbor),
            {x[k], y[k], z[k]},
            squared_distances[k],
            special_of(neighbor)};
  }

  void put(int k, Pair<Scalar> const& pair, int place) {
    x[k] = pair.vector[0];
    y[k] = pair.vector[1];
    z[k] = pair.vector[2];
    squared_distances[k] = pair.squared_distance;
    particles[k] = pair.i;
    neighbors[k] = static_cast<int>(pair.j | static_cast<unsigned>(pair.special) << 30U);
    places[k] = place;
  }

  [[nodiscard]] int point_of(unsigned entry) const {
    unsigned const slot = entry >> compact::level_bits;
    return blocks[slot / compact::block_size].first + static_cast<int>(slot % compact::block_size);
  }

  /// Pair `k` in either form, of the row at the place `own`.
  [[nodiscard]] PlacedPair<Scalar> placed_pair(int own, int k) const {
    if (is_described) return {pair(k), own, places[k]};
    return list.pair_in(blocks[(entries[k] >> compact::level_bits) / compact::block_size],
                        list.point_at(own), own, entries[k]);
  }

  /// The place of row `lane` of the tile.
  [[nodiscard]] int place_of_row(LoopRows const& rows, int lane) const {
    return rows.store == LoopRows::Store::listed
               ? rows.walk.row(cursor.tile * compact::tile_size + lane)
               : rows.compact.tiles[cursor.tile].first + lane;
  }
};

}  // namespace plesio::detail
