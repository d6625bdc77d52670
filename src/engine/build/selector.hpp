#pragma once

#include <functional>

#include "engine/build/complete_list.hpp"
#include "engine/build/pipeline.hpp"
#include "engine/list/list_memory.hpp"

namespace plesio::detail::engine {

/// Keeps some of one list's entries in another. It owns a bit for each entry, and 8 bytes an entry
/// for the nearest.
class Selector {
 public:
  /// Room for the marks of `source`, whose sums go to `counts`.
  KeepMask marks(Call const& call, Rows const& source, int* counts) {
    constexpr std::int64_t word_size = KeepMask::word_size;
    std::int64_t const words = source.padded() ? source.size * divide_up(source.capacity, word_size)
                                               : source.size + source.capacity / word_size;
    return {marks_.reserve<std::uint32_t>(call.allocator, words), counts, source.offsets,
            source.size};
  }

  /// Completes `choice` with its memory, and marks the nearest entries.
  void mark_nearest(Call const& call, search::NearestChoice choice, int* counts) {
    Rows const& source = choice.listed.rows;
    choice.squared_distances = squared_distances_.reserve<double>(call.allocator, source.capacity);
    choice.kept = marks(call, source, counts);
    call.run(choice);
  }

  /// Copies the marked entries of `source` into `list`, which has their counts. `read` waits for
  /// the report, and is not called if the capacity is fixed.
  void copy_marked(Call const& call, ListSnapshot const& source, ListMemory& list,
                   std::function<search::Report()> const& read) {
    ListSnapshot const now = list.snapshot();
    Rows rows = now.rows();
    ListTotals* const totals = &call.report->selected;
    call.run(search::Scanning{rows, totals});
    if (!now.has_fixed_capacity()) {
      ListTotals const selected = read().selected;
      list.state().totals = {selected.pairs, selected.max_count, 0, 0};
      rows = provide_entries(call.allocator, list, selected);
    }
    call.run(search::Copying{source.rows(), marks(call, source.rows(), rows.counts), rows, totals});
    if (now.has_fixed_capacity()) {
      record_outcome(call, list, totals, source.has_fixed_capacity() ? source.outcome() : nullptr);
    }
    if (!now.state.shape.has_active) return;
    call.run(search::IntCopy{source.ints(ListArray::active_rows), now.ints(ListArray::active_rows),
                             rows.size});
    call.run(search::IntCopy{&source.outcome()->totals.active_rows,
                             &now.outcome()->totals.active_rows, 1});
  }

 private:
  Buffer marks_{"plesio::marks"};
  Buffer squared_distances_{"plesio::squared_distances"};
};

}  // namespace plesio::detail::engine
