#include "geometry/geometry.hpp"

#include <plesio/error.hpp>

#include "base/message.hpp"
#include "geometry/plan_geometry.hpp"

namespace plesio::detail::geometry {
namespace {

/// How many images of a particle lie within `cutoff` of a point in their own space, on average.
double mean_images(Lattice const& lattice, double cutoff) {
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

}  // namespace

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
  double const images = mean_images(lattice, search.cutoff);
  throw InvalidInput(message(
      "cutoff ", search.cutoff, " reaches about ", Rough{images}, " periodic images of each of ",
      particles, " particles, more than a row can hold, and a full list would need up to ",
      Rough{images * particles * particles * (sizeof(int) + sizeof(Shift))},
      " bytes: check the cutoff and its unit"));
}

}  // namespace plesio::detail::geometry
