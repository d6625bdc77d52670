#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <plesio/detail/list_storage.hpp>

#include "base/arithmetic.hpp"
#include "kokkos/views.hpp"
#include "search/rows.hpp"

namespace plesio::detail {

template <class Storage>
inline constexpr bool is_column_major =
    std::is_same_v<typename Storage::TableLayout, Kokkos::LayoutLeft>;

/// Where the rows of `list` are.
template <class Storage>
Rows rows_of(Storage const& list) {
  Rows rows{};
  rows.size = list.scope.rows;
  rows.counts = list.counts.data();
  rows.column_stride = 1;
  rows.shift_entry_stride = 3;
  rows.shift_axis_stride = 1;
  if (list.options.layout == Layout::csr) {
    rows.offsets = list.offsets.data();
    rows.indices = list.indices.data();
    rows.shifts = list.options.shifts ? list.shifts.data() : nullptr;
    rows.capacity = static_cast<std::int64_t>(list.indices.extent(0));
    return rows;
  }
  rows.indices = list.table.data();
  rows.shifts = list.shift_table.data();
  rows.table_rows = static_cast<std::int64_t>(list.table.extent(0));
  rows.capacity = static_cast<std::int64_t>(list.table.extent(1));
  rows.row_stride = rows.capacity;
  if (is_column_major<Storage>) {
    rows.row_stride = 1;
    rows.column_stride = rows.table_rows;
    rows.shift_entry_stride = 1;
    rows.shift_axis_stride = rows.table_rows * rows.capacity;
  }
  return rows;
}

/// Indices and shifts may each fit, and not both.
template <class ExecutionSpace, class Storage>
void check_entries(ExecutionSpace const& exec, Storage const& list, char const* what,
                   double entries) {
  check_bytes(exec, what, entries * entry_bytes(list.options.shifts));
}

template <class ExecutionSpace, class Storage>
void make_csr_room(ExecutionSpace const& exec, Storage& list, std::int64_t pairs) {
  list.table = {};
  list.shift_table = {};
  reserve(exec, list.offsets, "plesio::offsets", list.scope.rows + 1);
  if (static_cast<std::int64_t>(list.indices.extent(0)) < pairs) {
    list.indices = {};
    list.shifts = {};
    check_entries(exec, list, "the list", static_cast<double>(with_headroom(pairs)));
  }
  reserve(exec, list.indices, "plesio::indices", pairs);
  if (!list.options.shifts) {
    list.shifts = {};
  } else if (list.shifts.extent(0) != list.indices.extent(0)) {
    reallocate(exec, list.shifts, "plesio::shifts", list.indices.extent(0));
  }
}

template <class ExecutionSpace, class Storage>
void make_table_room(ExecutionSpace const& exec, Storage& list, int max_count) {
  constexpr std::int64_t block = is_column_major<Storage> ? table_block : 1;
  std::int64_t const size = list.scope.rows;
  list.offsets = {};
  list.indices = {};
  list.shifts = {};

  auto const old_height = static_cast<std::int64_t>(list.table.extent(0));
  auto const old_width = static_cast<std::int64_t>(list.table.extent(1));
  std::int64_t height = old_height;
  std::int64_t width = old_width;
  // Every build pads the spare rows, so a table for a much larger system is not kept, and a first
  // table has none: most systems never gain a particle.
  if (height < size || height > 2 * size + block) {
    height = round_up(old_height == 0 ? size : with_headroom(size), block);
    // The width that a much smaller system needed might not even fit in memory.
    if (old_height > height || 2 * old_height < height) width = 0;
  }
  std::int64_t const spare = list.options.capacity > 0 ? 0 : max_count / 32 + 2;
  if (width < max_count) width = round_up(max_count + spare, block);
  if (height != old_height || width != old_width) {
    list.table = {};
    list.shift_table = {};
    check_entries(exec, list, "the padded table", static_cast<double>(height * width));
    reallocate(exec, list.table, "plesio::table", height, width);
  }
  if (!list.options.shifts) {
    list.shift_table = {};
  } else if (list.shift_table.extent(0) != list.table.extent(0)) {
    reallocate(exec, list.shift_table, "plesio::shift_table", height, width);
  }
}

/// Grows `list`, in the layout of its options, to hold the rows of its scope with `pairs` entries
/// in all and `max_count` in one. Counts and offsets survive if the rows are as many as before.
template <class ExecutionSpace, class Storage>
Rows make_room(ExecutionSpace const& exec, Storage& list, std::int64_t pairs, int max_count) {
  if (list.options.layout == Layout::csr) {
    make_csr_room(exec, list, pairs);
  } else {
    make_table_room(exec, list, max_count);
  }
  reserve(exec, list.counts, "plesio::counts", list.scope.rows);
  return rows_of(list);
}

}  // namespace plesio::detail
