#pragma once

#include "geometry/cut_grid.hpp"
#include "geometry/geometry.hpp"
#include "geometry/reduction.hpp"

namespace plesio::detail::geometry {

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
