#pragma once

#include <plesio/box.hpp>

#include "base/arithmetic.hpp"

namespace plesio::detail::geometry {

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
  static Strain between(Box const& before, Box const& after);

  [[nodiscard]] PLESIO_FUNCTION bool any() const { return changes != Triple<Vector>{}; }

  [[nodiscard]] PLESIO_FUNCTION Vector operator()(Vector const& x) const {
    return x + combine(Vector{dot(x, duals[0]), dot(x, duals[1]), dot(x, duals[2])}, changes);
  }

  /// How far each of two particles may be from where the strain would have taken it, before a pair
  /// that was beyond `cutoff + skin` can be within `cutoff`. It holds for all shorter cutoffs too.
  [[nodiscard]] double allowed_displacement(double cutoff, double skin) const {
    return (least * skin - max(1 - least, 0.0) * cutoff) / 2;
  }
};

}  // namespace plesio::detail::geometry
