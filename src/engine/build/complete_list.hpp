#pragma once

// What comes before and after the entries of a list, whether a search or a selection writes those.

#include <algorithm>
#include <utility>

#include "engine/call.hpp"
#include "engine/list/list_memory.hpp"
#include "rules/cutoffs.hpp"

namespace plesio::detail::engine {

/// Whether what has looped over a list `before` may go on doing so `now`.
inline bool goes_on(ListSnapshot const& before, ListSnapshot const& now, ListRecord const& record) {
  ListRecord const& old = before.state.record();
  auto const same = [](ArrayExtent const& a, ArrayExtent const& b) { return a.data == b.data; };
  return before.has_fixed_capacity() && now.has_fixed_capacity() &&
         before.state.shape.rows == now.state.shape.rows &&
         before.state.shape.particles == now.state.shape.particles &&
         before.state.options.half == now.state.options.half &&
         std::equal(before.arrays.begin(), before.arrays.end(), now.arrays.begin(), same) &&
         old.rules && record.rules && rules::are_same(*old.rules, *record.rules) &&
         old.is_filtered == record.is_filtered && old.has_unique_images == record.has_unique_images;
}

/// Gives `list` a shape, options and a record, and room for all but entries beyond its fixed
/// capacity.
inline Rows start_list(Call const& call, ListMemory& list, ListShape const& shape,
                       Options const& options, ListRecord record) {
  ListSnapshot const before = list.snapshot();
  ListState& state = list.state();
  std::shared_ptr<ListRecord>& shared = state.shared.pointer;
  if (shared) shared->is_replaced = true;
  state.shape = shape;
  state.options = options;
  state.pending = false;
  // A failure stays on record only from one build of fixed capacity to the next.
  if (provide_side_arrays(list) || (before.has_fixed_capacity() && options.capacity == 0)) {
    ListSnapshot const now = list.snapshot();
    call.run(now.forgetting());
  }
  Rows const rows = provide_entries(
      call.allocator, list, {std::int64_t{shape.rows} * options.capacity, options.capacity});
  if (!goes_on(before, list.snapshot(), record)) shared = std::make_shared<ListRecord>();
  *shared = std::move(record);
  return rows;
}

/// Ends a list of fixed capacity on the device, whose `totals` lie there. `source` is the outcome
/// of the list that it was selected from, or null.
inline void record_outcome(Call const& call, ListMemory& list, ListTotals const* totals,
                           Outcome const* source) {
  ListSnapshot const now = list.snapshot();
  call.run(search::Recording{now.rows(), call.report, totals, now.outcome(),
                             now.ints(ListArray::overflow), source});
  list.state().totals = upper_bounds(now);
  list.state().pending = true;
}

/// Sorts the rows if they `need_sorting`, and splits them if the options say so. Unless the
/// capacity is fixed, it waits for all kernels that are `queued`, and for its own.
inline void complete_list(Call const& call, ListMemory& list, bool need_sorting, bool queued) {
  ListSnapshot const now = list.snapshot();
  ListState& state = list.state();
  Rows const rows = now.rows();
  if (need_sorting) {
    call.run(search::Sorting{rows, state.totals});
    call.clock.lap("sort");
  }
  if (state.options.split) {
    int* const inner_counts = now.ints(ListArray::inner_counts);
    call.run(search::Splitting{rows, state.shape.owned, inner_counts});
    call.run(search::RowListing{nullptr, rows.counts, inner_counts, rows.size,
                                now.ints(ListArray::border_rows),
                                &now.outcome()->totals.border_rows});
    call.clock.lap("split");
  }
  state.written_rows = now.has_fixed_capacity() ? rows.table_rows : rows.size;
  if (now.has_fixed_capacity()) return;
  if (state.options.split || state.shape.has_active) {
    Totals const listed = applicable_totals(state, call.stream.read(now.outcome()).totals);
    state.totals.active_rows = listed.active_rows;
    state.totals.border_rows = listed.border_rows;
  } else if (queued || need_sorting) {
    call.stream.wait();
  }
}

}  // namespace plesio::detail::engine
