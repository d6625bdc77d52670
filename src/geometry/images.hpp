#pragma once

// The periodic images of one particle that may be near another, found without cells.

#include "geometry/grid.hpp"

namespace plesio::detail::geometry {

/// The periods along the grid's axes by which `xj` may come within the grid's cutoff of `xi`; false
/// if there are none. `first` and `last` must start at zero.
PLESIO_FUNCTION bool near_periods(Grid const& grid, Vector const& xi, Vector const& xj,
                                  Triple<int>& first, Triple<int>& last) {
  Vector difference{};
  for (int k = 0; k < 3; ++k) difference[k] = grid.clampable[k] ? 0 : xj[k] - xi[k];
  for (int a = 0; a < 3; ++a) {
    if (grid.divisions[a] == 0) continue;
    double const cells = dot(difference, grid.to_cells[a]);
    double const period = grid.periods_per_cell[a];
    first[a] = -floor_to_int((cells + grid.span[a]) * period);
    last[a] = floor_to_int((grid.span[a] - cells) * period);
    if (first[a] > last[a]) return false;
  }
  return true;
}

/// Calls `visit(shift)` for each image of `xj` that may be within the grid's cutoff of `xi`.
template <class Visit>
PLESIO_FUNCTION void for_each_near_image(Grid const& grid, Vector const& xi, Vector const& xj,
                                         Visit visit) {
  Triple<int> first{};
  Triple<int> last{};
  if (!near_periods(grid, xi, xj, first, last)) return;
  for (int x = first[0]; x <= last[0]; ++x) {
    for (int y = first[1]; y <= last[1]; ++y) {
      for (int z = first[2]; z <= last[2]; ++z) visit(to_box_shift(grid, {x, y, z}));
    }
  }
}

}  // namespace plesio::detail::geometry
