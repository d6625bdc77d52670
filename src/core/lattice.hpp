#pragma once

#include <plesio/box.hpp>

namespace plesio::detail {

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

double length(Vector const& v);

/// The lattice in the box's own vectors.
Lattice given_lattice(Box const& box);

/// The same lattice in its shortest vectors (Minkowski-reduced), so that a skewed box costs what a
/// compact one does. A box that is already reduced keeps its vectors and their order.
Lattice reduced_lattice(Box const& box);

/// The distance between the nearest two images of a particle; infinite in an open box.
double shortest_period(Box const& box);

/// The volume, area or length that the periodic vectors span, over the product of their lengths:
/// 1 for an orthogonal box and 0 for a singular one.
double orthogonality(Box const& box);

}  // namespace plesio::detail
