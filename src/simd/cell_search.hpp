#pragma once

#include "search/backend.hpp"

namespace plesio::detail {

/// Searches the tiles from `first` up to `last`, with the widest vectors that this CPU has.
void search_tiles(Job const& job, Pass pass, int first, int last);

}  // namespace plesio::detail
