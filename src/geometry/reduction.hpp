#pragma once

#include "geometry/lattice.hpp"

namespace plesio::detail::geometry {

/// Greedy lattice reduction: a vector is replaced whenever adding multiples of the others shortens
/// it.
class Reduction {
 public:
  PLESIO_FUNCTION explicit Reduction(Box const& box)
      : given_(periodic_vectors(box)), vectors_(given_), shifts_(unit_shifts()) {
    for (int a = 0; a < 3 && !too_skewed_;) a = shorten(a) ? 0 : a + 1;
  }

  [[nodiscard]] PLESIO_FUNCTION Triple<Shift> const& shifts() const { return shifts_; }
  [[nodiscard]] PLESIO_FUNCTION bool too_skewed() const { return too_skewed_; }

 private:
  /// The most times one box vector may go into a reduced one, which leaves int shifts room to grow.
  static constexpr double largest_multiple = 1 << 20;

  /// The multiple of vector `b` that brings vector `a` closest to the origin; 0 if `b` is open.
  [[nodiscard]] PLESIO_FUNCTION double best_multiple(int a, int b) const {
    double const squared = dot(vectors_[b], vectors_[b]);
    return squared > 0 ? -std::round(dot(vectors_[a], vectors_[b]) / squared) : 0;
  }

  PLESIO_FUNCTION bool shorten(int a) {
    int const b = (a + 1) % 3;
    int const c = (a + 2) % 3;
    if (try_adding(a, best_multiple(a, b), 0) || try_adding(a, 0, best_multiple(a, c))) return true;
    if (given_[b] == Vector{} || given_[c] == Vector{}) return false;
    for (int signs = 0; signs < 4; ++signs) {
      if (try_adding(a, signs < 2 ? 1 : -1, signs % 2 == 0 ? 1 : -1)) return true;
    }
    return false;
  }

  /// Adds multiples of the next two vectors to vector `a`, if that makes it clearly shorter.
  PLESIO_FUNCTION bool try_adding(int a, double first, double second) {
    Vector weights{};
    for (int k = 0; k < 3; ++k) {
      weights[k] =
          shifts_[a][k] + first * shifts_[(a + 1) % 3][k] + second * shifts_[(a + 2) % 3][k];
    }
    Vector const sum = combine(weights, given_);
    if (!(dot(sum, sum) < dot(vectors_[a], vectors_[a]) * (1 - 2e-9))) return false;
    vectors_[a] = sum;
    for (int k = 0; k < 3; ++k) {
      too_skewed_ = too_skewed_ || std::fabs(weights[k]) > largest_multiple;
      if (!too_skewed_) shifts_[a][k] = static_cast<int>(weights[k]);
    }
    return true;
  }

  Triple<Vector> given_;
  Triple<Vector> vectors_;
  Triple<Shift> shifts_;
  bool too_skewed_ = false;
};

}  // namespace plesio::detail::geometry
