#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/input/positions.hpp>
#include <plesio/detail/input/systems.hpp>
#include <plesio/detail/list/image_finder.hpp>
#include <plesio/detail/loops/pair_cutoffs.hpp>
#include <plesio/detail/loops/portable/row_walk.hpp>

namespace plesio::detail {

/// The rows of a `NeighborList` for a `PairSource`.
template <class List, class Scalar>
struct ListedRows {
  using scalar_type = Scalar;

  RowWalk<List> walk;
  /// Those of the rows, and those of their neighbors.
  Positions positions[2];
  /// Unless there is a batch.
  ImageFinder box;
  Systems systems;
  PairCutoffs cutoffs;
  double largest_cutoff;

  [[nodiscard]] std::int64_t size() const { return walk.size; }
  [[nodiscard]] KOKKOS_FUNCTION int row(std::int64_t n) const { return walk.row(n); }

  template <class Visit>
  KOKKOS_FUNCTION void for_pairs(std::int64_t n, Visit const& visit) const {
    int const i = row(n);
    ImageFinder const images =
        systems.given() ? ImageFinder(systems.boxes[systems.system_of[i]]) : box;
    double const unshifted_width = borderline_width(largest_cutoff, 0);
    Vector const xi = positions[0](i);
    for (int k = 0, count = walk.list.count(i); k < count; ++k) {
      Neighbor const neighbor = walk.list(i, k);
      Vector const xj = positions[1](neighbor.index);
      Pair<> pair{i, neighbor.index, xj - xi, plesio::dot(xj - xi, xj - xi), neighbor.special};
      bool const has_shifts = walk.list.options().shifts;
      Vector shift{};
      double width = unshifted_width;
      if (has_shifts ? neighbor.shift != Shift{} : pair.squared_distance >= images.unique_below) {
        shift = has_shifts ? triple_cast<double>(neighbor.shift)
                           : images.nearest_shift(pair.vector, largest_cutoff);
        pair.vector += images.translation(shift);
        pair.squared_distance = plesio::dot(pair.vector, pair.vector);
        width = borderline_width(largest_cutoff, images.extent(shift));
      }
      bool const holds = cutoffs.hold(
          pair, width, [&] { return cutoffs.measure(pair, xi, xj, shift, images.periods); });
      if (holds && !visit(pair_cast<Scalar>(pair))) return;
    }
  }
};

}  // namespace plesio::detail
