#pragma once

// What the library's SIMD kernels offer to a loop over a compact list on a CPU. They *stage* the
// candidates of a segment side by side, and then *select* each row's pairs that are within their
// cutoff into arrays, which the caller's function can take several at a time.

#include <cstdint>
#include <type_traits>

#include <plesio/detail/loops/compact_list.hpp>
#include <plesio/detail/loops/cuda/staged_launch.hpp>

namespace plesio::detail::compact {

inline constexpr int staged_blocks = 64;
inline constexpr int staged_points = staged_blocks * block_size;

/// A pair of two particles that have rows is in both rows, and *leads* in one of them. A row's
/// other pairs lead too. Those that lead come first in each segment.
struct Leaders {
  /// A bit for each block that has some.
  std::uint64_t blocks;
  std::uint16_t counts[tile_size];
};

/// The entries of a tile in one segment, or those of them that lead.
struct Segment {
  Tile const& tile;
  Block const* blocks;
  /// A bit for each block that has some.
  std::uint64_t used_blocks;
  /// Per row: how many it has, and the first of their packs. The last row is followed by the end of
  /// all.
  std::uint16_t const* counts;
  Pack const* const* packs;
};

/// The pairs of some consecutive rows.
template <class Scalar>
struct SelectedPairs {
  /// No row is added to so many, which stay in the nearest cache.
  static constexpr int enough = 128;
  /// The kernels write whole vectors.
  static constexpr int capacity = enough + staged_points + 16;

  using Index = std::conditional_t<sizeof(Scalar) == 8, std::int64_t, int>;

  alignas(64) Scalar x[capacity];
  alignas(64) Scalar y[capacity];
  alignas(64) Scalar z[capacity];
  alignas(64) Scalar squared_distances[capacity];
  alignas(64) Index particles[capacity];
  /// For `index_of` and `special_of`.
  alignas(64) Index neighbors[capacity];
  /// Per row of the tile that is among them: where its pairs end.
  int ends[tile_size];
};

template <class Scalar>
struct SimdKernels {
  /// Writes the segment's candidates to their slots in `staged`.
  void (*stage)(List<Scalar> const& list, Segment const& segment, Point<Scalar>* staged);
  /// Selects the pairs of at least one row from `first` on, and returns the row after them.
  int (*select)(List<Scalar> const& list, Segment const& segment, Point<Scalar> const* staged,
                int first, SelectedPairs<Scalar>& selected);
  bool has_avx2;
};

/// A list with what its native loops need. The kernels are null unless it is for them, and so are
/// the leaders unless one thread runs its loops.
template <class Scalar>
struct NativeList : List<Scalar> {
  SimdKernels<Scalar> kernels;
  /// Per segment.
  Leaders const* leaders;
  /// For a list of bricks.
  StagedLauncher* launcher;
};

}  // namespace plesio::detail::compact
