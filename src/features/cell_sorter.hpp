#pragma once

// Sorts particles into the cells of a `CellList`, with the binning of a build.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <plesio/cell_list.hpp>

#include "engine/build/pipeline.hpp"
#include "engine/build/workspace.hpp"
#include "portable/scan.hpp"
#include "portable/sort.hpp"
#include "spaces/views.hpp"

namespace plesio::detail::features {

/// The series whose scan lists the occupied bins, and notes the cell of each.
struct OccupiedBins {
  search::CellGrid grid;
  int bins;
  int* listed;
  search::Cell* cells;
  int* total;

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return bins; }
  [[nodiscard]] KOKKOS_FUNCTION int value(std::int64_t bin) const {
    return static_cast<int>(grid.starts[bin] < grid.starts[bin + 1]);
  }
  KOKKOS_FUNCTION void store(std::int64_t bin, std::int64_t before) const {
    if (bin == bins) {
      *total = static_cast<int>(before);
    } else if (value(bin) != 0) {
      listed[before] = static_cast<int>(bin);
      cells[bin] = grid.locate(grid.indices[grid.starts[bin]]).cell;
    }
  }
};

/// Orders bins by their cells' coordinates.
struct ByCell {
  search::Cell const* cells;

  KOKKOS_FUNCTION bool operator()(int a, int b) const { return cell_precedes(cells[a], cells[b]); }
};

/// The series whose scan lays the listed bins out as the cells of a list.
struct CellSizes {
  OccupiedBins occupied;
  int count;
  int* offsets;
  search::Cell* coordinates;
  /// Per bin: how far its particles move.
  int* moves;

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return count; }
  [[nodiscard]] KOKKOS_FUNCTION int value(std::int64_t cell) const {
    int const* const start = occupied.grid.starts + occupied.listed[cell];
    return start[1] - start[0];
  }
  KOKKOS_FUNCTION void store(std::int64_t cell, std::int64_t before) const {
    offsets[cell] = static_cast<int>(before);
    if (cell == count) return;
    int const bin = occupied.listed[cell];
    coordinates[cell] = occupied.cells[bin];
    moves[bin] = offsets[cell] - occupied.grid.starts[bin];
  }
};

struct MoveMember {
  int const* indices;
  int const* bins;
  int const* moves;
  int* permutation;

  KOKKOS_FUNCTION void operator()(std::int64_t point) const {
    permutation[point + moves[bins[indices[point]]]] = indices[point];
  }
};

template <class ExecutionSpace>
class CellSorter {
  using MemorySpace = typename ExecutionSpace::memory_space;

 public:
  CellSorter(ExecutionSpace const& exec, Kernels kernels)
      : exec_(exec),
        context_(spaces::context_of(exec)),
        backend_(search::make_backend(*context_.stream, kernels)) {}

  /// Sorts the particles into bins, and writes them to `indices` bin after bin. Waits. Returns
  /// whether the bins are in the order of their cells. With `moves_origin`, the grid follows a
  /// system that is far from zero, as that of a search does.
  bool sort(Positions const& positions, geometry::Grid const& grid, int* indices,
            bool moves_origin = false) {
    search::Preparation preparation{};
    preparation.geometry.grid = grid;
    if (moves_origin) preparation.origin_samples = positions;
    preparation.geometry.usable = true;
    divisions_ = grid.divisions;
    size_ = positions.size;
    if (size_ == 0) return true;

    search::BinLimits const limits{size_, true, false};
    preparation.range = engine::known_range(grid, limits);
    // Beyond this, sorting each bin is less work than ranking each of its particles.
    double const work_limit = 1e8 + 256.0 * size_;
    args_ = memory_.reserve_arrays(*context_.allocator, [&](ArrayLayout& layout) {
      result_ = layout.take<Result>(1);
      scratch_ = layout.take<search::KernelScratch>(1);
      preparation.geometries = layout.take<geometry::Geometry>(1);
      return engine::lay_out_grid(layout,
                                  {nullptr, 0, 0, search::Cutoffs::same, false, limits,
                                   !preparation.range.empty(), search::Depth::order, work_limit},
                                  engine::lay_out_scratch(layout, size_, search::Depth::order));
    });
    args_.grid.positions = positions;
    args_.grid.geometries = {preparation.geometries, nullptr};
    if (indices != nullptr) args_.grid.indices = indices;
    preparation.report = args_.report = &result_->report;
    args_.grid.stats = &result_->stats;
    preparation.clear_for(args_);
    backend_->run(queue(), search::BinStep{args_, preparation});
    return read_result(grid);
  }

