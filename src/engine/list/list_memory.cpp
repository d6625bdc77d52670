#include "engine/list/list_memory.hpp"

#include <climits>

#include <plesio/error.hpp>

#include "base/memory.hpp"
#include "geometry/lattice.hpp"

namespace plesio::detail::engine {
namespace {

using search::table_block;

void reserve(ListMemory& list, ListArray array, std::int64_t size) {
  if (list.snapshot()[array].rows < size) list.allocate(array, with_headroom(size), 0);
}

/// Indices and shifts may each fit, and not both.
void check_entries(Allocator const& allocator, ListMemory& list, char const* what, double entries) {
  check_bytes(allocator, what, entries * search::entry_bytes(list.state().options.shifts));
}

/// Makes `shifts` as large as `entries`, if the list has shifts.
void match_shifts(ListMemory& list, ListArray shifts, ListArray entries) {
  ArrayExtent const wanted = list.snapshot()[entries];
  if (!list.state().options.shifts) {
    list.release(shifts);
  } else if (list.snapshot()[shifts].rows != wanted.rows) {
    list.allocate(shifts, wanted.rows, wanted.columns);
  }
}

void provide_csr(Allocator const& allocator, ListMemory& list, std::int64_t pairs) {
  list.release(ListArray::table);
  list.release(ListArray::shift_table);
  reserve(list, ListArray::offsets, list.state().shape.rows + 1);
  if (list.snapshot()[ListArray::indices].rows < pairs) {
    list.release(ListArray::indices);
    list.release(ListArray::shifts);
    check_entries(allocator, list, "the list", static_cast<double>(with_headroom(pairs)));
    reserve(list, ListArray::indices, pairs);
  }
  match_shifts(list, ListArray::shifts, ListArray::indices);
}

double area(ArrayExtent const& table) {
  return static_cast<double>(table.rows) * static_cast<double>(table.columns);
}

/// The table that takes the place of one that is too small.
ArrayExtent larger_table(ListSnapshot const& list, int max_count) {
  ArrayExtent const& old = list[ListArray::table];
  std::int64_t const size = list.state.shape.rows;
  // A first table has no spare rows, since most systems never gain a particle.
  std::int64_t const height = old.rows == 0 || old.rows >= size ? size : with_headroom(size);
  std::int64_t const width = max_count + (list.has_fixed_capacity() ? 0 : max_count / 32 + 2);
  ArrayExtent needed{nullptr, height, max_count > 0 ? width : 0};
  if (list.is_column_major) {
    needed.rows = round_up<std::int64_t>(needed.rows, table_block);
    needed.columns = round_up<std::int64_t>(needed.columns, table_block);
  }
  // One table for the old system and the new one spares allocations, unless they differ so much
  // that it would be mostly padding.
  ArrayExtent const both{nullptr, max(old.rows, needed.rows),
                         old.columns >= max_count ? old.columns : needed.columns};
  bool const is_unknown = max_count == 0 && both.rows > 2 * old.rows;
  return is_unknown || (max_count > 0 && area(both) > 2 * (area(old) + area(needed))) ? needed
                                                                                      : both;
}

void provide_table(Allocator const& allocator, ListMemory& list, int max_count) {
  list.release(ListArray::offsets);
  list.release(ListArray::indices);
  list.release(ListArray::shifts);
  ListSnapshot const old = list.snapshot();
  if (old[ListArray::table].rows < old.state.shape.rows ||
      old[ListArray::table].columns < max_count) {
    ArrayExtent const table = larger_table(old, max_count);
    list.release(ListArray::table);
    list.release(ListArray::shift_table);
    check_entries(allocator, list, "the padded table", area(table));
    list.allocate(ListArray::table, table.rows, table.columns);
  }
  match_shifts(list, ListArray::shift_table, ListArray::table);
}

}  // namespace

Rows ListSnapshot::rows() const {
  Rows rows{};
  rows.size = state.shape.rows;
  rows.counts = ints(ListArray::counts);
  rows.column_stride = 1;
  rows.shift_entry_stride = 3;
  rows.shift_axis_stride = 1;
  if (state.options.layout == Layout::csr) {
    rows.offsets = static_cast<std::int64_t*>((*this)[ListArray::offsets].data);
    rows.indices = ints(ListArray::indices);
    rows.shifts = state.options.shifts ? ints(ListArray::shifts) : nullptr;
    rows.capacity = (*this)[ListArray::indices].rows;
    return rows;
  }
  ArrayExtent const& table = (*this)[ListArray::table];
  rows.indices = ints(ListArray::table);
  rows.shifts = ints(ListArray::shift_table);
  // A graph may have written any row since the host last looked.
  std::int64_t const written = has_fixed_capacity() ? table.rows : state.written_rows;
  rows.table_rows =
      min(table.rows, round_up<std::int64_t>(max<std::int64_t>(rows.size, written), table_block));
  rows.capacity = table.columns;
  rows.row_stride = table.columns;
  if (is_column_major) {
    rows.row_stride = 1;
    rows.column_stride = table.rows;
    rows.shift_entry_stride = 1;
    rows.shift_axis_stride = table.rows * table.columns;
  }
  return rows;
}

RowWalk ListSnapshot::walk(Part part) const {
  int const* const inner_counts = ints(ListArray::inner_counts);
  RowWalk walk{rows(),
               state.shape.rows,
               nullptr,
               part == Part::border ? inner_counts : nullptr,
               part == Part::inner ? inner_counts : ints(ListArray::counts),
               {}};
  if (part != Part::border && !state.shape.has_active) return walk;
  walk.chosen = ints(part == Part::border ? ListArray::border_rows : ListArray::active_rows);
  // A graph may rebuild a list of fixed capacity without the host's knowing.
  if (has_fixed_capacity()) return walk;
  walk.count = part == Part::border ? state.totals.border_rows : state.totals.active_rows;
  return walk;
}

ListedRows ListSnapshot::listed(EdgeSources const& sources) const {
  ListedRows listed{rows(),
                    {sources.of_rows(), sources.particles},
                    ImageFinder(sources.box),
                    sources.systems,
                    {},
                    state.options.shifts && !state.record().has_unique_images,
                    state.record().largest_cutoff,
                    {},
                    nullptr};
  double const period = geometry::shortest_period(geometry::reduced_lattice(sources.box));
  listed.box.unique_below = 0.2499 * period * period;
  if (!state.shape.has_anchors) return listed;
  Vector* const all = static_cast<Vector*>((*this)[ListArray::anchors].data) + 1;
  listed.anchors = {{state.shape.has_queries ? all + state.shape.particles : all, all},
                    ints(ListArray::anchors)};
  return listed;
}

bool provide_side_arrays(ListMemory& list) {
  ListState const& state = list.state();
  auto const provide = [&](ListArray array, bool wanted) {
    wanted ? reserve(list, array, state.shape.rows) : list.release(array);
  };
  provide(ListArray::counts, true);
  provide(ListArray::inner_counts, state.options.split);
  provide(ListArray::border_rows, state.options.split);
  provide(ListArray::active_rows, state.shape.has_active);
  provide(ListArray::kth_distances, state.shape.lacks_cutoff);
  // The first holds `Anchors::any_far`.
  int const queries = state.shape.has_queries ? state.shape.rows : 0;
  state.shape.has_anchors ? reserve(list, ListArray::anchors, 1 + state.shape.particles + queries)
                          : list.release(ListArray::anchors);
  bool const records = state.options.capacity > 0 || state.options.split || state.shape.has_active;
  if (!records || list.snapshot()[ListArray::overflow].data != nullptr) return false;
  list.allocate(ListArray::outcome, 1, 0);
  list.allocate(ListArray::overflow, 1, 0);
  return true;
}

Rows provide_entries(Allocator const& allocator, ListMemory& list, ListTotals const& totals) {
  if (list.state().options.layout == Layout::csr) {
    provide_csr(allocator, list, totals.pairs);
  } else {
    provide_table(allocator, list, totals.max_count);
  }
  return list.snapshot().rows();
}

namespace {

Totals read_totals(Stream const& stream, ListSnapshot const& list, bool may_be_emptied) {
  if (!list.has_fixed_capacity()) return list.state.totals;
  Outcome const outcome = stream.read(list.outcome());
  bool const is_reported = outcome.needed == 0 && outcome.error_code == 0;
  if (outcome.emptied && !(may_be_emptied && is_reported)) {
    throw InvalidInput(
        "the list is empty because its last build overflowed or met a bad value: call "
        "Builder::finish, and build again");
  }
  return applicable_totals(list.state, outcome.totals);
}

}  // namespace

Totals current_totals(Stream const& stream, ListSnapshot const& list) {
  return read_totals(stream, list, true);
}

Totals totals_of_whole_list(Stream const& stream, ListSnapshot const& list) {
  return read_totals(stream, list, false);
}

Totals applicable_totals(ListState const& state, Totals recorded) {
  if (!state.shape.has_active) recorded.active_rows = 0;
  if (!state.options.split) recorded.border_rows = 0;
  return recorded;
}

Totals upper_bounds(ListSnapshot const& list) {
  Rows const rows = list.rows();
  return applicable_totals(list.state, {rows.padded() ? rows.size * rows.capacity : rows.capacity,
                                        static_cast<int>(min<std::int64_t>(rows.capacity, INT_MAX)),
                                        rows.size, rows.size});
}

}  // namespace plesio::detail::engine
