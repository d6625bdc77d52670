#pragma once

// How a compact list is written on CUDA, where its tiles come in bricks.

#include "search/backend.hpp"
#include "search/compact_rows.hpp"

namespace plesio::detail::cuda {

/// The tiles of each brick. Few particles get small bricks, so that more of the device has work.
int brick_tiles_for(int device, int particles);

/// Writes the tiles and their entries as far as they fit, and adds up the sizes that they need. The
/// sizes of the entries are complete only if the tiles fit. The spare tiles are empty.
void write_bricks(int device, Stream const& stream, search::CompactRows const& rows,
                  int brick_tiles);

}  // namespace plesio::detail::cuda
