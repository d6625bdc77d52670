#include "c/contents.hpp"

#include <cmath>

namespace plesio::detail::c {

plesio_contents contents_of(engine::ListSnapshot const& list) {
  using engine::ListArray;
  ListShape const& shape = list.state.shape;
  Totals const& totals = list.state.totals;
  Options const& options = list.state.options;
  auto const array = [&](bool exists, ListArray which, std::int64_t length,
                         int type = PLESIO_INT32) {
    return exists ? plesio_array{list[which].data, type, length, 1, 1, 1} : plesio_array{};
  };
  Rows const rows = list.rows();
  plesio_contents contents{};
  contents.rows = shape.rows;
  contents.pairs = totals.pairs;
  contents.max_count = totals.max_count;
  contents.counts = array(true, ListArray::counts, shape.rows);
  contents.offsets =
      array(rows.offsets != nullptr, ListArray::offsets, shape.rows + 1, PLESIO_INT64);
  contents.indices = array(true, ListArray::indices, totals.pairs);
  std::int64_t places = totals.pairs;
  if (options.layout == Layout::padded) {
    contents.indices = {rows.indices,  PLESIO_INT32,    shape.rows,
                        rows.capacity, rows.row_stride, rows.column_stride};
    places = list[ListArray::table].rows * list[ListArray::table].columns;
  }
  if (options.shifts) {
    contents.shifts = {rows.shifts,           PLESIO_INT32, places, 3, rows.shift_entry_stride,
                       rows.shift_axis_stride};
  }
  contents.inner_counts = array(options.split, ListArray::inner_counts, shape.rows);
  contents.active_rows = array(shape.has_active, ListArray::active_rows, totals.active_rows);
  contents.border_rows = array(options.split, ListArray::border_rows, totals.border_rows);
  contents.kth_distances =
      array(shape.lacks_cutoff, ListArray::kth_distances, shape.rows, PLESIO_FLOAT64);
  contents.overflow = array(list.has_fixed_capacity(), ListArray::overflow, 1);
  return contents;
}

}  // namespace plesio::detail::c
