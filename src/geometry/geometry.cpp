#include "geometry/geometry.hpp"

#include <cmath>

#include <plesio/error.hpp>

#include "base/message.hpp"
#include "geometry/lattice.hpp"
#include "geometry/plan_geometry.hpp"
#include "geometry/reduction.hpp"

namespace plesio::detail::geometry {

double mean_images(Box const& box, double cutoff) {
  Lattice const lattice = reduced_lattice(box);
  constexpr double pi = 3.141592653589793;
  constexpr double unit_balls[] = {1, 2, pi, 4 * pi / 3};
  int dimension = 0;
  double images =
      1 / std::abs(dot(cross(lattice.vectors[0], lattice.vectors[1]), lattice.vectors[2]));
  for (bool const periodic : lattice.periodic.values) {
    dimension += static_cast<int>(periodic);
    images *= periodic ? cutoff : 1;
  }
  return unit_balls[dimension] * images;
}

Geometry checked_geometry(Box const& box, int particles, Search const& search) {
  if (search.cutoff != HUGE_VAL) check_length("cutoff", search.cutoff);
  Geometry const geometry = plan_geometry(box, particles, search);
  if (geometry.usable) return geometry;

  Lattice const lattice = reduced_lattice(box);
  if (is_countable(geometry.grid, lattice, search.cutoff, particles)) {
    throw InvalidInput(
        message("cutoff ", search.largest_cutoff, " is at least half the box's shortest period (",
                shortest_period(lattice), "), so a pair can have two images: ask for shifts"));
  }
  double const images = mean_images(box, search.cutoff);
  throw InvalidInput(message(
      "cutoff ", search.cutoff, " reaches about ", Rough{images}, " periodic images of each of ",
      particles, " particles, more than a row can hold, and a full list would need up to ",
      Rough{images * particles * particles * (sizeof(int) + sizeof(Shift))},
      " bytes: check the cutoff and its unit"));
}

void check_length(char const* name, double value) {
  if (!(value > 0) || !std::isfinite(value)) {
    throw InvalidInput(message(name, " must be positive and finite, but is ", value));
  }
  if (value < smallest_length || value > largest_length) {
    throw InvalidInput(
        message(name, ' ', value, " is outside ", smallest_length, " to ", largest_length));
  }
}

Grid binning_grid(Box const& box, double cell_size) {
  check_length("cell size", cell_size);
  auto const lattice = given_lattice(box);
  return cut(lattice, cell_size, coordinate_range(box, lattice, cell_size));
}

void check_plane(Positions const& positions, Box const& box) {
  for (int a = 0; a < 3 && positions.is_planar && positions.size > 0; ++a) {
    if (!box.is_periodic(a) || box.vector(a)[2] == 0) continue;
    throw InvalidInput(message("the positions have no z, but the box has the period ",
                               box.vector(a), ": leave that axis open"));
  }
}

Lattice reduced_lattice(Box const& box) {
  Reduction const reduction(box);
  if (reduction.too_skewed()) {
    throw InvalidInput(
        "the periodic box is so skewed that it is nearly singular: pass its reduced vectors");
  }
  return make_lattice(box, reduction.shifts());
}

}  // namespace plesio::detail::geometry
