#pragma once

#include "core/job.hpp"

namespace plesio::detail {

/// Calls `visit(shift)` for each image of `j` that row `i` holds: the all-pairs search of one pair.
template <class Visit>
PLESIO_FUNCTION void for_each_image(Job const& job, int i, Vector const& xi, int j, Visit visit) {
  Vector const xj = job.positions(j);
  Vector difference{};
  for (int k = 0; k < 3; ++k) difference[k] = job.grid.clampable[k] ? 0 : xj[k] - xi[k];

  Triple<int> first{};
  Triple<int> last{};
  for (int a = 0; a < 3; ++a) {
    if (job.grid.divisions[a] == 0) continue;
    double const cells = dot(difference, job.grid.to_cells[a]);
    double const period = job.grid.periods_per_cell[a];
    first[a] = -floor_to_int((cells + job.grid.span[a]) * period);
    last[a] = floor_to_int((job.grid.span[a] - cells) * period);
    if (first[a] > last[a]) return;
  }

  for (int x = first[0]; x <= last[0]; ++x) {
    for (int y = first[1]; y <= last[1]; ++y) {
      for (int z = first[2]; z <= last[2]; ++z) {
        Shift const shift = to_box_shift(job.grid, {x, y, z});
        if (row_holds(job.rules.half, i, j, direction(shift)) &&
            within_cutoff(job.rules, xi, xj, shift)) {
          visit(shift);
        }
      }
    }
  }
}

}  // namespace plesio::detail
