#pragma once

#include "geometry/cut_grid.hpp"
#include "geometry/geometry.hpp"
#include "geometry/reduction.hpp"

namespace plesio::detail {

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

PLESIO_FUNCTION Geometry plan_geometry(Box const& box, int particles, Reach const& reach) {
  Reduction const reduction(box);
  if (reduction.too_skewed()) return {};
  Lattice const lattice = make_lattice(box, reduction.shifts());
  Grid const grid = search_grid(box, lattice, reach.cutoff, reach.cutoffs_vary);
  return {grid, periodic_vectors(box),
          reach.special ? far_images(box, reach.largest_cutoff) : FarImages{},
          static_cast<float>(reach.largest_cutoff / grid.unit),
          is_countable(grid, lattice, reach.cutoff, particles) &&
              (reach.shifts || !needs_shifts(lattice, reach.largest_cutoff))};
}

}  // namespace plesio::detail
