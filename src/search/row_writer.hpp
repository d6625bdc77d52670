#pragma once

#include "search/search_args.hpp"

namespace plesio::detail::search {

/// Writes the `hits` of one block into row `i` from `column` on, and returns the next column. It is
/// the slow way, for a search whose masks had no memory, and gives the same rows as the fast one.
PLESIO_FUNCTION int write_hits(SearchArgs const& args, Rows const& rows, int i, int column,
                               Block const& block, Mask hits) {
  Geometry const& geometry = args.i_grid.geometries.of(i);
  bool const needs_shift = rows.shifts != nullptr || geometry.far.any;
  for (; hits != 0; hits &= hits - 1) {
    int const j = args.j_grid.indices[block.first + lowest_bit(hits)];
    Shift const shift = needs_shift ? args.pair_shift(i, j, block.image) : Shift{};
    int const entry = args.test.special_entry(geometry, i, j, shift);
    if (entry != no_neighbor) rows.store(rows.at(i, column++), entry, shift);
  }
  return column;
}

}  // namespace plesio::detail::search
