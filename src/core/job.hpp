#pragma once

#include <plesio/detail/columns.hpp>

#include "core/cell_table.hpp"
#include "core/extra_rules.hpp"
#include "core/grid.hpp"
#include "core/pair_rules.hpp"
#include "core/rows.hpp"

namespace plesio::detail {

/// A particle for the float filter: its position relative to a cell's center, and its index.
struct alignas(16) Point {
  float x;
  float y;
  float z;
  int index;
};

/// A SIMD search loads up to this many points at once, and so beyond the last.
inline constexpr int spare_points = 16;

/// The most particles that are searched for together: one per lane of a warp.
inline constexpr int tile_size = 32;

/// Up to `tile_size` consecutive points of one cell.
struct alignas(8) Tile {
  int first;
  int size;
};

/// Particles on one side of a search: those that have rows, or those that are found.
struct Side {
  Positions positions;

  // These are used only under extra rules.
  Facts* facts;
  Keys* keys;
  Reals radii;
  Integers special_counts;
  Integers special_partners;
  /// The particles of these size classes belong to the set.
  int first_class;
  int last_class;

  Census* census;
  Bins bins;
  Point* points;  ///< Ordered by slot, and by index within a slot.
  Tile* tiles;

  [[nodiscard]] PLESIO_FUNCTION CellTable table() const { return {census->survey, bins.capacity}; }
};

/// Everything that the kernels of one search read and write. It holds no Kokkos type, so that all
/// kernel families share it and the functions that work on it. Binning works on `own` alone.
struct Job {
  Side own;
  Side other;
  Grid grid;
  PairRules rules;
  ExtraRules extra;
  Rows rows;
  Status* status;
  /// Whether the rows go on from their counts, because a build has several searches.
  bool append;

  /// Where a count may write down what it finds, for the fill: see cuda/notes.cuh.
  bool takes_notes;
  int* notes;
  std::int64_t note_capacity;

  [[nodiscard]] PLESIO_FUNCTION bool has_two_sets() const { return own.census != other.census; }

  /// Whether particle `i` of `own` is searched for.
  [[nodiscard]] PLESIO_FUNCTION bool has_row(int i) const {
    return i < rows.size && (!extra.has_active || own.facts[i].active);
  }

  /// Whether rows hold higher indices alone, which lets a search cull by index.
  [[nodiscard]] PLESIO_FUNCTION bool halves_by_index() const {
    return rules.half && !extra.has_active;
  }
};

/// Whether row `i` of a plain build holds an image of `j`. The float filter may be `certain` that
/// it is near.
PLESIO_FUNCTION bool is_plain_pair(Job const& job, int i, int j, Shift const& shift, bool certain) {
  return row_holds(job.rules.half, i, j, direction(shift)) &&
         (certain || within_cutoff(job.rules, job.own.positions(i), job.own.positions(j), shift));
}

/// Records where particle `i` lies, if it belongs to the set.
PLESIO_FUNCTION void locate_particle(Job const& job, int i, Survey& survey) {
  Side const& side = job.own;
  Place place{};
  if (side.facts == nullptr || (side.facts[i].size_class >= side.first_class &&
                                side.facts[i].size_class <= side.last_class)) {
    place = locate(job.grid, side.positions(i));
    survey.include(i, place);
  }
  if (!place.valid) place.cell[0] = not_binned;
  side.bins.cells[i] = place.cell;
  side.bins.wraps[i] = place.wraps;
}

/// Lists particle `i` among its cell's members, once the counts have been scanned.
PLESIO_FUNCTION void scatter_particle(Bins const& bins, int i) {
  if (bins.slots[i] >= 0) bins.members[bins.starts[bins.slots[i]] + bins.ranks[i]] = i;
}

/// A displacement given in cells, in the units of the float filter.
template <class Scalar>
PLESIO_FUNCTION Point filter_point(Grid const& grid, Triple<Scalar> const& cells, int index) {
  Vector const v = combine(cells, grid.edges);
  return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2]), index};
}

PLESIO_FUNCTION Point point_of(Job const& job, int i) {
  return filter_point(job.grid, locate(job.grid, job.own.positions(i)).within, i);
}

/// The tile that starts at point `p` of a cell with the points [begin, end); empty if none does.
PLESIO_FUNCTION Tile tile_at(int p, int begin, int end) {
  return {p, (p - begin) % tile_size == 0 ? lesser(tile_size, end - p) : 0};
}

}  // namespace plesio::detail
