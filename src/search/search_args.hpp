#pragma once

// What one search reads, and what it writes.

#include <cstddef>
#include <cstdint>

#include <plesio/detail/list/rows.hpp>

#include "rules/pair_test.hpp"
#include "search/cell_grid.hpp"
#include "search/hit_masks.hpp"
#include "search/report.hpp"

namespace plesio::detail::search {

/// A column-major table has a multiple of this many rows and columns: one cache line of indices.
inline constexpr int table_block = 32;

constexpr int entry_bytes(bool shifts) { return shifts ? 16 : 4; }

/// The columns of each row that one search fills. Each search of a build goes on from the last.
struct RowPart {
  /// Null for the first search.
  int const* begins;
  int const* ends;

  [[nodiscard]] PLESIO_FUNCTION bool is_first() const { return begins == nullptr; }
  [[nodiscard]] PLESIO_FUNCTION int begin(int i) const { return is_first() ? 0 : begins[i]; }
  [[nodiscard]] PLESIO_FUNCTION int size(int i) const { return ends[i] - begin(i); }
};

/// Finds the particles that have an id. They are chained, in no particular order.
struct IdTable {
  static constexpr int end = -1;

  int size;
  int* heads;  ///< Per hash value.
  int* next;   ///< Per particle.

  /// Ids mostly count up. So each stretch of `size` ids gets consecutive places, from one that is
  /// hashed.
  [[nodiscard]] PLESIO_FUNCTION int* head(std::int64_t id) const {
    auto const value = static_cast<std::uint64_t>(id);
    auto const places = static_cast<std::uint64_t>(size);
    if (value < places) return heads + value;
    std::uint64_t const start = hash_of(static_cast<std::int64_t>(value / places)) * places >> 32U;
    return heads + (start + value % places) % places;
  }
};

/// All that a search reads. The two grids have the same geometry, and are one and the same unless
/// there are queries or several tiers.
struct SearchArgs {
  rules::PairTest test;
  /// The particles that get rows, and their candidates.
  CellGrid i_grid;
  CellGrid j_grid;
  /// Of the candidates. Only with rules for special partners.
  IdTable ids;
  /// If positive, the search may leave out what is certain not to be among so many of the nearest.
  int nearest;
  /// See `KernelChoice`.
  bool tries_sparse;
  /// Whether a SIMD search finds only the pairs that lead. See `compact::Leaders`.
  bool takes_leaders;

  [[nodiscard]] PLESIO_FUNCTION bool has_one_grid() const { return i_grid.stats == j_grid.stats; }

  /// Whether a pair's shift may differ from the image of its block.
  [[nodiscard]] PLESIO_FUNCTION bool any_outside() const {
    return i_grid.stats->any_outside || j_grid.stats->any_outside;
  }

  /// The shift of the pair of `i` and the copy of `j` in `image`, for the positions as given.
  [[nodiscard]] PLESIO_FUNCTION Shift pair_shift(int i, int j, Shift image) const {
    if (!any_outside()) return image;
    Geometry const& geometry = i_grid.geometries.of(i);
    Shift const own = geometry.locate(i_grid.positions(i)).image_flags;
    Shift const other = geometry.locate(j_grid.positions(j)).image_flags;
    for (int a = 0; a < 3; ++a) image[a] += own[a] - other[a];
    return image;
  }

  /// Decides the `borderline` candidates of one block for row `i` in double, and returns the hits.
  [[nodiscard]] PLESIO_FUNCTION Mask recheck(int i, Block const& block, Mask borderline) const {
    Mask hits = 0;
    for (; borderline != 0; borderline &= borderline - 1) {
      int const j = j_grid.indices[block.first + lowest_bit(borderline)];
      Shift const shift = pair_shift(i, j, block.image);
      if (test.is_pair(i, j, shift, test.displacement(i_grid.geometries.of(i), i, j, shift))) {
        hits |= borderline & -borderline;
      }
    }
    return hits;
  }
};

/// What becomes of the masks that a search finds.
enum class Pass : std::uint8_t {
  /// Save them, and count their hits. A tile whose masks do not fit is skipped: the host will
  /// allocate more, and search again.
  save,
  /// The same, but such a tile is counted too.
  count,
  /// If the masks of any tile did not fit: write the rows straight from the search.
  write,
};

/// Memory that one search may use as it likes.
struct SearchScratch {
  void* memory;
  std::size_t bytes;
};

/// All that a search or its fill writes.
struct SearchOutput {
  MaskStore masks;
  Rows rows;
  RowPart part;
  Report* report;
  SearchScratch scratch;

  [[nodiscard]] PLESIO_FUNCTION bool is_only_search() const {
    return part.is_first() && part.ends == rows.counts;
  }

  /// Once the rows are counted: whether they fit, and are to be filled from saved masks or not.
  [[nodiscard]] PLESIO_FUNCTION bool fills(Fill how) const {
    return rows.holds(report->found) && masks.holds_all(*report) == (how == Fill::masks);
  }
};

/// Writes the `hits` of one block into row `i` from `column` on, and returns the next column. It is
/// the slow way, for a search whose masks had no memory, and gives the same rows as the fast one.
PLESIO_FUNCTION int write_hits(SearchArgs const& args, Rows const& rows, int i, int column,
                               Block const& block, Mask hits) {
  Geometry const& geometry = args.i_grid.geometries.of(i);
  bool const needs_shift = rows.shifts != nullptr || geometry.far.any;
  for (; hits != 0; hits &= hits - 1) {
    int const j = args.j_grid.indices[block.first + lowest_bit(hits)];
    Shift const shift = needs_shift ? args.pair_shift(i, j, block.image) : Shift{};
    int const entry = args.test.special_entry(geometry, i, j, shift);
    if (entry != no_neighbor) rows.store(rows.at(i, column++), entry, shift);
  }
  return column;
}

}  // namespace plesio::detail::search
