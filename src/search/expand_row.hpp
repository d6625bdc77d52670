#pragma once

#include <cstdint>

#include "search/search_args.hpp"

namespace plesio::detail::search {

/// A thread fills one row. All threads go through the columns together, so that their stores to a
/// column-major table are coalesced.
struct ExpandRow {
  CellGrid i_grid;
  CellGrid j_grid;
  SearchOutput output;

  PLESIO_FUNCTION void operator()(std::int64_t n) const {
    Rows const& rows = output.rows;
    if (!rows.holds(output.report->found)) return;
    auto const i = static_cast<int>(n);
    bool const has_masks = output.fills(Fill::masks);
    if (n == 0 && has_masks) output.report->fill = Fill::masks;
    int const count = has_masks && i < rows.size ? output.part.size(i) : 0;
    if (count > 0) expand(i, count);
    if (rows.padded() && output.part.is_first()) rows.pad(i, count);
  }

  PLESIO_FUNCTION void expand(int i, int count) const {
    Rows const& rows = output.rows;
    RowMasks const row = output.masks.open(output.masks.directory[i]);
    Shift const own = rows.shifts != nullptr ? i_grid.locate(i).image_flags : Shift{};
    std::int64_t place = rows.at(i, output.part.begin(i));
    int block = -1;
    Mask hits = 0;
    for (int k = 0; k < count; ++k, place += rows.column_stride) {
      while (hits == 0) hits = row.mask(++block);
      int const point = row.first(block) + lowest_bit(hits);
      hits &= hits - 1;
      if (rows.shifts == nullptr) {
        rows.indices[place] = j_grid.indices[point];
        continue;
      }
      ImageFlags const other = j_grid.image_flags[point];
      Shift shift = row.image(block);
      for (int a = 0; a < 3; ++a) shift[a] += own[a] - other.flags[a];
      rows.store(place, other.index, shift);
    }
  }
};

}  // namespace plesio::detail::search
