#pragma once

#include <cmath>

#include <plesio/box.hpp>
#include <plesio/detail/loops/pair_cutoffs.hpp>

namespace plesio::detail {

/// What it takes to find the image of a listed pair in one box.
struct ImageFinder {
  /// Both are zero on open axes.
  Basis periods{};
  Basis duals{};
  Vector lengths{};
  /// A vector with a smaller square is the shortest of its images.
  double unique_below = HUGE_VAL;

  PLESIO_FUNCTION explicit ImageFinder(Box const& box) {
    for (int a = 0; a < 3; ++a) periods[a] = box.is_periodic(a) ? box.vector(a) : Vector{};
    Basis const all = duals_of(completed(periods));
    for (int a = 0; a < 3; ++a) {
      if (!box.is_periodic(a)) continue;
      duals[a] = all[a];
      lengths[a] = norm(periods[a]);
      unique_below = std::fmin(unique_below, 0.2499 / plesio::dot(all[a], all[a]));
    }
  }

  [[nodiscard]] PLESIO_FUNCTION Vector translation(Vector const& shift) const {
    return shift[0] * periods[0] + shift[1] * periods[1] + shift[2] * periods[2];
  }

  [[nodiscard]] PLESIO_FUNCTION double extent(Vector const& shift) const {
    return plesio::dot(lengths, {std::fabs(shift[0]), std::fabs(shift[1]), std::fabs(shift[2])});
  }

  /// The shift of the one image of `d` that can be within `cutoff`.
  [[nodiscard]] PLESIO_FUNCTION Vector nearest_shift(Vector const& d, double cutoff) const {
    Vector const shift = whole_periods(-d, duals);
    if (cutoff * cutoff < unique_below) return shift;
    Vector const rounded = d + translation(shift);
    if (plesio::dot(rounded, rounded) < unique_below) return shift;
    return shift + whole_periods(shortest_image(rounded, periods) - rounded, duals);
  }
};

}  // namespace plesio::detail
