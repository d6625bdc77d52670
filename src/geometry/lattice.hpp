#pragma once

// The lattice of a box. A batch's are worked out on the device, so nothing inline here throws.

#include <plesio/box.hpp>
#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/input/erased.hpp>

namespace plesio::detail::geometry {

/// Lengths are limited so that products of three of them stay finite and normal.
inline constexpr double smallest_length = 1e-75;
inline constexpr double largest_length = 1e75;

/// A basis of all space for a box. Periodic axes span the box's lattice, and open axes are unit
/// vectors perpendicular to all others.
struct Lattice {
  Triple<Vector> vectors{};
  /// Row a, dotted with a position, is the position's coordinate along `vectors[a]`.
  Triple<Vector> duals{};
  /// Row a is `vectors[a]` as a shift of the box's own vectors.
  Triple<Shift> shifts{};
  Triple<bool> periodic{};
  /// The factor by which cancellation in those shifts magnifies rounding errors; at least 1.
  double skew = 1;
};

PLESIO_FUNCTION double length(Vector const& v) { return std::sqrt(dot(v, v)); }

PLESIO_FUNCTION Triple<Shift> unit_shifts() { return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}; }

/// The lattice whose vectors are these `shifts` of the box's own.
PLESIO_FUNCTION Lattice make_lattice(Box const& box, Triple<Shift> const& shifts) {
  auto const given = periodic_vectors(box);
  Lattice lattice;
  lattice.shifts = shifts;
  for (int a = 0; a < 3; ++a) {
    lattice.periodic[a] = box.is_periodic(a);
    if (!box.is_periodic(a)) continue;
    lattice.vectors[a] = combine(shifts[a], given);
    double terms = 0;
    for (int b = 0; b < 3; ++b) terms += std::fabs(shifts[a][b] * length(given[b]));
    lattice.skew = max(lattice.skew, terms / length(lattice.vectors[a]));
  }
  lattice.vectors = completed(lattice.vectors);
  for (int a = 0; a < 3; ++a) {
    // The cells of an open axis count along its own Cartesian one.
    if (!box.is_periodic(a) && lattice.vectors[a][a] < 0) lattice.vectors[a] *= -1;
  }
  lattice.duals = duals_of(lattice.vectors);
  return lattice;
}

/// The distance between the nearest two images of a particle; infinite in an open box.
PLESIO_FUNCTION double shortest_period(Lattice const& reduced) {
  double shortest = HUGE_VAL;
  for (int a = 0; a < 3; ++a) {
    if (reduced.periodic[a]) shortest = min(shortest, length(reduced.vectors[a]));
  }
  return shortest;
}

/// See `Box::needs_shifts`.
PLESIO_FUNCTION bool needs_shifts(double shortest_period, double cutoff) {
  // The margin covers the rounding of two distances that are both half a period.
  return shortest_period < HUGE_VAL && 2 * cutoff * (1 + 1e-6) >= shortest_period;
}

/// Throws `InvalidInput` if `positions` are planar and a period leaves their plane.
void check_plane(Positions const& positions, Box const& box);

/// The lattice in the box's own vectors.
PLESIO_FUNCTION Lattice given_lattice(Box const& box) { return make_lattice(box, unit_shifts()); }

/// The same lattice in its shortest vectors (Minkowski-reduced), so that a skewed box costs what a
/// compact one does. A box that is already reduced keeps its vectors and their order. Throws
/// `InvalidInput` if it is too skewed.
Lattice reduced_lattice(Box const& box);

/// The volume, area or length that the periodic vectors span, over the product of their lengths:
/// 1 for an orthogonal box and 0 for a singular one. None of them is zero.
PLESIO_FUNCTION double orthogonality(Box const& box) {
  Basis units{};
  for (int a = 0; a < 3; ++a) {
    if (box.is_periodic(a)) units[a] = box.vector(a) / length(box.vector(a));
  }
  return max(0.0, std::fabs(determinant(completed(units))));
}

/// Vectors that are dependent but for the rounding of their digits stay well below this.
inline constexpr double least_orthogonality = 1e-12;

/// Makes boxes in kernels, where the constructor cannot throw.
struct BoxMaker {
  /// Sets `box`, and returns whether the constructor would have taken these. If not, it is open.
  PLESIO_FUNCTION static bool make(Triple<Vector> const& vectors, Triple<bool> const& periodic,
                                   Box& box) {
    box.vectors_ = vectors;
    box.periodic_ = periodic;
    bool valid = true;
    for (int a = 0; a < 3; ++a) {
      for (int k = 0; k < 3; ++k) valid = valid && std::fabs(vectors[a][k]) < HUGE_VAL;
      double const side = length(vectors[a]);
      valid = valid && (!periodic[a] || (side >= smallest_length && side <= largest_length));
    }
    valid = valid && orthogonality(box) >= least_orthogonality;
    if (!valid) box = Box();
    return valid;
  }
};

}  // namespace plesio::detail::geometry
