#pragma once

// Fills a list from its hit masks. On a GPU, one without shifts has kernels of its own.

#include <Kokkos_Core.hpp>
#include <climits>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>

#include "portable/row_reader.hpp"
#include "search/expand_row.hpp"
#include "search/steps.hpp"

namespace plesio::detail::portable {

/// A thread fills a row of a column-major table.
struct ExpandTable : search::Expansion {
  using Scratch = Rings;
  using Reader = RowReader<RecordedFirsts>;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    auto& rings = *spaces::take_scratch<Rings>(team);
    Rows const& rows = output.rows;
    auto const i = std::int64_t{team.league_rank()} * reading_threads + team.team_rank();
    if (!rows.holds(output.report->found) || i >= rows.table_rows) return;
    bool const has_masks = output.fills(Fill::masks);
    if (i == 0 && has_masks) output.report->fill = Fill::masks;
    int const count = has_masks && i < rows.size ? output.part.size(static_cast<int>(i)) : 0;
    search::RowMasks const row =
        count > 0 ? output.masks.open(output.masks.directory[i]) : search::RowMasks{};
    Reader reader(rings, team.team_rank(), row, 0, row.blocks);
    int* place = rows.indices + rows.at(i, count > 0 ? output.part.begin(static_cast<int>(i)) : 0);
    // The first search of a build pads the table. Later ones write only their own entries.
    int const columns = output.part.is_first() ? static_cast<int>(rows.capacity) : count;
    for (int first = 0; first < columns; first += Reader::step) {
      int entries[Reader::step];
      int const found = first < count ? reader.read(entries) : 0;
      PLESIO_UNROLL
      for (int n = 0; n < Reader::step; ++n)
        entries[n] = n < found ? args.j_grid.indices[entries[n]] : no_neighbor;
      PLESIO_UNROLL
      for (int n = 0; n < Reader::step; ++n, place += rows.column_stride) {
        if (first + n < columns) *place = entries[n];
      }
    }
  }
};

/// Each thread turns some bits of a CSR row into points. The team then looks those up and writes
/// them a row at a time, since a row's points lie close together and those of a column do not.
struct ExpandCsr : search::Expansion {
  using Reader = RowReader<RecordedFirsts>;

  static constexpr int columns = 32;
  /// A row is written in whole memory sectors, as far as it has them.
  static constexpr int sector = 8;

  /// A row has the columns from `begin` to `end`, counted from the place `start`.
  struct alignas(16) Target {
    std::int64_t start;
    int begin;
    int end;
  };

  struct Scratch {
    Rings rings;
    Target targets[reading_threads];
    /// One more keeps both rows and columns on different banks.
    int points[reading_threads][columns + 1];
  };

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    auto& scratch = *spaces::take_scratch<Scratch>(team);
    if (output.report->deferred || !output.fills(Fill::masks)) return;
    int const thread = team.team_rank();
    // The rows of a tile have their masks side by side, and share their neighbors.
    auto const point = std::int64_t{team.league_rank()} * reading_threads + thread;
    if (point == 0) output.report->fill = Fill::masks;
    int const i = point < args.i_grid.stats->points ? args.i_grid.indices[point] : INT_MAX;
    int const count = i < output.rows.size ? output.part.size(i) : 0;
    Target own{};
    search::RowMasks row{};
    if (count > 0) {
      std::int64_t const start = output.rows.offsets[i] + output.part.begin(i);
      auto const skew = static_cast<int>(start % sector);
      own = {start - skew, skew, skew + count};
      row = output.masks.open(output.masks.directory[i]);
    }
    scratch.targets[thread] = own;
    Reader reader(scratch.rings, thread, row, 0, row.blocks, own.begin);
    int longest = own.end;
    team.team_reduce(Kokkos::Max<int>(longest));
    for (int first = 0; first < longest; first += columns) {
      PLESIO_NO_UNROLL
      for (int column = 0; column < columns && first + column < own.end; column += Reader::step) {
        int points[Reader::step];
        reader.read(points);
        PLESIO_UNROLL
        for (int n = 0; n < Reader::step; ++n) scratch.points[thread][column + n] = points[n];
      }
      team.team_barrier();
      write_column(scratch, thread / columns * columns, thread % columns, first + thread % columns);
      team.team_barrier();
    }
  }

  /// Writes one `column` of as many rows, from `first_row` on. It is at `place` in scratch memory.
  KOKKOS_FUNCTION void write_column(Scratch const& scratch, int first_row, int place,
                                    int column) const {
    // The lookups that a thread has in flight.
    constexpr int depth = 8;
    PLESIO_NO_UNROLL
    for (int first = first_row; first < first_row + columns; first += depth) {
      int entries[depth];
      std::int64_t starts[depth];
      PLESIO_UNROLL
      for (int n = 0; n < depth; ++n) {
        Target const target = scratch.targets[first + n];
        int const point = scratch.points[first + n][place];
        bool const exists = column >= target.begin && column < target.end;
        entries[n] = exists ? args.j_grid.indices[point] : no_neighbor;
        starts[n] = exists ? target.start : -1;
      }
      PLESIO_UNROLL
      for (int n = 0; n < depth; ++n) {
        if (starts[n] >= 0) output.rows.indices[starts[n] + column] = entries[n];
      }
    }
  }
};

/// Launches a `kernel` that has a thread for each of so many `rows`, and a type `Scratch`.
template <class ExecutionSpace, class Kernel>
void read_rows(char const* label, ExecutionSpace const& exec, std::int64_t rows,
               Kernel const& kernel) {
  Kokkos::TeamPolicy<ExecutionSpace> const policy(
      exec, static_cast<int>(divide_up<std::int64_t>(rows, reading_threads)), reading_threads);
  spaces::for_teams(label, spaces::with_scratch<typename Kernel::Scratch>(policy), kernel);
}

template <class ExecutionSpace>
void expand(ExecutionSpace const& exec, search::Expansion const& step) {
  Rows const& rows = step.output.rows;
  if constexpr (!runs_on_host<ExecutionSpace>) {
    if (rows.shifts == nullptr && !step.output.masks.has_images) {
      return rows.padded()
                 ? read_rows("plesio::expand_table", exec, rows.table_rows, ExpandTable{step})
                 : read_rows("plesio::expand_csr", exec, step.args.i_grid.positions.size,
                             ExpandCsr{step});
    }
  }
  spaces::for_each("plesio::expand", exec, max<std::int64_t>(rows.size, rows.table_rows),
                   search::ExpandRow{step.args.i_grid, step.args.j_grid, step.output});
}

}  // namespace plesio::detail::portable
