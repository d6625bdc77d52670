#pragma once

#include <cstdint>

#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/cell_order.hpp>
#include <plesio/detail/loops/portable/row_walk.hpp>

namespace plesio::detail {

/// A position, wrapped into the box, with its particle and its cell.
struct alignas(32) CellPoint {
  Vector x;
  int index;
  int cell;
};

struct CellArrays {
  static constexpr bool can_share = false;

  int particles;
  int owned;
  /// In the order of their cells, which is that of a `CellList`.
  CellPoint const* points;
  int cells;
  int const* offsets;
  Triple<int> const* coordinates;

  /// Per axis of the cells: how many there are in a period, or 0, and how far a stencil reaches.
  Triple<int> divisions;
  Triple<int> radius;
  /// What a period along each of those axes adds to a position.
  Basis cell_periods;

  PairCutoffs cutoffs;
  double largest_cutoff;

  // For borderline pairs.
  double borderline_width;
  /// Per particle, as it was given. Null if all were in the box, and so are their points.
  Vector const* positions;
  ImageFinder box;

  [[nodiscard]] std::int64_t size() const { return particles; }
  [[nodiscard]] PLESIO_FUNCTION int row(std::int64_t n) const {
    return points[n].index < owned ? points[n].index : -1;
  }
};

/// A source of rows that tests all the particles of the cells around a row's own.
template <class Scalar>
struct CellRows : CellArrays {
  using Item = Pair<Scalar>;

  template <class Visit>
  PLESIO_FUNCTION void for_items(std::int64_t n, int /*i*/, Share /*whole*/,
                                 Visit const& visit) const {
    CellPoint const own = points[n];
    Triple<int> const home = coordinates[own.cell];
    for (int z = home[2] - radius[2]; z <= home[2] + radius[2]; ++z) {
      for (int y = home[1] - radius[1]; y <= home[1] + radius[1]; ++y) {
        // A line of the stencil has a run of cells in each period that it meets.
        for (int x = home[0] - radius[0]; x <= home[0] + radius[0];) {
          Shift const image{period_of(0, x), period_of(1, y), period_of(2, z)};
          Triple<int> const first{x - image[0] * divisions[0], y - image[1] * divisions[1],
                                  z - image[2] * divisions[2]};
          int length = home[0] + radius[0] + 1 - x;
          if (divisions[0] > 0 && length > divisions[0] - first[0])
            length = divisions[0] - first[0];
          if (!for_pairs_in_run(own, first, length, image, visit)) return;
          x += length;
        }
      }
    }
  }

 private:
  [[nodiscard]] PLESIO_FUNCTION int period_of(int axis, int cell) const {
    return divisions[axis] > 0 ? divide_down(cell, divisions[axis]) : 0;
  }

  template <class Visit>
  [[nodiscard]] PLESIO_FUNCTION bool for_pairs_in_run(CellPoint const& own,
                                                      Triple<int> const& first, int length,
                                                      Shift const& image,
                                                      Visit const& visit) const {
    int const begin = first_cell_from(coordinates, cells, first);
    int end = begin;
    while (end < cells &&
           cell_precedes(coordinates[end], {first[0] + length, first[1], first[2]})) {
      ++end;
    }
    Vector const from = own.x - (image[0] * cell_periods[0] + image[1] * cell_periods[1] +
                                 image[2] * cell_periods[2]);
    double const limit = largest_cutoff * largest_cutoff + borderline_width;
    // The tests of 32 candidates need no branch, and then a warp's threads visit together.
    for (int block = offsets[begin], last = offsets[end]; block < last; block += 32) {
      std::uint32_t hits = 0;
      for (int k = (last - block < 32 ? last - block : 32) - 1; k >= 0; --k) {
        Vector const d = points[block + k].x - from;
        hits = 2 * hits + static_cast<std::uint32_t>(plesio::dot(d, d) <= limit);
      }
      for (; hits != 0; hits &= hits - 1) {
        CellPoint const other = points[block + lowest_bit(hits)];
        if (other.index == own.index && image == Shift{}) continue;
        Vector const d = other.x - from;
        Pair<> pair{own.index, other.index, d, plesio::dot(d, d), 0};
        if (holds(pair, own, other) && !visit(pair_cast<Scalar>(pair))) return false;
      }
    }
    return true;
  }

  PLESIO_FUNCTION bool holds(Pair<>& pair, CellPoint const& own, CellPoint const& other) const {
    return cutoffs.hold(pair, borderline_width, [&] {
      Vector const xi = positions != nullptr ? positions[pair.i] : own.x;
      Vector const xj = positions != nullptr ? positions[pair.j] : other.x;
      return cutoffs.measure(pair, xi, xj, box.whole_periods(pair.vector - (xj - xi)), box.periods);
    });
  }
};

}  // namespace plesio::detail
