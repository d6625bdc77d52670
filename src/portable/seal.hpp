#pragma once

// The end of a build that the host does not wait for.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/list_storage.hpp>

#include "search/report.hpp"
#include "search/rows.hpp"

namespace plesio::detail {

/// Records the build's outcome with the list, and empties every row if it has failed.
struct Seal {
  Rows rows;
  Status const* status;
  StatusUse use;
  Outcome* outcome;
  int* overflow;
  /// The same two of the list that this one was selected from, or null.
  Outcome const* source_outcome;
  int const* source_overflow;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    RowTotals const totals = status->totals;
    Finding const finding = use.find_fault(*status);
    bool const failed = finding.fault >= 0 || !rows.holds(totals.pairs, totals.max_count);
    if (i == 0) record(totals, finding, failed);
    if (!failed) return;
    if (!rows.padded() && i <= rows.size) rows.offsets[i] = 0;
    if (i < rows.size) rows.counts[i] = 0;
    for (int k = 0; i < rows.table_rows && k < rows.capacity; ++k) {
      rows.store(rows.at(i, k), no_neighbor, {});
    }
  }

  KOKKOS_FUNCTION void record(RowTotals const& totals, Finding const& finding, bool failed) const {
    outcome->totals.pairs = failed ? 0 : totals.pairs;
    outcome->totals.max_count = failed ? 0 : totals.max_count;
    if (source_overflow != nullptr && *source_overflow != 0) {
      fail(source_outcome->needed, {source_outcome->fault - 1, source_outcome->offender});
    }
    if (!failed) return;
    auto const mean = divide_up<std::int64_t>(totals.pairs, max(rows.size, 1));
    fail(rows.padded() ? totals.max_count : static_cast<int>(mean), finding);
  }

  KOKKOS_FUNCTION void fail(int needed, Finding const& finding) const {
    *overflow = 1;
    outcome->needed = max(outcome->needed, needed);
    if (outcome->fault != 0) return;
    outcome->fault = finding.fault + 1;
    outcome->offender = finding.offender;
  }
};

}  // namespace plesio::detail
