#pragma once

// How a `Grid` is worked out. A batch's are cut on the device, so nothing here throws.
// docs/exactness.md derives the constants.

#include <climits>

#include "geometry/grid.hpp"
#include "geometry/lattice.hpp"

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

}  // namespace plesio::detail::geometry
