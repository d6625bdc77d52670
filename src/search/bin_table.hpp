#pragma once

// How cells map to bins, the unit of the counting sort. A cell is cut into slices along the first
// axis, and a bin is one or more consecutive slices of one pencil. Sorting by bin therefore orders
// each pencil's particles along that axis, and the candidates of a tile are one run per pencil.

#include <cstdint>

#include "geometry/grid.hpp"

namespace plesio::detail::search {

using geometry::Cell;

inline constexpr int slice_bits = 3;
inline constexpr int slices_per_cell = 1 << slice_bits;

/// The block of cells that holds all particles. Its fields merge by maximum, and are zero while it
/// is empty.
struct CellRange {
  static constexpr int field_count = 6;

  int fields[field_count];

  PLESIO_FUNCTION void include(Cell const& cell) {
    for (int a = 0; a < 3; ++a) {
      fields[a] = max(fields[a], bias - cell[a]);
      fields[3 + a] = max(fields[3 + a], bias + cell[a]);
    }
  }

  [[nodiscard]] PLESIO_FUNCTION bool empty() const { return fields[0] == 0; }
  [[nodiscard]] PLESIO_FUNCTION int lowest(int axis) const { return bias - fields[axis]; }
  [[nodiscard]] PLESIO_FUNCTION int highest(int axis) const { return fields[3 + axis] - bias; }

 private:
  /// More than any cell's coordinate.
  static constexpr int bias = 1 << 30;
};

/// What the table of one grid may look like.
struct BinLimits {
  int particles;
  /// Whether each bin must be exactly one cell, as a `CellList` needs. A pencil is then one cell.
  bool whole_cells;
  /// The systems of a batch share one hash table.
  bool is_batch;

  [[nodiscard]] PLESIO_FUNCTION int bins() const { return particles + 128; }
  /// This many slots are at most two thirds full, since each pencil in them holds a particle.
  [[nodiscard]] PLESIO_FUNCTION int slots() const { return particles + particles / 2 + 128; }
};

/// A *dense* table has bins for the whole `CellRange`. If those would be too many, the table is
/// *hashed*: only occupied pencils get bins, so that empty volume costs neither time nor memory.
struct BinTable {
  bool hashed;
  int pencil_bits;
  Cell lowest;
  Triple<int> extents;

  /// Dense: a bin has 2 to this power slices, and each line of cells has `line_bins`.
  int shift;
  int line_bins;

  /// Hashed: the slots of the hash table, and the most bins of a pencil, which otherwise has one
  /// for each of its particles.
  int slots;
  int pencil_bins;

  /// The bins in use. A hashed table knows that only once its pencils are counted.
  int bins;

  PLESIO_FUNCTION static BinTable choose(CellRange const& range, BinLimits const& limits) {
    BinTable table{};
    table.pencil_bits = limits.whole_cells ? 0 : geometry::pencil_bits;
    if (range.empty()) return table;
    for (int a = 0; a < 3; ++a) {
      // With an even start, no bin of two cells lies in two pencils.
      table.lowest[a] = a == 0 && !limits.whole_cells ? range.lowest(a) & ~1 : range.lowest(a);
      table.extents[a] = range.highest(a) - table.lowest[a] + 1;
    }
    if (!limits.is_batch && table.choose_dense_bins(limits)) return table;
    table.hashed = true;
    table.slots = limits.slots() - static_cast<int>(limits.slots() % probe_step == 0);
    table.pencil_bins = limits.whole_cells ? 1 : geometry::pencil_cells * slices_per_cell;
    return table;
  }

  /// The first cell of the pencil that `cell` lies in.
  [[nodiscard]] PLESIO_FUNCTION Cell pencil_of(Cell const& cell) const {
    return {cell[0] & -(1 << pencil_bits), cell[1], cell[2]};
  }

  /// A particle's slice, counted from the start of its pencil.
  [[nodiscard]] PLESIO_FUNCTION int slice_of(geometry::Place const& place) const {
    return (place.cell[0] & ((1 << pencil_bits) - 1)) * slices_per_cell +
           min(static_cast<int>(place.within[0] * slices_per_cell), slices_per_cell - 1);
  }

  /// False if `pencil` is certain to be empty.
  [[nodiscard]] PLESIO_FUNCTION bool may_hold(Cell const& pencil) const {
    return pencil[0] + (1 << pencil_bits) > lowest[0] && pencil[0] - lowest[0] < extents[0] &&
           static_cast<unsigned>(pencil[1] - lowest[1]) < static_cast<unsigned>(extents[1]) &&
           static_cast<unsigned>(pencil[2] - lowest[2]) < static_cast<unsigned>(extents[2]);
  }

  /// Dense: the first bin of the line of cells that `pencil` lies in.
  [[nodiscard]] PLESIO_FUNCTION int line_of(Cell const& pencil) const {
    return line_bins * ((pencil[1] - lowest[1]) + extents[1] * (pencil[2] - lowest[2]));
  }

  /// Dense: the bin of a pencil's `slice` within its line. It may lie beyond either end.
  [[nodiscard]] PLESIO_FUNCTION int bin_in_line(Cell const& pencil, int slice) const {
    return static_cast<int>((std::int64_t{pencil[0] - lowest[0]} * slices_per_cell + slice) >>
                            shift);
  }

  /// Dense: the pencils of a line.
  [[nodiscard]] PLESIO_FUNCTION int line_pencils() const {
    return ((lowest[0] + extents[0] - 1) >> pencil_bits) - (lowest[0] >> pencil_bits) + 1;
  }

  /// Hashed: where the search for a pencil's slot starts. Blocks of 4 by 4 pencils go to
  /// consecutive slots, so that near pencils stay near in memory.
  [[nodiscard]] PLESIO_FUNCTION int first_slot(Cell const& pencil, int system) const {
    std::uint64_t state = static_cast<std::uint64_t>(system) << 32U;
    unsigned within = 0;
    for (int a = 2; a >= 0; --a) {
      auto const coordinate = static_cast<std::uint32_t>(pencil[a]);
      if (a > 0) within = 4 * within + coordinate % 4;
      state = (state + (a > 0 ? coordinate / 4 : coordinate)) * 0x9E3779B97F4A7C15U;
      state ^= state >> 29U;
    }
    auto const block = ((state >> 32U) * static_cast<std::uint64_t>(slots)) >> 32U;
    return wrapped(static_cast<int>(block + within));
  }

  [[nodiscard]] PLESIO_FUNCTION int next_slot(int slot) const { return wrapped(slot + probe_step); }

 private:
  /// A probe steps over a whole block, by a prime that does not divide the number of slots.
  static constexpr int probe_step = 17;

  [[nodiscard]] PLESIO_FUNCTION int wrapped(int slot) const {
    return slot < slots ? slot : slot - slots;
  }

  /// Takes the finest bins that have a particle each on average, up to bins of two cells.
  PLESIO_FUNCTION bool choose_dense_bins(BinLimits const& limits) {
    double const lines = static_cast<double>(extents[1]) * extents[2];
    int const coarsest = limits.whole_cells ? slice_bits : slice_bits + 1;
    for (shift = limits.whole_cells ? slice_bits : 0; shift <= coarsest; ++shift) {
      auto const per_line = ((std::int64_t{extents[0]} * slices_per_cell - 1) >> shift) + 1;
      double const wanted = lines * static_cast<double>(per_line);
      if (wanted > limits.bins()) continue;
      line_bins = static_cast<int>(per_line);
      bins = static_cast<int>(wanted);
      return true;
    }
    return false;
  }
};

}  // namespace plesio::detail::search
