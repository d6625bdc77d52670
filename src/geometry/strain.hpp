#pragma once

#include <cmath>

#include <plesio/box.hpp>
#include <plesio/detail/arithmetic.hpp>

#include "geometry/lattice.hpp"

namespace plesio::detail::geometry {

struct Extremes {
  double lowest;
  double highest;
};

/// The least and the greatest eigenvalue of a symmetric matrix, from its characteristic cubic.
PLESIO_FUNCTION Extremes extreme_eigenvalues(Triple<Vector> matrix) {
  constexpr double third_turn = 2.0943951023931953;
  double const mean = (matrix[0][0] + matrix[1][1] + matrix[2][2]) / 3;
  double squares = 0;
  for (int a = 0; a < 3; ++a) {
    matrix[a][a] -= mean;
    squares += dot(matrix[a], matrix[a]);
  }
  double const spread = std::sqrt(squares / 6);
  if (spread == 0) return {mean, mean};
  for (Vector& row : matrix.values) row /= spread;
  double const angle = std::acos(min(max(determinant(matrix) / 2, -1.0), 1.0)) / 3;
  return {mean + 2 * spread * std::cos(angle + third_turn), mean + 2 * spread * std::cos(angle)};
}

PLESIO_FUNCTION bool have_same_axes(Box const& a, Box const& b) {
  return a.is_periodic(0) == b.is_periodic(0) && a.is_periodic(1) == b.is_periodic(1) &&
         a.is_periodic(2) == b.is_periodic(2);
}

/// The linear map that takes one box's periodic vectors to another's, and leaves the directions
/// perpendicular to them alone.
struct Strain {
  /// Of the first box; zero on open axes.
  Triple<Vector> duals;
  Triple<Vector> changes;
  /// Bounds on the factor by which it changes the length of a vector.
  double least = 1;
  double most = 1;

  /// The boxes have the same periodic axes.
  PLESIO_FUNCTION static Strain between(Box const& before, Box const& after);

  [[nodiscard]] PLESIO_FUNCTION bool any() const { return changes != Triple<Vector>{}; }

  [[nodiscard]] PLESIO_FUNCTION Vector operator()(Vector const& x) const {
    return x + combine(Vector{dot(x, duals[0]), dot(x, duals[1]), dot(x, duals[2])}, changes);
  }

  /// How far each of two particles may be from where the strain would have taken it, before a pair
  /// that was beyond `cutoff + skin` can be within `cutoff`. It holds for all shorter cutoffs too.
  [[nodiscard]] PLESIO_FUNCTION double allowed_displacement(double cutoff, double skin) const {
    return (least * skin - max(1 - least, 0.0) * cutoff) / 2;
  }
};

PLESIO_FUNCTION Strain Strain::between(Box const& before, Box const& after) {
  Strain strain{{}, periodic_vectors(after) - periodic_vectors(before)};
  if (!strain.any()) return strain;
  Lattice const lattice = given_lattice(before);
  for (int a = 0; a < 3; ++a) strain.duals[a] = before.is_periodic(a) ? lattice.duals[a] : Vector{};
  Triple<Vector> const axes{strain({1, 0, 0}), strain({0, 1, 0}), strain({0, 0, 1})};
  Triple<Vector> metric{};
  for (int a = 0; a < 3; ++a) {
    for (int b = 0; b < 3; ++b) metric[a][b] = dot(axes[a], axes[b]);
  }
  auto const [lowest, highest] = extreme_eigenvalues(metric);
  // Two nearly equal roots of the cubic have only half of their digits.
  double const error = 1e-7 * (highest - lowest) + 1e-14 * highest / orthogonality(before);
  strain.least = std::sqrt(max(lowest - error, 0.0));
  strain.most = std::sqrt(highest + error);
  return strain;
}

}  // namespace plesio::detail::geometry
