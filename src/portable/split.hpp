#pragma once

// Portable kernels that divide rows into owned and ghost neighbors, and that list rows.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/row_walk.hpp>

#include "portable/rows.hpp"
#include "rules/attributes.hpp"

namespace plesio::detail {

/// Leaves a row that is already divided, such as a sorted one, as it is.
struct SplitRow {
  Rows rows;
  int owned;
  int* inner_counts;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, int i) const {
    RowSegment const row{rows, rows.at(i, 0), rows.counts[i]};
    auto const is_owned = [&](int k) { return index_of(rows.indices[row.at(k)]) < owned; };
    int inner = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, row.count), [&](int k, int& sum) { sum += is_owned(k); },
        inner);
    Kokkos::single(Kokkos::PerThread(team), [&] {
      inner_counts[i] = inner;
      for (int back = inner, front = 0; back < row.count; ++back) {
        if (!is_owned(back)) continue;
        while (is_owned(front)) ++front;
        row.swap(front, back);
      }
    });
  }
};

template <class ExecutionSpace>
void split_rows(ExecutionSpace const& exec, SplitRow const& split) {
  // A column-major table suits a thread per row.
  for_rows_in_lanes("plesio::split", exec, split.rows.size, split.rows.padded() ? 1 : 8, split);
}

/// Lists the active rows if it has `facts`, and otherwise the border rows. -1 fills the rest.
struct ListRows {
  using value_type = int;

  Facts const* facts;
  int const* counts;
  int const* inner_counts;
  int size;
  int* listed;
  int* total;

  KOKKOS_FUNCTION void operator()(std::int64_t i, int& next, bool final) const {
    if (i == size) {
      if (final) *total = next;
    } else if (facts != nullptr ? facts[i].active : inner_counts[i] < counts[i]) {
      if (final) listed[next] = static_cast<int>(i);
      ++next;
    } else if (final) {
      listed[size - 1 - (i - next)] = -1;
    }
  }
};

template <class ExecutionSpace>
void list_rows(ExecutionSpace const& exec, ListRows const& list) {
  Kokkos::parallel_scan("plesio::list_rows", range(exec, list.size + 1), list);
}

}  // namespace plesio::detail
