#include "geometry/grid.hpp"

#include <cmath>

#include <plesio/error.hpp>

#include "base/message.hpp"
#include "geometry/cut_grid.hpp"

namespace plesio::detail::geometry {

void check_length(char const* name, double value) {
  if (!(value > 0) || !std::isfinite(value)) {
    throw InvalidInput(message(name, " must be positive and finite, but is ", value));
  }
  if (value < smallest_length || value > largest_length) {
    throw InvalidInput(
        message(name, ' ', value, " is outside ", smallest_length, " to ", largest_length));
  }
}

Grid binning_grid(Box const& box, double cell_size) {
  check_length("cell size", cell_size);
  auto const lattice = given_lattice(box);
  return cut(lattice, cell_size, coordinate_range(box, lattice, cell_size));
}

}  // namespace plesio::detail::geometry
