#pragma once

// Portable kernels that lay rows out, divide them into owned and ghost neighbors, list them, and
// empty them if their build has failed.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "portable/lanes.hpp"
#include "search/sorting.hpp"
#include "search/steps.hpp"

namespace plesio::detail::portable {

/// The series that turns row lengths into offsets.
struct RowCounts {
  Rows rows;

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return rows.size; }
  [[nodiscard]] KOKKOS_FUNCTION int value(std::int64_t i) const { return rows.counts[i]; }
  KOKKOS_FUNCTION void store(std::int64_t i, std::int64_t sum) const { rows.offsets[i] = sum; }
};

/// Adds a hash of each entry, and takes off that of its mirror image.
struct SumImbalance {
  using value_type = std::uint64_t;

  Rows rows;
  bool has_active;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::uint64_t& sum) const {
    auto const hash = [](std::uint64_t a, std::uint64_t b, Shift const& shift) {
      std::uint64_t state = mixed(mixed(0, a), b);
      for (int const component : shift.values) state = mixed(state, component);
      return state;
    };
    for (int k = 0; k < rows.counts[i]; ++k) {
      int const j = index_of(rows.indices[rows.at(i, k)]);
      if (j >= rows.size || (has_active && rows.counts[j] == 0)) continue;
      Shift const shift = rows.shift(rows.at(i, k));
      sum += hash(i, j, shift) - hash(j, i, -shift);
    }
  }
};

/// Leaves a row that is already divided, such as a sorted one, as it is.
struct SplitRow : search::Splitting {
  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, int i) const {
    search::RowSegment const row(rows, i);
    auto const is_owned = [&](int k) { return index_of(rows.indices[row.at(k)]) < owned; };
    int const inner = sum_lanes<int>(team, row.count, [&](int k, int& sum) { sum += is_owned(k); });
    in_one_lane(team, [&] {
      inner_counts[i] = inner;
      for (int back = inner, front = 0; back < row.count; ++back) {
        if (!is_owned(back)) continue;
        while (is_owned(front)) ++front;
        row.swap(front, back);
      }
    });
  }
};

/// The series whose scan lists rows.
struct ChosenRows {
  search::RowListing list;

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return list.size; }

  [[nodiscard]] KOKKOS_FUNCTION int value(std::int64_t i) const {
    return static_cast<int>(list.attributes != nullptr ? list.attributes[i].key.active
                                                       : list.inner_counts[i] < list.counts[i]);
  }

  KOKKOS_FUNCTION void store(std::int64_t i, std::int64_t before) const {
    if (i == list.size) {
      *list.total = static_cast<int>(before);
    } else if (value(i) != 0) {
      list.listed[before] = static_cast<int>(i);
    } else {
      list.listed[list.size - 1 - (i - before)] = -1;
    }
  }
};

/// Marks a list as failed until `Builder::finish`. The first input error stays on record.
KOKKOS_INLINE_FUNCTION void record_failure(Outcome& outcome, int& overflow, int needed,
                                           rules::FirstError const& found) {
  overflow = 1;
  outcome.needed = max(outcome.needed, needed);
  if (outcome.error_code != 0) return;
  outcome.error_code = found.code();
  outcome.error_index = found.index;
}

/// So many threads stride through the rows, which they only touch if the build has failed.
struct RecordOutcome : search::Recording {
  int threads;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    rules::FirstError const found = report->errors.first();
    bool const failed = found.any() || !rows.holds(*totals);
    if (thread == 0) record(found, failed);
    for (auto i = thread; failed && i <= max<std::int64_t>(rows.size, rows.table_rows);
         i += threads) {
      if (!rows.padded()) rows.offsets[i] = 0;
      if (i < rows.size) rows.counts[i] = 0;
      if (i < rows.table_rows) rows.pad(i, 0);
    }
  }

  KOKKOS_FUNCTION void record(rules::FirstError const& found, bool failed) const {
    outcome->totals.pairs = failed ? 0 : totals->pairs;
    outcome->totals.max_count = failed ? 0 : totals->max_count;
    outcome->emptied = failed || (source != nullptr && source->emptied);
    if (source != nullptr && source->emptied) {
      // The source may have been finished since, which leaves it empty but clears its record.
      record_failure(*outcome, *overflow, max(source->needed, 1),
                     rules::FirstError::from_code(source->error_code, source->error_index));
    }
    if (!failed) return;
    auto const mean = divide_up<std::int64_t>(totals->pairs, max(rows.size, 1));
    record_failure(*outcome, *overflow, rows.padded() ? totals->max_count : static_cast<int>(mean),
                   found);
  }
};

}  // namespace plesio::detail::portable
