#pragma once

// What the library's SIMD kernels offer to a loop on a CPU. They take a *tile* of 32 rows at a
// time, and *select* the pairs that are within their cutoff into arrays, which the caller's
// function can take several at a time. Each call selects some more, and returns false once there
// are none.

#include <cstdint>
#include <type_traits>

#include <plesio/detail/loops/pair_source.hpp>

namespace plesio::detail {

/// The candidates of a compact list are *staged* side by side, so many at a time.
inline constexpr int staged_blocks = 64;
inline constexpr int staged_points = staged_blocks * compact::block_size;

template <class Scalar>
struct Selection {
  /// No row is added to so many pairs, which stay in the nearest cache.
  static constexpr int enough = 128;
  /// The kernels write whole vectors.
  static constexpr int capacity = enough + staged_points + 16;

  using Index = std::conditional_t<sizeof(Scalar) == 8, std::int64_t, int>;

  /// A loop sets the first two for each tile, and the others to zero.
  struct Cursor {
    std::int64_t tile;
    bool takes_leaders;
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
  /// The rows of the tile that are among them, and for each of those where its pairs end.
  int first;
  int end;
  int ends[compact::tile_size];

  Cursor cursor;
  compact::List<Scalar> list;
  /// Lanes beyond a row's end read any slot.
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

  void put(int k, Pair<Scalar> const& pair) {
    x[k] = pair.vector[0];
    y[k] = pair.vector[1];
    z[k] = pair.vector[2];
    squared_distances[k] = pair.squared_distance;
    particles[k] = pair.i;
    neighbors[k] = static_cast<int>(pair.j | static_cast<unsigned>(pair.special) << 30U);
  }
};

}  // namespace plesio::detail
