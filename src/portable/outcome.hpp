#pragma once

// The end of a build that the host does not wait for.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "search/common_kernels.hpp"

namespace plesio::detail::portable {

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

struct ClearOutcome {
  Outcome* outcome;
  int* overflow;

  KOKKOS_FUNCTION void operator()(std::int64_t /*unused*/) const {
    outcome->needed = outcome->error_code = outcome->error_index = 0;
    *overflow = 0;
  }
};

}  // namespace plesio::detail::portable
