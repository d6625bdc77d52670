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
    bool const pads = rows.padded() && output.part.is_first();
    int const columns = pads ? static_cast<int>(rows.capacity) : count;
    if (columns == 0) return;
    rows.shifts != nullptr ? expand<true>(i, count, columns) : expand<false>(i, count, columns);
  }

  /// Gives a row's entries one after the other.
  struct Reader {
    CellGrid const& grid;
    RowMasks row;
    /// The image flags of the row's particle.
    Shift own;
    int block = -1;
    Mask hits = 0;

    int first = 0;

    PLESIO_FUNCTION int next_point() {
      while (hits == 0) {
        hits = row.mask(++block);
        first = row.first(block);
      }
      int const point = first + lowest_bit(hits);
      hits &= hits - 1;
      return point;
    }

    template <bool has_shifts>
    PLESIO_FUNCTION int next(Shift& shift) {
      int const point = next_point();
      if (!has_shifts) return grid.indices[point];
      ImageFlags const other = grid.image_flags[point];
      shift = row.image(block);
      for (int a = 0; a < 3; ++a) shift[a] += own[a] - other.flags[a];
      return other.index;
    }
  };

  /// Writes `count` entries, and padding up to so many `columns`.
  template <bool has_shifts>
  PLESIO_FUNCTION void expand(int i, int count, int columns) const {
    Rows const& rows = output.rows;
    Reader reader{j_grid, count > 0 ? output.masks.open(output.masks.directory[i]) : RowMasks{},
                  has_shifts && count > 0 ? i_grid.locate(i).image_flags : Shift{}};
    std::int64_t place = rows.at(i, output.part.begin(i));
    auto const write_singly = [&](int entries) {
      for (; entries > 0; --entries, --count, place += rows.column_stride) {
        Shift shift{};
        int const index = count > 0 ? reader.next<has_shifts>(shift) : no_neighbor;
        rows.store(place, index, shift);
      }
    };
    if (!rows.padded()) {
      write_singly(min(count, static_cast<int>(-place & (quad_size - 1))));
      for (; count >= quad_size; count -= quad_size, place += quad_size) {
        write_quad<has_shifts>(reader, place);
      }
    }
    if (!has_shifts && rows.padded()) {
      // A GPU has the lookups of a few entries in flight together.
      for (; count >= quad_size; count -= quad_size, columns -= quad_size) {
        int indices[quad_size];
        for (int& index : indices) index = reader.next_point();
        for (int& index : indices) index = j_grid.indices[index];
        for (int const index : indices) {
          rows.indices[place] = index;
          place += rows.column_stride;
        }
      }
    }
    write_singly(rows.padded() ? columns : count);
  }

  /// The stores to a CSR list are not coalesced, so they are made few and wide.
  template <bool has_shifts>
  PLESIO_FUNCTION void write_quad(Reader& reader, std::int64_t place) const {
    Quad indices{};
    Quad shifts[3]{};
    for (int n = 0; n < quad_size; ++n) {
      Shift shift{};
      indices.words[n] = reader.next<has_shifts>(shift);
      for (int a = 0; a < 3; ++a) {
        shifts[(3 * n + a) / quad_size].words[(3 * n + a) % quad_size] = shift[a];
      }
    }
    *reinterpret_cast<Quad*>(output.rows.indices + place) = indices;
    for (int n = 0; n < 3 && has_shifts; ++n) {
      reinterpret_cast<Quad*>(output.rows.shifts + 3 * place)[n] = shifts[n];
    }
  }
};

}  // namespace plesio::detail::search