  /// Of the last sort, if it had a particle. Waits.
  [[nodiscard]] geometry::Geometry read_geometry() const {
    return context_.stream->read(args_.grid.geometries.all);
  }

  /// The cells of the last sort. Waits.
  [[nodiscard]] CellStorage<MemorySpace> cells() const {
    Buffer memory("plesio::occupied_bins");
    int* moves = nullptr;
    int const bins = size_ > 0 ? table_.bins : 0;
    auto const occupied = memory.reserve_arrays(*context_.allocator, [&](ArrayLayout& layout) {
      moves = layout.take<int>(bins);
      return OccupiedBins{args_.grid.read_only(), bins, layout.take<int>(bins),
                          layout.take<search::Cell>(bins), layout.take<int>(1)};
    });
    int const count = size_ > 0 ? list_occupied(occupied) : 0;
    CellStorage<MemorySpace> cells;
    cells.divisions = divisions_;
    spaces::reallocate(exec_, cells.offsets, "plesio::cell_offsets", count + 1);
    spaces::reallocate(exec_, cells.coordinates, "plesio::cell_coordinates", count);
    spaces::reallocate(exec_, cells.permutation, "plesio::permutation", size_);
    if (size_ == 0) {
      search::run(queue(), search::IntCopy{nullptr, cells.offsets.data(), 1});
    } else {
      scan("plesio::cell_list::offsets",
           CellSizes{occupied, count, cells.offsets.data(), cells.coordinates.data(), moves});
    }
    spaces::for_each(
        "plesio::cell_list::members", exec_, size_,
        MoveMember{args_.grid.indices, args_.scratch.bins, moves, cells.permutation.data()});
    wait_for(exec_);
    return cells;
  }

 private:
  /// One copy brings both to the host.
  struct Result {
    search::Report report;
    search::GridStats stats;
  };

  [[nodiscard]] search::Queue queue() const { return {*context_.stream, scratch_}; }

  template <class Series>
  void scan(char const* label, Series const& series) const {
    portable::Scan<ExecutionSpace, Series>(queue(), series.size(), series).run(label, queue());
  }

  bool read_result(geometry::Grid const& grid) {
    Result const result = context_.stream->read(result_);
    rules::FirstError const found = result.report.errors.first();
    if (found.any()) {
      engine::throw_position_error(*context_.stream, args_.grid.positions, found,
                                   message(Rough{grid.range}, " of zero"));
    }
    table_ = result.stats.table;
    if (result.report.deferred) {
      portable::sort_segments("plesio::cell_list::members", exec_, table_.bins, size_,
                              portable::SortInts<search::ByIndex>{
                                  {args_.scratch.members, size_, {}}, args_.grid.starts});
      search::run(queue(), search::IntCopy{args_.scratch.members, args_.grid.indices, size_});
    }
    return !table_.hashed;
  }

  [[nodiscard]] int list_occupied(OccupiedBins const& occupied) const {
    scan("plesio::cell_list::occupied", occupied);
    int const count = context_.stream->read(occupied.total);
    if (table_.hashed && runs_on_host<ExecutionSpace>) {
      // Moving the cells with their bins spares a cache miss in each comparison.
      std::vector<std::pair<search::Cell, int>> cells(count);
      std::transform(occupied.listed, occupied.listed + count, cells.begin(), [&](int bin) {
        return std::pair{occupied.cells[bin], bin};
      });
      std::sort(cells.begin(), cells.end(),
                [](auto const& a, auto const& b) { return cell_precedes(a.first, b.first); });
      std::transform(cells.begin(), cells.end(), occupied.listed,
                     [](auto const& own) { return own.second; });
    } else if (table_.hashed) {
      portable::sort_segments(
          "plesio::cell_list::order", exec_, 1, count,
          portable::SortInts<ByCell>{{occupied.listed, count, {occupied.cells}}, nullptr});
    }
    return count;
  }

  ExecutionSpace exec_;
  Context context_;
  std::unique_ptr<search::Backend> backend_;
  Buffer memory_{"plesio::workspace"};

  // Of the last sort.
  Result* result_ = nullptr;
  search::KernelScratch* scratch_ = nullptr;
  search::BinArgs args_{};
  search::BinTable table_{};
  Triple<int> divisions_{};
  int size_ = 0;
};

}  // namespace plesio::detail::features
