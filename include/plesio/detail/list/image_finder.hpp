#pragma once

#include <cmath>

#include <plesio/detail/arithmetic.hpp>

namespace plesio::detail {

/// What it takes to find the image of a listed pair in one box.
struct ImageFinder {
  /// Both are zero on open axes.
  Basis periods{};
  Basis duals{};
  /// A vector with a smaller square is the shortest of its images.
  double unique_below = HUGE_VAL;
  /// Rounding finds the images with a smaller square. That is less only in a skewed box.
  double rounded_below = HUGE_VAL;

  ImageFinder() = default;
  PLESIO_FUNCTION explicit ImageFinder(Box const& box) : periods(periodic_vectors(box)) {
    Basis const all = duals_of(completed(periods));
    for (int a = 0; a < 3; ++a) {
      if (!box.is_periodic(a)) continue;
      duals[a] = all[a];
      unique_below = rounded_below = std::fmin(unique_below, 0.2499 / plesio::dot(all[a], all[a]));
    }
  }

  [[nodiscard]] PLESIO_FUNCTION Vector translation(Vector const& shift) const {
    return shift[0] * periods[0] + shift[1] * periods[1] + shift[2] * periods[2];
  }

  /// The coordinates of `x` along the periods.
  [[nodiscard]] PLESIO_FUNCTION Vector fractions(Vector const& x) const {
    return fractions(x, duals);
  }
  PLESIO_FUNCTION static Vector fractions(Vector const& x, Basis const& duals) {
    return {plesio::dot(x, duals[0]), plesio::dot(x, duals[1]), plesio::dot(x, duals[2])};
  }

  /// The whole numbers that are nearest to those.
  [[nodiscard]] PLESIO_FUNCTION Vector whole_periods(Vector const& x) const {
    Vector const along = fractions(x);
    return {std::rint(along[0]), std::rint(along[1]), std::rint(along[2])};
  }

  /// The shift of the shortest image of `d`.
  [[nodiscard]] PLESIO_FUNCTION Vector nearest_shift(Vector const& d) const {
    Vector const shift = whole_periods(-d);
    Vector const rounded = d + translation(shift);
    if (plesio::dot(rounded, rounded) < unique_below) return shift;
    return shift + whole_periods(shortest_image(rounded, periods) - rounded);
  }
};

}  // namespace plesio::detail
