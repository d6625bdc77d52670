#pragma once

// Portable kernels that work on finished rows. They are functors because several files instantiate
// them: nvcc ties a lambda to one file, and the linker's mix of two copies crashes.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/kokkos_bridge.hpp>

#include "kokkos/on_device.hpp"
#include "portable/sort_segments.hpp"
#include "search/cell_grid.hpp"

namespace plesio::detail {

struct WriteOffsets {
  using value_type = std::int64_t;

  int const* counts;
  std::int64_t* offsets;
  int size;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& sum, bool final) const {
    if (final) offsets[i] = sum;
    if (i < size) sum += counts[i];
  }
};

template <class ExecutionSpace>
void write_offsets(ExecutionSpace const& exec, WriteOffsets const& arrays) {
  Kokkos::parallel_scan("plesio::offsets", range(exec, arrays.size + 1), arrays);
}

struct AddRows {
  using value_type = RowTotals;

  int const* counts;

  KOKKOS_FUNCTION static void init(RowTotals& totals) { totals = {}; }
  KOKKOS_FUNCTION static void join(PLESIO_JOINED RowTotals& totals,
                                   PLESIO_JOINED RowTotals const& more) {
    totals.pairs = totals.pairs + more.pairs;
    totals.max_count = max<int>(totals.max_count, more.max_count);
  }
  KOKKOS_FUNCTION void operator()(std::int64_t i, RowTotals& totals) const {
    totals.pairs += counts[i];
    totals.max_count = max(totals.max_count, counts[i]);
  }
};

/// Adds up the lengths of `rows` into `totals` on the device, and writes the offsets of a CSR list.
template <class ExecutionSpace>
void tally_rows(ExecutionSpace const& exec, Rows const& rows, RowTotals* totals) {
  Kokkos::parallel_reduce("plesio::tally", range(exec, rows.size), AddRows{rows.counts},
                          result_at<ExecutionSpace>(totals));
  if (!rows.padded()) write_offsets(exec, {rows.counts, rows.offsets, rows.size});
}

struct ClearCount {
  int* counts;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { counts[i] = 0; }
};

template <class ExecutionSpace>
void clear_counts(ExecutionSpace const& exec, Rows const& rows) {
  Kokkos::parallel_for("plesio::clear_counts", range(exec, rows.size), ClearCount{rows.counts});
}

struct PadRow {
  Rows rows;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    for (int k = i < rows.size ? rows.counts[i] : 0; k < rows.capacity; ++k) {
      rows.store(rows.at(i, k), no_neighbor, {});
    }
  }
};

template <class ExecutionSpace>
void pad_table(ExecutionSpace const& exec, Rows const& rows) {
  Kokkos::parallel_for("plesio::pad", range(exec, rows.table_rows), PadRow{rows});
}

/// One row where the list keeps it, with its shifts.
struct RowSegment {
  Rows const& rows;
  std::int64_t first;
  int count;

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return count; }
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t at(std::int64_t k) const {
    return first + k * rows.column_stride;
  }
  [[nodiscard]] KOKKOS_FUNCTION bool less(std::int64_t a, std::int64_t b) const {
    return entry_precedes(rows.indices[at(a)], rows.shift(at(a)), rows.indices[at(b)],
                          rows.shift(at(b)));
  }
  KOKKOS_FUNCTION void swap(std::int64_t a, std::int64_t b) const {
    int const j = rows.indices[at(a)];
    Shift const shift = rows.shift(at(a));
    rows.store(at(a), rows.indices[at(b)], rows.shift(at(b)));
    rows.store(at(b), j, shift);
  }
};

/// Sorts a row without shifts in scratch memory if it fits, and any other row in place.
template <class ExecutionSpace>
struct SortRow {
  using Scratch = Kokkos::View<int*, typename ExecutionSpace::scratch_memory_space,
                               Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  static constexpr int scratch_size = 1024;

  Rows rows;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    RowSegment const row{rows, rows.at(team.league_rank(), 0), rows.counts[team.league_rank()]};
    if (rows.shifts != nullptr || row.count > scratch_size) return team_sort(team, row);
    int* const copy = Scratch(team.team_scratch(0), row.count).data();
    auto const entries = Kokkos::TeamThreadRange(team, row.count);
    Kokkos::parallel_for(entries, [&](int k) { copy[k] = rows.indices[row.at(k)]; });
    team.team_barrier();
    team_sort(team, IntSegment<ByIndex>{copy, row.count, {}});
    Kokkos::parallel_for(entries, [&](int k) { rows.indices[row.at(k)] = copy[k]; });
  }
};

template <class ExecutionSpace>
void sort_rows(ExecutionSpace const& exec, Rows const& rows, std::int64_t pairs) {
  using Sorter = SortRow<ExecutionSpace>;
  sort_segments("plesio::sort_rows", exec, rows.size, pairs / max(rows.size, 1), Sorter{rows},
                Sorter::Scratch::shmem_size(+Sorter::scratch_size));
}

}  // namespace plesio::detail
