#pragma once

// What makes a pair of one cutoff. Every kernel of every back end decides through these functions,
// and through judge.hpp if there are more rules.

#include <plesio/box.hpp>
#include <plesio/neighbor.hpp>
#include <plesio/options.hpp>

#include "base/arithmetic.hpp"

namespace plesio::detail {

struct PairRules {
  /// The box's vectors, zero on open axes.
  Triple<Vector> vectors;
  /// The largest squared distance that makes a pair.
  double limit;
  bool half;
  /// Whether the list has shifts. Without, no particle is near an image of itself.
  bool shifts;
};

inline PairRules pair_rules(Box const& box, double cutoff, Options const& options) {
  double const squared = cutoff * cutoff;
  return {periodic_vectors(box), options.strict ? std::nextafter(squared, 0.0) : squared,
          options.half, options.shifts};
}

PLESIO_FUNCTION Vector displacement(PairRules const& rules, Vector const& xi, Vector const& xj,
                                    Shift const& shift) {
  Vector d = combine(shift, rules.vectors);
  for (int k = 0; k < 3; ++k) d[k] = add(add(xj[k], -xi[k]), d[k]);
  return d;
}

/// The definition of a neighbor.
PLESIO_FUNCTION bool within_cutoff(PairRules const& rules, Vector const& xi, Vector const& xj,
                                   Shift const& shift) {
  Vector const d = displacement(rules, xi, xj, shift);
  return dot(d, d) <= rules.limit;
}

/// The first non-zero component of `shift`, or 0.
PLESIO_FUNCTION int direction(Shift const& shift) {
  if (shift[0] != 0) return shift[0];
  return shift[1] != 0 ? shift[1] : shift[2];
}

/// Whether row `i` holds neighbor `j`, given the `direction` of their shift.
PLESIO_FUNCTION bool row_holds(bool half, int i, int j, int direction) {
  return half ? (j > i) | ((j == i) & (direction > 0)) : (j != i) | (direction != 0);
}

/// The order of sorted rows.
PLESIO_FUNCTION bool entry_precedes(int entry, Shift const& s, int other, Shift const& other_s) {
  if (index_of(entry) != index_of(other)) return index_of(entry) < index_of(other);
  return direction({s[0] - other_s[0], s[1] - other_s[1], s[2] - other_s[2]}) < 0;
}

}  // namespace plesio::detail
