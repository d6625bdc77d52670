#pragma once

#include <plesio/box.hpp>
#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/input/erased.hpp>

namespace plesio::detail::geometry {

using Cell = Triple<int>;

/// How space is cut into cells. It depends on the box and the cutoff alone, never on the positions.
struct Grid {
  /// Row a, dotted with a position, is the position's coordinate along axis a, in cells.
  Triple<Vector> to_cells;
  /// Row a is a cell's edge along axis a.
  Triple<Vector> edges;
  /// The cells per period, or 0 on an open axis.
  Triple<int> divisions;
  Vector periods_per_cell;
  /// Row a is one period of axis a, as a shift of the box's own vectors.
  Triple<Shift> periods;
  /// How far from the origin each Cartesian coordinate may be for rounding to stay within the
  /// tolerance.
  double range;
  /// Whether a Cartesian axis is perpendicular to every period, so that it can be clamped to
  /// `range`: that moves particles closer together, and so loses no pair.
  Triple<bool> clampable;

  /// The most by which rounding in double can make a distance in the grid differ from the one that
  /// the definition of a neighbor computes.
  double tolerance;
  /// The cutoff plus the tolerance along each axis, in cells, and rounded up to whole cells.
  Vector span;
  Triple<int> stencil_radius;
};

/// A pencil is a line of up to 2 to this power cells along the first axis.
inline constexpr int pencil_bits = 6;
inline constexpr int pencil_cells = 1 << pencil_bits;

/// How many cells a grid's longest pencil has.
PLESIO_FUNCTION int pencil_length(Grid const& grid) {
  return grid.divisions[0] > 0 ? min(grid.divisions[0], +pencil_cells) : pencil_cells;
}

/// The cells that can hold neighbors of the particles in one cell.
PLESIO_FUNCTION double stencil_size(Grid const& grid) {
  double cells = 1;
  for (int const radius : grid.stencil_radius.values) cells *= 2.0 * radius + 1;
  return cells;
}

/// The most images of one particle that a stencil meets.
PLESIO_FUNCTION double most_images(Grid const& grid) {
  double images = 1;
  for (int a = 0; a < 3; ++a) {
    if (grid.divisions[a] > 0)
      images *= std::ceil((2.0 * grid.stencil_radius[a] + 1) / grid.divisions[a]);
  }
  return images;
}

/// Throws `InvalidInput`, with `name`, unless `value` is a length that grids can work with.
void check_length(char const* name, double value);

/// The grid of a `CellList`: cells along the box's own vectors. It has no stencil.
Grid binning_grid(Box const& box, double cell_size);

/// Where a particle falls in a grid.
struct Place {
  Cell cell;
  /// The shift that takes the particle's image inside the box to the particle.
  Shift image_flags;
  /// The position relative to the cell's lowest corner, in cells: from 0 to 1.
  Vector within;
  /// False if the position is not finite or out of range, and then all else is zero.
  bool valid;
  bool clamped;
};

/// Whole periods along the grid's axes, as a shift of the box's own vectors.
PLESIO_FUNCTION Shift to_box_shift(Grid const& grid, Triple<int> const& periods) {
  Shift shift{};
  for (int a = 0; a < 3; ++a) {
    for (int b = 0; b < 3; ++b) shift[b] += periods[a] * grid.periods[a][b];
  }
  return shift;
}

PLESIO_FUNCTION bool is_inside(Grid const& grid, int axis, int cell) {
  // As unsigned numbers, negative cells are large, and an open axis has all of them.
  return static_cast<unsigned>(cell) <= static_cast<unsigned>(grid.divisions[axis] - 1);
}

/// Moves `cell` into the box along periodic axes, and returns the shift that leads back.
PLESIO_FUNCTION Shift wrap(Grid const& grid, Cell& cell) {
  Triple<int> periods{};
  for (int a = 0; a < 3; ++a) {
    int const n = grid.divisions[a];
    if (is_inside(grid, a, cell[a])) continue;
    periods[a] = divide_down(cell[a], n);
    cell[a] -= periods[a] * n;
  }
  return to_box_shift(grid, periods);
}

/// Where the grid's origin lies for `count` particles from `first` on: at zero, unless they are far
/// from there. The median of three is not misled by one that flew off.
PLESIO_FUNCTION Vector origin_for(Grid const& grid, Positions const& positions, int first,
                                  int count) {
  Vector origin{};
  if (count == 0) return origin;
  Vector const b = positions(first + count / 2);
  if (std::fabs(b[0]) + std::fabs(b[1]) + std::fabs(b[2]) <= grid.range / 2) return origin;
  Vector const a = positions(first);
  Vector const c = positions(first + count - 1);
  for (int k = 0; k < 3; ++k) {
    double const median = max(min(a[k], b[k]), min(max(a[k], b[k]), c[k]));
    if (std::fabs(median) > grid.range / 2 && std::fabs(median) < HUGE_VAL) origin[k] = median;
  }
  return origin;
}

/// Moves `x`, which is `position` less the origin, into range. False if that cannot be done.
PLESIO_FUNCTION bool clamp(Grid const& grid, Vector const& position, Vector& x) {
  for (int k = 0; k < 3; ++k) {
    if (std::fabs(x[k]) <= grid.range) continue;
    if (!grid.clampable[k] || !(std::fabs(position[k]) < HUGE_VAL)) return false;
    x[k] = std::copysign(grid.range, x[k]);
  }
  return true;
}

PLESIO_FUNCTION Place locate(Grid const& grid, Vector const& origin, Vector const& position) {
  Vector x{position[0] - origin[0], position[1] - origin[1], position[2] - origin[2]};
  Place place{};
  place.clamped = !(std::fabs(x[0]) <= grid.range) || !(std::fabs(x[1]) <= grid.range) ||
                  !(std::fabs(x[2]) <= grid.range);
  if (place.clamped && !clamp(grid, position, x)) return Place{};
  bool outside = false;
  for (int a = 0; a < 3; ++a) {
    double const coordinate = dot(x, grid.to_cells[a]);
    place.cell[a] = floor_to_int(coordinate);
    place.within[a] = coordinate - place.cell[a];
    outside |= !is_inside(grid, a, place.cell[a]);
  }
  if (outside) place.image_flags = wrap(grid, place.cell);
  place.valid = true;
  return place;
}

/// The periods along the grid's axes by which `xj` may come within the grid's cutoff of `xi`; false
/// if there are none. `first` and `last` must start at zero.
PLESIO_FUNCTION bool near_periods(Grid const& grid, Vector const& xi, Vector const& xj,
                                  Triple<int>& first, Triple<int>& last) {
  Vector difference{};
  for (int k = 0; k < 3; ++k) difference[k] = grid.clampable[k] ? 0 : xj[k] - xi[k];
  for (int a = 0; a < 3; ++a) {
    if (grid.divisions[a] == 0) continue;
    double const cells = dot(difference, grid.to_cells[a]);
    double const period = grid.periods_per_cell[a];
    first[a] = -floor_to_int((cells + grid.span[a]) * period);
    last[a] = floor_to_int((grid.span[a] - cells) * period);
    if (first[a] > last[a]) return false;
  }
  return true;
}

/// Calls `visit(shift)` for each image of `xj` that may be within the grid's cutoff of `xi`.
template <class Visit>
PLESIO_FUNCTION void for_each_near_image(Grid const& grid, Vector const& xi, Vector const& xj,
                                         Visit visit) {
  Triple<int> first{};
  Triple<int> last{};
  if (!near_periods(grid, xi, xj, first, last)) return;
  for (int x = first[0]; x <= last[0]; ++x) {
    for (int y = first[1]; y <= last[1]; ++y) {
      for (int z = first[2]; z <= last[2]; ++z) visit(to_box_shift(grid, {x, y, z}));
    }
  }
}

}  // namespace plesio::detail::geometry
