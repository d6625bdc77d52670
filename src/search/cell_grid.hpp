#pragma once

// What binning makes of one set of particles. Searches only read it.

#include <cstdint>
#include <type_traits>

#include <plesio/detail/input/erased.hpp>

#include "geometry/geometry.hpp"
#include "rules/attributes.hpp"
#include "search/bin_table.hpp"

namespace plesio::detail::search {

using geometry::Geometry;

/// What the cutoff of a pair depends on.
enum class Cutoffs : std::uint8_t { same, by_radius, by_kind };

PLESIO_FUNCTION Cutoffs cutoffs_of(rules::PairRules const& rules) {
  if (rules.radii) return Cutoffs::by_radius;
  return rules.cutoffs_vary() ? Cutoffs::by_kind : Cutoffs::same;
}

/// A particle for the float filter, measured from the center of its pencil in `FloatGrid::unit`s.
struct alignas(16) Point {
  float x;
  float y;
  float z;
  /// What its cutoffs depend on: its relative radius or its kind. With one cutoff it must be zero.
  float size;
};

/// The shift that takes a particle's image inside the box to the particle. Its index comes along,
/// so that a fill needs one load.
struct alignas(16) ImageFlags {
  Shift flags;
  int index;
};

/// The most particles that are searched for together: one per lane of a warp.
inline constexpr int tile_size = 32;

/// Up to `tile_size` consecutive points of one pencil.
struct alignas(8) Tile {
  int first;
  int size;
};

/// Consecutive points of one pencil.
struct PointRange {
  int begin;
  int end;
};

/// Few points are cut into smaller tiles, so that more of the device has work.
PLESIO_FUNCTION int tile_size_for(int points) {
  constexpr int wanted_tiles = 512;
  int size = tile_size;
  while (size > 1 && points < size * wanted_tiles) size /= 2;
  return size;
}

/// Cuts a pencil into the fewest tiles of at most `most` points, all of about the same size.
struct PencilCut {
  PointRange points{};
  int tiles = 0;
  int each = 0;

  PencilCut() = default;
  PLESIO_FUNCTION PencilCut(PointRange const& pencil, int most)
      : points(pencil),
        tiles(divide_up(pencil.end - pencil.begin, most)),
        each(divide_up(pencil.end - pencil.begin, max(tiles, 1))) {}

  [[nodiscard]] PLESIO_FUNCTION Tile tile(int n) const {
    int const first = points.begin + n * each;
    return {first, min(each, points.end - first)};
  }
};

/// A search reads whole blocks of this many points, and so beyond the last point.
inline constexpr int block_size = 32;

/// What binning finds out about the particles. It starts from all bytes zero.
struct GridStats {
  CellRange range;
  BinTable table;
  int points;
  int tiles;
  /// Of some particles spread over the set, how many lie far from the next one by index.
  int scattered;
  /// Whether any particle lies outside the periodic box.
  bool any_outside;
  /// The comparisons that it takes to order the crowded bins by index.
  std::uint64_t crowding;

  static constexpr int samples = 64;

  /// Whether consecutive indices say little about where particles are.
  [[nodiscard]] PLESIO_FUNCTION bool is_shuffled() const { return scattered > samples / 2; }
};

inline constexpr int no_key = -1;

/// The arrays of a grid. Those marked optional are null unless the build needs them.
template <bool writable>
struct BasicCellGrid {
  template <class T>
  using Array = std::conditional_t<writable, T, T const>*;

  Positions positions;
  geometry::Geometries geometries;
  Array<GridStats> stats;

  /// Per slot of a hashed table: a particle of the slot's pencil, or `no_key`.
  Array<int> key_particles;
  /// Per slot, and one more: the pencil's first bin.
  Array<int> first_bins;
  /// Per bin, and one more: its first point.
  Array<int> starts;

  /// The particles in the order of their bins, and by index within a bin.
  Array<Point> points;
  Array<int> indices;
  Array<ImageFlags> image_flags;              ///< Optional.
  Array<rules::ExclusionKey> exclusion_keys;  ///< Optional.
  /// Optional. Per `block_size` points: an index that none of them exceeds.
  Array<int> highest_indices;
  /// Optional. Per particle: its point, or -1.
  Array<int> point_of;

  Array<Tile> tiles;

  [[nodiscard]] PLESIO_FUNCTION BasicCellGrid<false> read_only() const {
    return {positions, geometries,  stats,          key_particles,   first_bins, starts, points,
            indices,   image_flags, exclusion_keys, highest_indices, point_of,   tiles};
  }

  [[nodiscard]] PLESIO_FUNCTION geometry::Place locate(int i) const {
    return geometries.of(i).locate(positions(i));
  }

  /// Whether particle `i` lies in `pencil` of `system`. Locating it again is cheaper than keeping
  /// the pencil of every particle.
  [[nodiscard]] PLESIO_FUNCTION bool lies_in(BinTable const& table, int i, Cell const& pencil,
                                             int system) const {
    return geometries.system_of(i) == system && table.pencil_of(locate(i).cell) == pencil;
  }

  /// Hashed: the bin of `slice` in the pencil at `slot`.
  [[nodiscard]] PLESIO_FUNCTION int hashed_bin(geometry::Grid const& grid, int slot,
                                               int slice) const {
    auto const bins = static_cast<unsigned>(first_bins[slot + 1] - first_bins[slot]);
    return first_bins[slot] +
           static_cast<int>(slice * bins / (geometry::pencil_length(grid) * slices_per_cell));
  }

  /// The points in the bins that hold a pencil's slices from `first` to `last`.
  [[nodiscard]] PLESIO_FUNCTION PointRange points_in(BinTable const& table, Cell const& pencil,
                                                     int system, int first, int last) const {
    if (!table.may_hold(pencil)) return {};
    if (!table.hashed) {
      int const begin = max(table.bin_in_line(pencil, first), 0);
      int const end = min(table.bin_in_line(pencil, last) + 1, table.line_bins);
      if (begin >= end) return {};
      return {starts[table.line_of(pencil) + begin], starts[table.line_of(pencil) + end]};
    }
    for (int slot = table.first_slot(pencil, system);; slot = table.next_slot(slot)) {
      int const key = key_particles[slot];
      if (key == no_key) return {};
      if (!lies_in(table, key, pencil, system)) continue;
      geometry::Grid const& grid = geometries.all[system].grid;
      return {starts[hashed_bin(grid, slot, first)], starts[hashed_bin(grid, slot, last) + 1]};
    }
  }
};

using CellGrid = BasicCellGrid<false>;
using WritableGrid = BasicCellGrid<true>;

}  // namespace plesio::detail::search
