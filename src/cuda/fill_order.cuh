#pragma once

// The search lays its masks and its directory out for the order in which the fill will read them.

#include "search/search_args.hpp"

namespace plesio::detail::cuda {

/// If the particles are shuffled, the threads that fill a CSR list go in the order of the points,
/// so that a warp's rows share their neighbors. The directory is then in that order too.
__device__ inline bool fills_by_point(search::CellGrid const& grid,
                                      search::SearchOutput const& output) {
  return !output.rows.padded() && grid.stats->is_shuffled();
}

/// The threads that fill a table must go by index, so a row's masks are then read without those of
/// the other rows of its tile.
__device__ inline bool fills_rows_apart(search::CellGrid const& grid,
                                        search::SearchOutput const& output) {
  return output.rows.padded() && grid.stats->is_shuffled();
}

}  // namespace plesio::detail::cuda
