#pragma once

// What the native search knows about a tile before it looks at any candidate.

#include "search/tile_frame.hpp"

namespace plesio::detail::cuda {

struct alignas(16) TilePlan {
  static constexpr int not_stored = -1;

  search::TileFrame frame;
  int first_point;
  /// A bit for each point that has a row.
  search::Mask rows;
  /// Among the runs of its group.
  int first_run;

  [[nodiscard]] PLESIO_FUNCTION int runs() const { return rows != 0 ? frame.stencil.size() : 0; }
};

/// The plans of consecutive tiles. Most tiles have nine runs, and those at a pencil's end twice
/// that.
struct TileGroup {
  static constexpr int size = 8;
  static constexpr int most_runs = 92;

  TilePlan tiles[size];
  search::Run runs[most_runs];
};

/// The first tiles of a search. The search plans the others itself.
struct PlannedTiles {
  TileGroup* groups;
  int count;
};

}  // namespace plesio::detail::cuda
