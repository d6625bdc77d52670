#include "geometry/lattice.hpp"

#include <plesio/error.hpp>

#include "geometry/reduction.hpp"

namespace plesio::detail::geometry {

Lattice given_lattice(Box const& box) { return make_lattice(box, unit_shifts()); }

Lattice reduced_lattice(Box const& box) {
  Reduction const reduction(box);
  if (reduction.too_skewed()) {
    throw InvalidInput(
        "the periodic box is so skewed that it is nearly singular: pass its reduced vectors");
  }
  return make_lattice(box, reduction.shifts());
}

double orthogonality(Box const& box) {
  Span span;
  double product = 1;
  for (int a = 0; a < 3; ++a) {
    if (!box.is_periodic(a)) continue;
    double const height = length(span.reject(box.vector(a)));
    if (height == 0) return 0;
    product *= height / length(box.vector(a));
    span.extend(box.vector(a));
  }
  return product;
}

}  // namespace plesio::detail::geometry
