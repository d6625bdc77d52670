#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <plesio/detail/list_storage.hpp>

#include "core/arithmetic.hpp"
#include "core/rows.hpp"
#include "driver/growth.hpp"

namespace plesio::detail {

template <class ExecutionSpace, class MemorySpace>
Rows make_csr_room(ExecutionSpace const& exec, ListStorage<MemorySpace>& list, int size,
                   std::int64_t pairs) {
  list.table = {};
  list.shift_table = {};
  Rows rows{};
  rows.offsets = reserve(exec, list.offsets, "plesio::offsets", size + 1);
  rows.indices = reserve(exec, list.indices, "plesio::indices", pairs);
  rows.capacity = static_cast<std::int64_t>(list.indices.extent(0));
  if (!list.options.shifts) {
    list.shifts = {};
  } else if (list.shifts.extent(0) != list.indices.extent(0)) {
    reallocate(exec, list.shifts, "plesio::shifts", rows.capacity);
  }
  rows.shifts = list.shifts.data();
  rows.column_stride = 1;
  rows.shift_entry_stride = 3;
  rows.shift_axis_stride = 1;
  return rows;
}

template <class ExecutionSpace, class MemorySpace>
Rows make_table_room(ExecutionSpace const& exec, ListStorage<MemorySpace>& list, int size,
                     int max_count) {
  constexpr bool column_major =
      std::is_same_v<typename ListStorage<MemorySpace>::TableLayout, Kokkos::LayoutLeft>;
  constexpr std::int64_t block = column_major ? table_block : 1;
  list.offsets = {};
  list.indices = {};
  list.shifts = {};

  auto const old_height = static_cast<std::int64_t>(list.table.extent(0));
  auto const old_width = static_cast<std::int64_t>(list.table.extent(1));
  std::int64_t height = old_height;
  std::int64_t width = old_width;
  // Every build pads the spare rows, so a table for a much larger system is not kept, and a first
  // table has none: most systems never gain a particle.
  if (height < size || height > 2 * std::int64_t{size} + block) {
    height = round_up(old_height == 0 ? size : with_headroom(size), block);
    if (old_height > height) width = 0;
  }
  if (width < max_count) width = round_up<std::int64_t>(max_count + max_count / 32 + 2, block);
  if (height != old_height || width != old_width) {
    list.shift_table = {};
    reallocate(exec, list.table, "plesio::table", height, width);
  }
  if (!list.options.shifts) {
    list.shift_table = {};
  } else if (list.shift_table.extent(0) != list.table.extent(0)) {
    reallocate(exec, list.shift_table, "plesio::shift_table", height, width);
  }

  Rows rows{};
  rows.indices = list.table.data();
  rows.shifts = list.shift_table.data();
  rows.capacity = width;
  rows.table_rows = height;
  rows.row_stride = column_major ? 1 : width;
  rows.column_stride = column_major ? height : 1;
  rows.shift_entry_stride = column_major ? 1 : 3;
  rows.shift_axis_stride = column_major ? height * width : 1;
  return rows;
}

/// Grows `list`, in the layout of its options, to hold at least `size` rows with `pairs` entries in
/// all and `max_count` in one. Counts and offsets survive if `size` is the same as before.
template <class ExecutionSpace, class MemorySpace>
Rows make_room(ExecutionSpace const& exec, ListStorage<MemorySpace>& list, int size,
               std::int64_t pairs, int max_count) {
  Rows rows = list.options.layout == Layout::csr ? make_csr_room(exec, list, size, pairs)
                                                 : make_table_room(exec, list, size, max_count);
  rows.counts = reserve(exec, list.counts, "plesio::counts", size);
  return rows;
}

}  // namespace plesio::detail
