#pragma once

// What turns filled rows into a finished list.

#include <Kokkos_Core.hpp>
#include <climits>

#include <plesio/detail/list_storage.hpp>

#include "kokkos/views.hpp"
#include "portable/seal.hpp"
#include "portable/split.hpp"
#include "search/cell_grid.hpp"

namespace plesio::detail {

struct ClearOutcome {
  Outcome* outcome;
  int* overflow;

  KOKKOS_FUNCTION void operator()(std::int64_t /*unused*/) const {
    *outcome = {outcome->totals, 0, 0, 0};
    *overflow = 0;
  }
};

/// Forgets the failures that `list` has recorded, and gives it a record if it has none.
template <class ExecutionSpace, class Storage>
void clear_outcome(ExecutionSpace const& exec, Storage& list) {
  if (list.overflow.data() == nullptr) {
    reallocate(exec, list.outcome, "plesio::outcome");
    reallocate(exec, list.overflow, "plesio::overflow");
  }
  Kokkos::parallel_for("plesio::clear_outcome", range(exec, 1),
                       ClearOutcome{list.outcome.data(), list.overflow.data()});
}

/// Gives `list` what its options and scope need besides rows, and takes away what they do not.
template <class ExecutionSpace, class Storage>
void make_side_room(ExecutionSpace const& exec, Storage& list) {
  auto const provide = [&](auto& view, char const* label, bool wanted) {
    if (!wanted) view = {};
    reserve(exec, view, label, wanted ? list.scope.rows : 0);
  };
  provide(list.inner_counts, "plesio::inner_counts", list.options.split);
  provide(list.border_rows, "plesio::border_rows", list.options.split);
  provide(list.active_rows, "plesio::active_rows", list.scope.has_active);
  bool const recorded = list.options.capacity > 0 || list.options.split || list.scope.has_active;
  // A failure stays on record only from one build of fixed capacity to the next.
  if (recorded && (list.overflow.data() == nullptr || list.options.capacity == 0)) {
    clear_outcome(exec, list);
  }
}

/// Ends a build of fixed capacity on the device, and leaves upper bounds as the host's totals.
template <class ExecutionSpace, class Storage>
void seal(ExecutionSpace const& exec, Storage& list, Job const& job, StatusUse const& use,
          Storage const* source = nullptr) {
  Rows const& rows = job.rows;
  Seal kernel{rows, job.status, use, list.outcome.data(), list.overflow.data(), nullptr, nullptr};
  if (source != nullptr && source->options.capacity > 0) {
    kernel.source_outcome = source->outcome.data();
    kernel.source_overflow = source->overflow.data();
  }
  Kokkos::parallel_for("plesio::seal",
                       range(exec, max<std::int64_t>(rows.size + 1, rows.table_rows)), kernel);
  list.totals = {rows.padded() ? rows.size * rows.capacity : rows.capacity,
                 static_cast<int>(min<std::int64_t>(rows.capacity, INT_MAX)),
                 list.scope.has_active ? rows.size : 0, list.options.split ? rows.size : 0};
  list.pending = true;
}

template <class ExecutionSpace, class Storage>
void split_list(ExecutionSpace const& exec, Storage const& list, Rows const& rows) {
  split_rows(exec, {rows, list.scope.owned, list.inner_counts.data()});
  list_rows(exec, {nullptr, rows.counts, list.inner_counts.data(), rows.size,
                   list.border_rows.data(), &list.outcome.data()->totals.border_rows});
}

template <class ExecutionSpace, class Storage>
void list_active_rows(ExecutionSpace const& exec, Storage const& list, Facts const* facts) {
  list_rows(exec, {facts, nullptr, nullptr, list.scope.rows, list.active_rows.data(),
                   &list.outcome.data()->totals.active_rows});
}

struct CopyActiveRows {
  int const* source;
  int* rows;
  Outcome const* source_outcome;
  Outcome* outcome;
  int size;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    if (n < size) rows[n] = source[n];
    if (n == size) outcome->totals.active_rows = source_outcome->totals.active_rows;
  }
};

template <class ExecutionSpace, class Storage>
void copy_active_rows(ExecutionSpace const& exec, Storage const& list, Storage const& source) {
  Kokkos::parallel_for("plesio::copy_active_rows", range(exec, list.scope.rows + 1),
                       CopyActiveRows{source.active_rows.data(), list.active_rows.data(),
                                      source.outcome.data(), list.outcome.data(), list.scope.rows});
}

/// Takes from the device's `totals` the lengths of those lists of rows that `list` has.
template <class Storage>
void note_row_lists(Storage& list, Totals const& totals) {
  list.totals.active_rows = list.scope.has_active ? totals.active_rows : 0;
  list.totals.border_rows = list.options.split ? totals.border_rows : 0;
}

}  // namespace plesio::detail
