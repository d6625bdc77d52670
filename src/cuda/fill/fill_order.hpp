#pragma once

// The search lays its masks and its directory out for the order in which the fill will read them.

#include "search/search_args.hpp"

namespace plesio::detail::cuda {

/// Whether a table is filled *by lines* if its particles are shuffled. Each 32 entries of a row
/// then go into one cache line, and another kernel transposes those. It is worth that once the
/// indices of the points no longer fit into the cache.
PLESIO_FUNCTION bool may_fill_by_lines(search::CellGrid const& grid,
                                       search::SearchOutput const& output) {
  constexpr int cached_points = 1 << 22;
  return output.rows.padded() && !output.masks.has_images && output.is_only_search() &&
         grid.positions.size > cached_points;
}

/// If the particles are shuffled, the threads that fill CSR rows or lines go in the order of the
/// points, so that a warp's rows share their neighbors. The directory is then in that order too.
PLESIO_FUNCTION bool fills_by_point(search::CellGrid const& grid,
                                    search::SearchOutput const& output) {
  return (!output.rows.padded() || may_fill_by_lines(grid, output)) && grid.stats->is_shuffled();
}

/// The threads that fill the columns of a table must go by index, so a row's masks are then read
/// without those of the other rows of its tile.
PLESIO_FUNCTION bool fills_rows_apart(search::CellGrid const& grid,
                                      search::SearchOutput const& output) {
  return grid.stats->is_shuffled() && !fills_by_point(grid, output);
}

}  // namespace plesio::detail::cuda
