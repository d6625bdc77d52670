#include "geometry/lattice.hpp"

#include <plesio/error.hpp>

#include "base/message.hpp"
#include "geometry/reduction.hpp"

namespace plesio::detail::geometry {

void check_plane(Positions const& positions, Box const& box) {
  for (int a = 0; a < 3 && positions.is_planar && positions.size > 0; ++a) {
    if (!box.is_periodic(a) || box.vector(a)[2] == 0) continue;
    throw InvalidInput(message("the positions have no z, but the box has the period ",
                               box.vector(a), ": leave that axis open"));
  }
}

Lattice reduced_lattice(Box const& box) {
  Reduction const reduction(box);
  if (reduction.too_skewed()) {
    throw InvalidInput(
        "the periodic box is so skewed that it is nearly singular: pass its reduced vectors");
  }
  return make_lattice(box, reduction.shifts());
}

}  // namespace plesio::detail::geometry
