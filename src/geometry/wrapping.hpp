#pragma once

#include <cmath>

#include <plesio/detail/list/image_finder.hpp>

#include "geometry/lattice.hpp"

namespace plesio::detail::geometry {

/// How the pair loops wrap positions into one box.
struct Wrapping : ImageFinder {
  Vector lengths{};
  /// One for each coordinate that a period changes, and otherwise zero.
  Vector changes{};

  Wrapping() = default;
  PLESIO_FUNCTION explicit Wrapping(Box const& box)
      : ImageFinder(box), lengths{length(periods[0]), length(periods[1]), length(periods[2])} {
    for (int k = 0; k < 3; ++k)
      changes[k] = periods[0][k] != 0 || periods[1][k] != 0 || periods[2][k] != 0 ? 1 : 0;
  }

  [[nodiscard]] PLESIO_FUNCTION Vector wrap(Vector const& x, Shift const& flags) const {
    return flags == Shift{} ? x : x - combine(flags, periods);
  }

  /// A bound on the terms that are rounded when `x` is wrapped, or a period is added to that.
  [[nodiscard]] PLESIO_FUNCTION double extent(Vector const& x, Shift const& flags) const {
    double sum = plesio::dot(changes, Vector{std::fabs(x[0]), std::fabs(x[1]), std::fabs(x[2])});
    for (int k = 0; k < 3 && flags != Shift{}; ++k) sum += std::fabs(flags[k] * lengths[k]);
    return sum;
  }
};

}  // namespace plesio::detail::geometry
