#pragma once

// Portable kernels that lay rows out.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "portable/scan.hpp"
#include "search/rows.hpp"

namespace plesio::detail::portable {

/// The series that turns row lengths into offsets.
template <class ExecutionSpace>
struct RowCounts {
  spaces::Unmanaged<ExecutionSpace, int const*> counts;
  spaces::Unmanaged<ExecutionSpace, std::int64_t*> offsets;

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return counts.extent_int(0); }
  [[nodiscard]] KOKKOS_FUNCTION int value(std::int64_t i) const { return counts(i); }
  KOKKOS_FUNCTION void store(std::int64_t i, std::int64_t sum) const { offsets(i) = sum; }
};

/// See `Backend::scan_counts`. `totals` may be null.
template <class ExecutionSpace>
void scan_counts(search::Queue const& queue, search::Rows const& rows, search::ListTotals* totals) {
  using Series = RowCounts<ExecutionSpace>;
  Series const series{decltype(Series::counts)(rows.counts, rows.size),
                      decltype(Series::offsets)(rows.offsets, rows.padded() ? 0 : rows.size + 1)};
  Scan<ExecutionSpace, Series> const scan(queue, rows.size, series);
  rows.padded() ? scan.add_up("plesio::add_counts", queue, totals)
                : scan.run("plesio::scan_counts", queue, totals);
}

struct PadRow {
  search::Rows rows;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    rows.pad(i, i < rows.size ? rows.counts[i] : 0);
  }
};

struct CopyLesser {
  int const* first;
  int const* second;
  int* target;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const { target[n] = min(first[n], second[n]); }
};

struct CopyInt {
  int const* source;
  int* target;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    target[n] = source != nullptr ? source[n] : 0;
  }
};

}  // namespace plesio::detail::portable
