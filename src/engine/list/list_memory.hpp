#pragma once

// A list as the engine sees it. Whoever owns the list owns its arrays too, and the engine only says
// how large they must be.

#include <array>
#include <climits>
#include <cstdint>

#include <plesio/detail/list/list_state.hpp>
#include <plesio/detail/loops/portable/row_walk.hpp>
#include <plesio/schedule.hpp>

#include "base/context.hpp"
#include "base/memory.hpp"
#include "search/steps.hpp"

namespace plesio::detail::engine {

/// The arrays of `ListStorage`.
enum class ListArray : std::uint8_t {
  counts,
  offsets,
  indices,
  shifts,
  table,
  shift_table,
  inner_counts,
  border_rows,
  active_rows,
  kth_distances,
  anchors,
  outcome,
  overflow,
};
inline constexpr std::size_t list_array_count = 13;

/// Only the two tables have `columns`. The three components of a shift count as one element.
struct ArrayExtent {
  void* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

/// A list as it is at one moment.
struct ListSnapshot {
  ListState state;
  std::array<ArrayExtent, list_array_count> arrays;
  bool is_column_major;

  [[nodiscard]] ArrayExtent const& operator[](ListArray array) const {
    return arrays.at(static_cast<std::size_t>(array));
  }
  [[nodiscard]] int* ints(ListArray array) const { return static_cast<int*>((*this)[array].data); }
  [[nodiscard]] Outcome* outcome() const {
    return static_cast<Outcome*>((*this)[ListArray::outcome].data);
  }
  [[nodiscard]] bool has_fixed_capacity() const { return state.options.capacity > 0; }

  [[nodiscard]] search::Forgetting forgetting() const {
    return {outcome(), ints(ListArray::overflow)};
  }

  [[nodiscard]] Rows rows() const;
  /// Those that a loop over a `part` of them visits.
  [[nodiscard]] RowWalk walk(Part part = Part::all) const;
  /// Its rows at these positions, without cutoffs.
  [[nodiscard]] ListedRows listed(EdgeSources const& sources) const;
};

class ListMemory : NoCopy {
 public:
  virtual ~ListMemory() = default;

  [[nodiscard]] virtual ListSnapshot snapshot() const = 0;
  /// Keeps the present arrays alive.
  [[nodiscard]] virtual Owner share() const = 0;

  [[nodiscard]] virtual ListState& state() = 0;

  /// Replaces an array by an uninitialized one, or throws `OutOfMemory`.
  virtual void allocate(ListArray array, std::int64_t rows, std::int64_t columns) = 0;
  virtual void release(ListArray array) = 0;

  /// Makes it a list that was never built.
  virtual void clear() = 0;
};

/// Gives `list` the arrays that its shape and options ask for besides the entries, and takes away
/// the others. Returns whether its `Outcome` is new, and so must be cleared.
bool provide_side_arrays(ListMemory& list);

/// Grows `list`, in the layout of its options, to hold `totals`. Counts and offsets survive if the
/// rows are as many as before.
Rows provide_entries(Allocator const& allocator, ListMemory& list, ListTotals const& totals);

// The host's totals of a list with a fixed capacity are never current for certain, because a CUDA
// graph may rebuild it behind the host's back.

/// The totals of `list` as they are now. With a fixed capacity this waits for `stream`, and throws
/// `InvalidInput` if the list's overflow flag is set, since its empty rows would pass for a result.
Totals current_totals(Stream const& stream, ListSnapshot const& list);

/// The same, but it also throws for a list that is empty after a failure that `finish` reported.
Totals totals_of_whole_list(Stream const& stream, ListSnapshot const& list);

/// `recorded` without the lengths of those lists of rows that a list in `state` does not have.
Totals applicable_totals(ListState const& state, Totals recorded);

/// What stands for the totals of a list that the host has not waited for.
Totals upper_bounds(ListSnapshot const& list);

/// The fixed capacity of a builder's lists. An overflow raises it, but only for systems like the
/// one that overflowed, and only until a build shows that much less will do.
class Capacity {
 public:
  [[nodiscard]] int for_rows(int asked, int rows) const {
    return asked > 0 && rows <= 2 * raised_rows_ ? max(asked, raised_) : asked;
  }

  void raise(int rows, int needed) {
    if (needed <= for_rows(1, rows)) return;
    raised_ = static_cast<int>(min<std::int64_t>(with_headroom(needed), INT_MAX));
    raised_rows_ = rows;
  }

  /// A build has found no row longer than `max_count`.
  void relax(int max_count) {
    if (max_count < raised_ / 4) raised_ = 2 * max_count;
  }

  void reset() { raised_ = 0; }

 private:
  int raised_ = 0;
  std::int64_t raised_rows_ = 0;
};

}  // namespace plesio::detail::engine
