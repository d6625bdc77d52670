#pragma once

#include "search/cell_grid.hpp"

namespace plesio::detail::cuda {

/// Few points are cut into smaller tiles, so that more of the device has work.
__device__ inline int tile_size_for(int points) {
  constexpr int wanted_tiles = 512;
  int size = search::tile_size;
  while (size > 1 && points < size * wanted_tiles) size /= 2;
  return size;
}

}  // namespace plesio::detail::cuda
