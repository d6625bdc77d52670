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
void scan_counts(search::Queue const& queue, Rows const& rows, ListTotals* totals) {
  using Series = RowCounts<ExecutionSpace>;
  Series const series{decltype(Series::counts)(rows.counts, rows.size),
                      decltype(Series::offsets)(rows.offsets, rows.padded() ? 0 : rows.size + 1)};
  Scan<ExecutionSpace, Series> const scan(queue, rows.size, series);
  rows.padded() ? scan.add_up("plesio::add_counts", queue, totals)
                : scan.run("plesio::scan_counts", queue, totals);
}

struct PadRow {
  Rows rows;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    rows.pad(i, i < rows.size ? rows.counts[i] : 0);
  }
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
