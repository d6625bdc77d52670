#include "core/grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <plesio/error.hpp>

#include "core/lattice.hpp"
#include "core/message.hpp"

// docs/exactness.md derives the constants in this file.

namespace plesio::detail {
namespace {

constexpr double double_roundoff = 0x1p-53;
constexpr double float_roundoff = 0x1p-24;

/// Cell coordinates and shifts stay below a few times this, so that their sums fit in an int.
constexpr double largest_coordinate = 0x1p28;

/// The sum of the lengths of the periodic vectors.
double extent(Box const& box) {
  double sum = 0;
  for (int a = 0; a < 3; ++a) sum += box.is_periodic(a) ? length(box.vector(a)) : 0;
  return sum;
}

/// An upper bound on the components of the shift that spans `distance` along each Cartesian axis.
double largest_shift(Lattice const& lattice, double distance) {
  double sum = 0;
  for (int a = 0; a < 3; ++a) {
    if (!lattice.periodic[a]) continue;
    auto const& s = lattice.shifts[a];
    int const multiple = std::max({std::abs(s[0]), std::abs(s[1]), std::abs(s[2])});
    sum += std::sqrt(3.0) * distance * length(lattice.duals[a]) * multiple;
  }
  return sum;
}

double coordinate_range(Box const& box, Lattice const& lattice, double size) {
  double const range = std::max(largest_coordinate * size / lattice.skew, 2 * extent(box));
  return range / std::max(1.0, largest_shift(lattice, range) / (2 * largest_coordinate));
}

/// Cuts `lattice` into cells at least `width` wide, or wider where ints could not number them.
Grid cut(Lattice const& lattice, double width, double range) {
  width = std::max(width, range / (2 * largest_coordinate));
  Grid grid{};
  grid.range = range;
  grid.periods = lattice.shifts;
  grid.clampable = {true, true, true};
  for (int a = 0; a < 3; ++a) {
    double cells_per_vector = 1 / width;
    if (lattice.periodic[a]) {
      // The nudge keeps a box of exactly n widths from losing a cell to rounding.
      double const fitting = (1 + 8 * double_roundoff) / (length(lattice.duals[a]) * width);
      cells_per_vector = std::clamp(std::floor(fitting), 1.0, largest_coordinate);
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
double half_diagonal(Grid const& grid, Vector const& cells) {
  double longest = 0;
  for (double const y : {-cells[1], cells[1]}) {
    for (double const z : {-cells[2], cells[2]}) {
      longest = std::max(longest, length(combine(Vector{cells[0], y, z}, grid.edges)) / 2);
    }
  }
  return longest;
}

void choose_stencil(Grid& grid, Lattice const& lattice, double cutoff, double tolerance,
                    int particles) {
  double cells = 1;
  double images = 1;
  for (int a = 0; a < 3; ++a) {
    grid.span[a] = (cutoff + tolerance) * length(grid.to_cells[a]);
    double const reach = std::ceil(grid.span[a]);
    grid.reach[a] = static_cast<int>(std::min(reach, largest_coordinate));
    cells *= 2 * reach + 1;
    if (grid.divisions[a] > 0) images *= std::ceil((2 * reach + 1) / grid.divisions[a]);
  }
  if (cells > largest_coordinate || largest_shift(lattice, cutoff) > largest_coordinate ||
      images * particles > std::numeric_limits<int>::max()) {
    throw InvalidInput(message("cutoff ", cutoff, " reaches ", images,
                               " periodic images of each of ", particles,
                               " particles, more than a row can hold: check its unit"));
  }
}

void choose_filter(Grid& grid, double cutoff, double tolerance, bool cutoffs_vary) {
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

}  // namespace

void check_length(char const* name, double value) {
  if (!(value > 0) || !std::isfinite(value)) {
    throw InvalidInput(message(name, " must be positive and finite, but is ", value));
  }
  if (value < smallest_length || value > largest_length) {
    throw InvalidInput(
        message(name, ' ', value, " is outside ", smallest_length, " to ", largest_length));
  }
}

Grid search_grid(Box const& box, double cutoff, int particles, bool cutoffs_vary) {
  check_length("cutoff", cutoff);
  auto const lattice = reduced_lattice(box);
  double const range = coordinate_range(box, lattice, cutoff);
  double const tolerance = 128 * double_roundoff * lattice.skew * (range + extent(box) + cutoff);
  Grid grid = cut(lattice, cutoff + 2 * tolerance, range);
  choose_stencil(grid, lattice, cutoff, tolerance, particles);
  choose_filter(grid, cutoff, tolerance, cutoffs_vary);
  return grid;
}

Grid binning_grid(Box const& box, double cell_size) {
  check_length("cell size", cell_size);
  auto const lattice = given_lattice(box);
  return cut(lattice, cell_size, coordinate_range(box, lattice, cell_size));
}

}  // namespace plesio::detail
