#pragma once

#include <climits>

#include "search/search_args.hpp"
#include "search/stencil.hpp"

namespace plesio::detail::search {

/// A bit for each of a tile's `particles` that has a row. Ghosts and inactive particles have none.
PLESIO_FUNCTION Mask points_with_rows(SearchArgs const& args, int const* particles, int size) {
  Mask rows = 0;
  for (int n = 0; n < size; ++n) rows |= static_cast<Mask>(args.test.has_row(particles[n])) << n;
  return rows;
}

/// What a search works out about a tile before it looks at any candidate.
struct TileFrame {
  Geometry const* geometry;
  ErrorBound error;
  Stencil stencil;

  /// The filter measures rows and candidates from here.
  [[nodiscard]] PLESIO_FUNCTION Floats3 const& center() const { return stencil.center(); }

  /// One thread does it all. The tile has these `points` and `particles`, and some `rows`.
  PLESIO_FUNCTION static TileFrame of(SearchArgs const& args, Point const* points,
                                      int const* particles, Mask rows) {
    CellGrid const& grid = args.i_grid;
    int const any = particles[0];
    Geometry const& geometry = grid.geometries.of(any);
    TileBounds bounds{{HUGE_VALF, HUGE_VALF, HUGE_VALF}, {-HUGE_VALF, -HUGE_VALF, -HUGE_VALF}};
    int lowest_index = INT_MAX;
    for (Mask rest = rows; rest != 0; rest &= rest - 1) {
      int const p = lowest_bit(rest);
      lowest_index = min(lowest_index, particles[p]);
      for (int a = 0; a < 3; ++a) {
        float const cells = in_cells(geometry, points[p], a);
        bounds.low[a] = min(bounds.low[a], cells);
        bounds.high[a] = max(bounds.high[a], cells);
      }
    }
    Floats3 const center = bounds.center(geometry);
    float squared_radius = 0;
    for (Mask rest = rows; rest != 0; rest &= rest - 1) {
      Point const p = points[lowest_bit(rest)];
      squared_radius =
          max(squared_radius, squared_norm(p.x - center[0], p.y - center[1], p.z - center[2]));
    }
    Vector const position = grid.positions(any);
    return {&geometry,
            {geometry, squared_radius, position},
            {geometry, grid.geometries.system_of(any), geometry.locate(position).cell, bounds,
             center, lowest_index}};
  }
};

/// The squared cutoff of two kinds in the units of the filter, or -4 if they make no pair. No
/// distance that the filter trusts is more than 2 units.
PLESIO_FUNCTION float squared_kind_cutoff(rules::PairRules const& rules, Geometry const& geometry,
                                          int a, int b) {
  float const relative = rules.relative_cutoffs[a * rules.kinds + b];
  float const cutoff = relative * geometry.floats.largest_cutoff;
  return relative < 0 ? -4 : cutoff * cutoff;
}

}  // namespace plesio::detail::search
