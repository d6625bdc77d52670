#pragma once

// The definition of a pair, rounded as docs/geometry.md says. Searches and loops both use it.

#include <plesio/combine.hpp>
#include <plesio/detail/arithmetic.hpp>

namespace plesio::detail {
inline namespace base {

/// The vector from `xi` to the image of `xj` with `shift`. `periods` are the box's vectors, and
/// zero on open axes.
template <class Whole>
PLESIO_FUNCTION Vector displacement(Basis const& periods, Vector const& xi, Vector const& xj,
                                    Triple<Whole> const& shift) {
  Vector d = combine(shift, periods);
  for (int k = 0; k < 3; ++k) d[k] = add(add(xj[k], -xi[k]), d[k]);
  return d;
}

/// The cutoff of a row with the radius `own`, and a neighbor with the `other`.
PLESIO_FUNCTION double cutoff_of_radii(Combine how, double own, double other, double skin) {
  return add(how == Combine::sum ? add(own, other) : combined(how, own, other), skin);
}

PLESIO_FUNCTION bool is_within(double squared_distance, double cutoff, bool strict) {
  double const limit = multiply(cutoff, cutoff);
  return (cutoff > 0) & (strict ? squared_distance < limit : squared_distance <= limit);
}

}  // namespace base
}  // namespace plesio::detail
