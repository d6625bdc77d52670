#include "geometry/strain.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/lattice.hpp"

namespace plesio::detail::geometry {
namespace {

/// The least and the greatest eigenvalue of a symmetric matrix, from its characteristic cubic.
std::pair<double, double> extreme_eigenvalues(Triple<Vector> matrix) {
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
  double const angle = std::acos(std::clamp(determinant(matrix) / 2, -1.0, 1.0)) / 3;
  return {mean + 2 * spread * std::cos(angle + third_turn), mean + 2 * spread * std::cos(angle)};
}

}  // namespace

Strain Strain::between(Box const& before, Box const& after) {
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
