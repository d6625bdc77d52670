#pragma once

// How a `Grid` is worked out. A batch's are cut on the device, so nothing here throws.
// docs/exactness.md derives the constants.

#include <climits>

#include "geometry/grid.hpp"
#include "geometry/lattice.hpp"

namespace plesio::detail {

inline constexpr double double_roundoff = 0x1p-53;
inline constexpr double float_roundoff = 0x1p-24;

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

/// The distance from the center to the farthest corner of a block of `cells` cells along each axis.
PLESIO_FUNCTION double half_diagonal(Grid const& grid, Vector const& cells) {
  double longest = 0;
  for (int signs = 0; signs < 4; ++signs) {
    Vector const corner{cells[0], signs < 2 ? cells[1] : -cells[1],
                        signs % 2 == 0 ? cells[2] : -cells[2]};
    longest = max(longest, length(combine(corner, grid.edges)) / 2);
  }
  return longest;
}

PLESIO_FUNCTION void choose_filter(Grid& grid, double cutoff, double tolerance, bool cutoffs_vary) {
  Vector const stencil{2.0 * grid.reach[0] + 1, 2.0 * grid.reach[1] + 1, 2.0 * grid.reach[2] + 1};
  double const unit = half_diagonal(grid, stencil) + half_diagonal(grid, {1, 1, 1});
  for (auto& edge : grid.edges.values) {
    for (double& component : edge.values) component /= unit;
  }
  double const c = cutoff / unit;
  double const t = tolerance / unit;
  grid.cutoff_squared = static_cast<float>(c * c);
  grid.band = static_cast<float>((cutoffs_vary ? 32 : 16) * float_roundoff + t * (2 * c + t));
  grid.unit = unit;
}

/// The grid of a neighbor search: cells of the `reduced` lattice, a little wider than `cutoff`.
/// `cutoffs_vary` widens the band by the error of working out a pair's own cutoff in float.
PLESIO_FUNCTION Grid search_grid(Box const& box, Lattice const& reduced, double cutoff,
                                 bool cutoffs_vary) {
  double const range = coordinate_range(box, reduced, cutoff);
  double const tolerance = 128 * double_roundoff * reduced.skew * (range + extent(box) + cutoff);
  Grid grid = cut(reduced, cutoff + 2 * tolerance, range);
  for (int a = 0; a < 3; ++a) {
    grid.span[a] = (cutoff + tolerance) * length(grid.to_cells[a]);
    grid.reach[a] = static_cast<int>(min(std::ceil(grid.span[a]), largest_coordinate));
  }
  choose_filter(grid, cutoff, tolerance, cutoffs_vary);
  return grid;
}

/// Whether ints can count the stencil, the shifts and the rows of so many `particles`.
PLESIO_FUNCTION bool is_countable(Grid const& grid, Lattice const& reduced, double cutoff,
                                  int particles) {
  double cells = 1;
  for (int const reach : grid.reach.values) cells *= 2.0 * reach + 1;
  return cells <= largest_coordinate && largest_shift(reduced, cutoff) <= largest_coordinate &&
         most_images(grid) * particles <= INT_MAX;
}

}  // namespace plesio::detail
