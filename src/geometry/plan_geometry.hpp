#pragma once

// How a `Geometry` and its `Grid` are worked out. A batch's are on the device, so nothing here
// throws. docs/exactness.md derives the constants.

#include <climits>

#include "geometry/geometry.hpp"
#include "geometry/grid.hpp"
#include "geometry/lattice.hpp"
#include "geometry/reduction.hpp"

namespace plesio::detail::geometry {

inline constexpr double double_roundoff = 0x1p-53;

/// Cell coordinates and shifts stay below a few times this, so that their sums fit in an int.
inline constexpr double largest_coordinate = 0x1p28;

/// The sum of the lengths of the periodic vectors.
PLESIO_FUNCTION double extent(Box const& box) {
  double sum = 0;
  for (int a = 0; a < 3; ++a) sum += box.is_periodic(a) ? length(box.vector(a)) : 0;
  return sum;
}

/// An upper bound on the components of the shift that spans `distance` along each Cartesian axis.
PLESIO_FUNCTION double largest_shift(Lattice const& lattice, double distance) {
  double sum = 0;
  for (int a = 0; a < 3; ++a) {
    if (!lattice.periodic[a]) continue;
    int multiple = 0;
    for (int const s : lattice.shifts[a].values) multiple = max(multiple, max(s, -s));
    sum += std::sqrt(3.0) * distance * length(lattice.duals[a]) * multiple;
  }
  return sum;
}

PLESIO_FUNCTION double coordinate_range(Box const& box, Lattice const& lattice, double size) {
  double const range = max(largest_coordinate * size / lattice.skew, 4 * extent(box));
  return range / max(1.0, largest_shift(lattice, range) / (2 * largest_coordinate));
}

/// Cuts `lattice` into cells at least `width` wide, or wider where ints could not number them.
PLESIO_FUNCTION Grid cut(Lattice const& lattice, double width, double range) {
  width = max(width, range / (2 * largest_coordinate));
  Grid grid{};
  grid.range = range;
  grid.periods = lattice.shifts;
  grid.clampable = {true, true, true};
  for (int a = 0; a < 3; ++a) {
    double cells_per_vector = 1 / width;
    if (lattice.periodic[a]) {
      // The nudge keeps a box of exactly n widths from losing a cell to rounding.
      double const fitting = (1 + 8 * double_roundoff) / (length(lattice.duals[a]) * width);
      cells_per_vector = min(max(std::floor(fitting), 1.0), largest_coordinate);
      grid.divisions[a] = static_cast<int>(cells_per_vector);
      grid.periods_per_cell[a] = 1 / cells_per_vector;
    }
    for (int k = 0; k < 3; ++k) {
      grid.to_cells[a][k] = lattice.duals[a][k] * cells_per_vector;
      grid.edges[a][k] = lattice.vectors[a][k] / cells_per_vector;
      if (lattice.periodic[a] && lattice.vectors[a][k] != 0) grid.clampable[k] = false;
    }
  }
  return grid;
}

/// The grid of a neighbor search: cells of the `reduced` lattice, a little wider than `cutoff`.
PLESIO_FUNCTION Grid search_grid(Box const& box, Lattice const& reduced, double cutoff) {
  double const range = coordinate_range(box, reduced, cutoff);
  double const tolerance = 128 * double_roundoff * reduced.skew * (range + extent(box) + cutoff);
  Grid grid = cut(reduced, cutoff + 2 * tolerance, range);
  grid.tolerance = tolerance;
  for (int a = 0; a < 3; ++a) {
    grid.span[a] = (cutoff + tolerance) * length(grid.to_cells[a]);
    grid.stencil_radius[a] = static_cast<int>(min(std::ceil(grid.span[a]), largest_coordinate));
  }
  return grid;
}

/// Whether ints can count the stencil, the shifts and the rows of so many `particles`.
PLESIO_FUNCTION bool is_countable(Grid const& grid, Lattice const& reduced, double cutoff,
                                  int particles) {
  return stencil_size(grid) <= largest_coordinate &&
         largest_shift(reduced, cutoff) <= largest_coordinate &&
         most_images(grid) * particles <= INT_MAX;
}

/// LAMMPS measures a far image along x, y and z of a box whose a lies along x and whose b lies in
/// the xy plane. These are the same axes for a box in any orientation.
PLESIO_FUNCTION FarImages far_images(Box const& box, double cutoff) {
  FarImages far{};
  Triple<Vector> axes{};
  for (int a = 0; a < 3; ++a) {
    Vector rest = box.vector(a);
    for (int b = 0; b < a; ++b) {
      double const along = dot(rest, axes[b]);
      for (int k = 0; k < 3; ++k) rest[k] = add(rest[k], -multiply(along, axes[b][k]));
    }
    double const side = length(rest);
    if (!(side > 1e-14 * length(box.vector(a)))) continue;
    for (int k = 0; k < 3; ++k) axes[a][k] = rest[k] / side;
    if (!box.is_periodic(a)) continue;
    far.axes[a] = axes[a];
    far.half_lengths[a] = side / 2;
    far.any = far.any || cutoff * (1 + 1e-6) > side / 2;
  }
  return far;
}

/// The distance from the center of the longest pencil to its farthest corner.
PLESIO_FUNCTION double pencil_radius(Grid const& grid) {
  double longest = 0;
  for (int signs = 0; signs < 4; ++signs) {
    Triple<int> const corner{pencil_length(grid), signs < 2 ? 1 : -1, signs % 2 == 0 ? 1 : -1};
    longest = max(longest, length(combine(corner, grid.edges)) / 2);
  }
  return longest;
}

/// docs/exactness.md derives the margins.
PLESIO_FUNCTION FloatGrid float_grid(Grid const& grid, Search const& search) {
  FloatGrid floats{};
  floats.unit = pencil_radius(grid) + search.cutoff;
  for (int a = 0; a < 3; ++a) {
    for (int k = 0; k < 3; ++k) {
      floats.edges[a][k] = grid.edges[a][k] / floats.unit;
      floats.to_cells[a][k] = static_cast<float>(grid.to_cells[a][k] * floats.unit);
    }
    double const rounding = 16 * float_roundoff * floats.unit * length(grid.to_cells[a]);
    floats.span[a] = static_cast<float>(grid.span[a] + rounding);
  }
  floats.cutoff = static_cast<float>(search.cutoff / floats.unit);
  floats.largest_cutoff = static_cast<float>(search.largest_cutoff / floats.unit);
  floats.error = static_cast<float>(grid.tolerance / floats.unit + 3 * float_roundoff);
  return floats;
}

/// The geometry of `box` with so many `particles`, as yet without its origin.
PLESIO_FUNCTION Geometry plan_geometry(Box const& box, int particles, Search search) {
  Reduction const reduction(box);
  if (reduction.too_skewed()) return {};
  Lattice const lattice = make_lattice(box, reduction.shifts());
  Geometry geometry{};
  bool const has_cutoff = search.cutoff < HUGE_VAL;
  if (!has_cutoff) {
    // The cells then serve only to wrap positions.
    search.cutoff = shortest_period(lattice) < HUGE_VAL ? shortest_period(lattice) / 4 : 1;
  }
  geometry.grid = search_grid(box, lattice, search.cutoff);
  geometry.floats = float_grid(geometry.grid, search);
  geometry.vectors = periodic_vectors(box);
  if (search.special) geometry.far = far_images(box, search.largest_cutoff);
  geometry.needs_shifts = needs_shifts(shortest_period(lattice), search.largest_cutoff);
  geometry.usable =
      !has_cutoff || (is_countable(geometry.grid, lattice, search.cutoff, particles) &&
                      (search.shifts || !geometry.needs_shifts));
  return geometry;
}

}  // namespace plesio::detail::geometry
