#pragma once

#include <plesio/detail/columns.hpp>
#include <plesio/detail/systems.hpp>

#include "geometry/geometry.hpp"
#include "rules/attributes.hpp"
#include "rules/pair_rules.hpp"
#include "search/bin_table.hpp"
#include "search/rows.hpp"

namespace plesio::detail {

/// A particle for the float filter: its position relative to a cell's center, and its index.
struct alignas(16) Point {
  float x;
  float y;
  float z;
  int index;
};

/// A search loads up to this many points at once, and so beyond the last.
inline constexpr int spare_points = 32;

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

  [[nodiscard]] PLESIO_FUNCTION CellTable table() const { return {census->survey, bins}; }
};

/// Everything that the kernels of one search read and write. It holds no Kokkos type, so that all
/// kernel families share it and the functions that work on it. Binning works on `own` alone.
struct Job {
  Side own;
  Side other;
  Grid grid;
  /// All particles, which give every set the same origin. None for a `CellList`.
  Positions anchors;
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

  /// Sets whose `Census::crowding` is above this are neither packed nor searched.
  double work_limit;

  /// In a batch, the job itself has no geometry. A kernel makes a copy, and focuses that on the
  /// `system` at hand.
  Systems systems;
  Geometry const* geometries;
  int system;

  PLESIO_FUNCTION void take_on(Geometry const& geometry) {
    grid = geometry.grid;
    rules.vectors = geometry.vectors;
    extra.reach_unit = geometry.reach_unit;
    extra.far = geometry.far;
  }

  PLESIO_FUNCTION void focus(int number) {
    system = number;
    take_on(geometries[number]);
  }

  PLESIO_FUNCTION void focus(Tile const& tile) {
    focus(systems.system_of[own.points[tile.first].index]);
  }

  /// The origin of `in`, which is the job's grid or that of a batch's system `number`.
  [[nodiscard]] PLESIO_FUNCTION Vector origin(Grid const& in, int number) const {
    return systems.given()
               ? origin_for(in, anchors, systems.starts[number], systems.size_of(number))
               : origin_for(in, anchors, 0, anchors.size);
  }

  [[nodiscard]] PLESIO_FUNCTION bool is_held_back() const {
    return max(own.census->crowding, other.census->crowding) > work_limit;
  }

  /// Whether the build fills in `Status::offenders`.
  [[nodiscard]] bool has_offenders() const { return extra.any || systems.given(); }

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

/// Calls `use(grid, system)` for particle `i`, unless its box is not usable. A GPU reads the job's
/// own grid from its arguments, so one reference to either would make it copy those.
template <class Use>
PLESIO_FUNCTION void in_grid_of(Job const& job, int i, Use use) {
  if (!job.systems.given()) {
    use(job.grid, 0);
  } else if (int const system = job.systems.system_of[i]; job.geometries[system].usable) {
    use(job.geometries[system].grid, system);
  }
}

/// Records the cell of particle `i`, if it belongs to the set.
PLESIO_FLATTENED Place locate_particle(Job const& job, int i, Survey& survey) {
  Side const& side = job.own;
  Place place{};
  if (side.facts == nullptr || (side.facts[i].size_class >= side.first_class &&
                                side.facts[i].size_class <= side.last_class)) {
    in_grid_of(job, i, [&](Grid const& grid, int system) {
      place = locate(grid, job.origin(grid, system), side.positions(i));
    });
    survey.include(i, place);
  }
  if (!place.valid) place.cell[0] = not_binned;
  side.bins.cells[i] = place.cell;
  return place;
}

/// What particle `i` adds to `Census::crowding`, once the counts have been scanned. One member does
/// that for the whole cell.
PLESIO_FUNCTION double crowding_by(Job const& job, int i, int slot, int rank) {
  Bins const& bins = job.own.bins;
  if (rank != (job.systems.given() ? 0 : crowded_cell)) return 0;
  // Two cells take no more tests than the mean of their squared sizes.
  double const size = bins.starts[slot + 1] - bins.starts[slot];
  double tests = 0;
  in_grid_of(job, i, [&](Grid const& grid, int) { tests = size * size * stencil_size(grid); });
  return tests;
}

/// A displacement given in cells, in the units of the float filter.
template <class Scalar>
PLESIO_FUNCTION Point filter_point(Grid const& grid, Triple<Scalar> const& cells, int index) {
  Vector const v = combine(cells, grid.edges);
  return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2]), index};
}

PLESIO_FLATTENED Point point_of(Job const& job, int i) {
  Point point{};
  in_grid_of(job, i, [&](Grid const& grid, int system) {
    Place const place = locate(grid, job.origin(grid, system), job.own.positions(i));
    point = filter_point(grid, place.within, i);
  });
  return point;
}

/// The tile that starts at point `p` of a cell with the points [begin, end); empty if none does.
/// `size` is a power of two.
PLESIO_FUNCTION Tile tile_at(int p, int begin, int end, int size = tile_size) {
  return {p, ((p - begin) & (size - 1)) == 0 ? min(size, end - p) : 0};
}

}  // namespace plesio::detail
