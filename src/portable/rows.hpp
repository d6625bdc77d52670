#pragma once

// Portable kernels that work on finished rows.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/kokkos_bridge.hpp>

#include "core/job.hpp"
#include "portable/sort_segments.hpp"

namespace plesio::detail {

template <class ExecutionSpace>
std::int64_t write_offsets(ExecutionSpace const& exec, int const* counts, std::int64_t* offsets,
                           int size) {
  std::int64_t total = 0;
  Kokkos::parallel_scan(
      "plesio::offsets", range(exec, size + 1),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & sum, bool final) {
        if (final) offsets[i] = sum;
        if (i < size) sum += counts[i];
      },
      total);
  return total;
}

struct RowTotals {
  using value_type = Status;

  int const* counts;

  KOKKOS_FUNCTION static void init(Status& totals) { totals = {}; }
  KOKKOS_FUNCTION static void join(PLESIO_JOINED Status& totals, PLESIO_JOINED Status const& more) {
    totals.pairs = totals.pairs + more.pairs;
    totals.max_count = greater<int>(totals.max_count, more.max_count);
  }
  KOKKOS_FUNCTION void operator()(std::int64_t i, Status& totals) const {
    totals.pairs += counts[i];
    totals.max_count = greater(totals.max_count, counts[i]);
  }
};

template <class ExecutionSpace>
void pad_table(ExecutionSpace const& exec, Rows const& rows, int size) {
  Kokkos::parallel_for(
      "plesio::pad", range(exec, rows.table_rows), KOKKOS_LAMBDA(std::int64_t i) {
        for (int k = i < size ? rows.counts[i] : 0; k < rows.capacity; ++k) {
          rows.store(rows.at(i, k), no_neighbor, {});
        }
      });
}

struct RowSegments {
  struct Segment {
    Rows rows;
    std::int64_t first;
    int count;

    [[nodiscard]] KOKKOS_FUNCTION int size() const { return count; }
    [[nodiscard]] KOKKOS_FUNCTION bool less(int a, int b) const {
      return entry_precedes(rows.indices[at(a)], rows.shift(at(a)), rows.indices[at(b)],
                            rows.shift(at(b)));
    }
    KOKKOS_FUNCTION void swap(int a, int b) const {
      int const j = rows.indices[at(a)];
      Shift const shift = rows.shift(at(a));
      rows.store(at(a), rows.indices[at(b)], rows.shift(at(b)));
      rows.store(at(b), j, shift);
    }
    [[nodiscard]] KOKKOS_FUNCTION std::int64_t at(int k) const {
      return first + k * rows.column_stride;
    }
  };

  Rows rows;

  KOKKOS_FUNCTION Segment operator[](int i) const { return {rows, rows.at(i, 0), rows.counts[i]}; }
};

}  // namespace plesio::detail
