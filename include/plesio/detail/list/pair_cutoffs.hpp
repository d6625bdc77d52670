#pragma once

// Whether two particles are within their cutoff now. Loops over a compact list or over cells
// measure between wrapped positions, so their distances may be a few roundings off. That decides
// all pairs but the *borderline* ones, which are measured again by the definition.

#include <cstdint>

#include <plesio/detail/definition.hpp>
#include <plesio/pair.hpp>

namespace plesio::detail {

/// How far a borderline pair's squared distance can be from the square of `cutoff`, if no term that
/// goes into its vector is larger than `extent`.
PLESIO_FUNCTION double borderline_width(double cutoff, double extent) {
  double const error = 0x1p-48 * (cutoff + extent);
  return error * (2 * cutoff + error);
}

template <class Scalar>
PLESIO_FUNCTION Pair<Scalar> pair_cast(Pair<> const& pair) {
  return {pair.i, pair.j, triple_cast<Scalar>(pair.vector),
          static_cast<Scalar>(pair.squared_distance), pair.special};
}

struct PairCutoffs {
  /// The one cutoff, or what is added to two radii.
  double cutoff;
  bool strict;
  Combine combine;
  /// The side of `table`, which has the cutoff of each two kinds or a 0; or else 0.
  int kinds;
  double const* table;
  /// Null unless needed. The first of each two is for rows, and the second for their neighbors.
  int const* kind_of[2];
  double const* radii[2];

  [[nodiscard]] PLESIO_FUNCTION bool vary() const { return kinds > 0 || radii[0] != nullptr; }

  [[nodiscard]] PLESIO_FUNCTION double between(int i, int j) const {
    double const by_kind =
        kinds > 0 ? table[std::int64_t{kind_of[0][i]} * kinds + kind_of[1][j]] : cutoff;
    if (radii[0] == nullptr || (kinds > 0 && by_kind == 0)) return by_kind;
    return cutoff_of_radii(combine, radii[0][i], radii[1][j], cutoff);
  }

  /// Measures `pair` by the definition, and returns whether it is within its cutoff. `periods` are
  /// the box's vectors, and zero on open axes.
  PLESIO_FUNCTION bool measure(Pair<>& pair, Vector const& xi, Vector const& xj,
                               Vector const& shift, Basis const& periods) const {
    pair.vector = displacement(periods, xi, xj, shift);
    pair.squared_distance = dot(pair.vector, pair.vector);
    return is_within(pair.squared_distance, between(pair.i, pair.j), strict);
  }

  /// Whether `pair` is within its cutoff. If it is borderline, `measure_again()` decides.
  template <class Measure>
  [[nodiscard]] PLESIO_FUNCTION bool hold(Pair<> const& pair, double width,
                                          Measure const& measure_again) const {
    double const own = vary() ? between(pair.i, pair.j) : cutoff;
    double const excess = pair.squared_distance - own * own;
    return excess < -width || (excess <= width && measure_again());
  }
};

}  // namespace plesio::detail
