#include "engine/build/complete_list.hpp"

#include "engine/list/totals.hpp"

namespace plesio::detail::engine {

search::Rows start_list(Call const& call, ListMemory& list, ListShape const& shape,
                        Options const& options) {
  ListState& state = list.state();
  bool const was_fixed = state.options.capacity > 0;
  state.shape = shape;
  state.options = options;
  state.pending = false;
  // A failure stays on record only from one build of fixed capacity to the next.
  if (provide_side_arrays(list) || (was_fixed && options.capacity == 0)) {
    ListSnapshot const now = list.snapshot();
    call.common.clear_outcome(call.queue, now.outcome(), now.ints(ListArray::overflow));
  }
  return provide_entries(call.allocator, list,
                         {std::int64_t{shape.rows} * options.capacity, options.capacity});
}

void record_outcome(Call const& call, ListMemory& list, search::ListTotals const* totals,
                    Outcome const* source) {
  ListSnapshot const now = list.snapshot();
  call.common.record_outcome(call.queue, {now.rows(), call.report, totals, now.outcome(),
                                          now.ints(ListArray::overflow), source});
  list.state().totals = upper_bounds(now);
  list.state().pending = true;
}

void complete_list(Call const& call, ListMemory& list, bool need_sorting, bool queued) {
  ListSnapshot const now = list.snapshot();
  ListState& state = list.state();
  search::Rows const rows = now.rows();
  if (need_sorting) {
    call.backend.sort_rows(call.queue, rows, state.totals);
    call.clock.lap("sort");
  }
  if (state.options.split) {
    int* const inner_counts = now.ints(ListArray::inner_counts);
    call.common.split_rows(call.queue, rows, state.shape.owned, inner_counts);
    call.common.list_rows(call.queue,
                          {nullptr, rows.counts, inner_counts, rows.size,
                           now.ints(ListArray::border_rows), &now.outcome()->totals.border_rows});
    call.clock.lap("split");
  }
  state.written_rows = now.has_fixed_capacity() ? rows.table_rows : rows.size;
  if (now.has_fixed_capacity()) return;
  if (state.options.split || state.shape.has_active) {
    Totals const listed = applicable_totals(state, call.stream().read(now.outcome()).totals);
    state.totals.active_rows = listed.active_rows;
    state.totals.border_rows = listed.border_rows;
  } else if (queued || need_sorting) {
    call.stream().wait();
  }
}

}  // namespace plesio::detail::engine
