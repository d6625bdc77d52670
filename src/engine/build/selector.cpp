#include "engine/build/selector.hpp"

#include "engine/build/complete_list.hpp"

namespace plesio::detail::engine {

KeepMask Selector::marks(Call const& call, Rows const& source, int* counts) {
  constexpr std::int64_t word_size = KeepMask::word_size;
  std::int64_t const words = source.padded() ? source.size * divide_up(source.capacity, word_size)
                                             : source.size + source.capacity / word_size;
  return {marks_.reserve<std::uint32_t>(call.allocator, words), counts, source.offsets,
          source.size};
}

void Selector::mark_nearest(Call const& call, search::NearestChoice choice, int* counts) {
  Rows const& source = choice.listed.rows;
  choice.squared_distances = squared_distances_.reserve<double>(call.allocator, source.capacity);
  choice.kept = marks(call, source, counts);
  call.common.mark_nearest(call.queue, choice);
}

void Selector::copy_marked(Call const& call, ListSnapshot const& source, ListMemory& list,
                           std::function<search::Report()> const& read) {
  ListSnapshot const now = list.snapshot();
  Rows rows = now.rows();
  ListTotals* const totals = &call.report->selected;
  call.backend.scan_counts(call.queue, rows, totals);
  if (!now.has_fixed_capacity()) {
    ListTotals const selected = read().selected;
    list.state().totals = {selected.pairs, selected.max_count, 0, 0};
    rows = provide_entries(call.allocator, list, selected);
  }
  call.common.copy_marked(call.queue,
                          {source.rows(), marks(call, source.rows(), rows.counts), rows, totals});
  if (now.has_fixed_capacity()) {
    record_outcome(call, list, totals, source.has_fixed_capacity() ? source.outcome() : nullptr);
  }
  if (!now.state.shape.has_active) return;
  call.common.copy_ints(call.queue, source.ints(ListArray::active_rows),
                        now.ints(ListArray::active_rows), rows.size);
  call.common.copy_ints(call.queue, &source.outcome()->totals.active_rows,
                        &now.outcome()->totals.active_rows, 1);
}

}  // namespace plesio::detail::engine
