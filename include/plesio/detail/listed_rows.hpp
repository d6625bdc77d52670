#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>

#include <plesio/detail/pair_cutoffs.hpp>
#include <plesio/detail/positions.hpp>
#include <plesio/detail/row_walk.hpp>
#include <plesio/detail/systems.hpp>

namespace plesio::detail {

/// What it takes to find the image of a listed pair in one box.
struct ImageFinder {
  /// Both are zero on open axes.
  Basis periods{};
  Basis duals{};
  Vector lengths{};
  /// A vector with a smaller square is the shortest of its images.
  double unique_below = HUGE_VAL;

  KOKKOS_FUNCTION explicit ImageFinder(Box const& box) {
    for (int a = 0; a < 3; ++a) periods[a] = box.is_periodic(a) ? box.vector(a) : Vector{};
    Basis const all = duals_of(completed(periods));
    for (int a = 0; a < 3; ++a) {
      if (!box.is_periodic(a)) continue;
      duals[a] = all[a];
      lengths[a] = norm(periods[a]);
      unique_below = std::fmin(unique_below, 0.2499 / plesio::dot(all[a], all[a]));
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION Vector translation(Vector const& shift) const {
    return shift[0] * periods[0] + shift[1] * periods[1] + shift[2] * periods[2];
  }

  [[nodiscard]] KOKKOS_FUNCTION double extent(Vector const& shift) const {
    return plesio::dot(lengths, {std::fabs(shift[0]), std::fabs(shift[1]), std::fabs(shift[2])});
  }

  /// The shift of the one image of `d` that can be within `cutoff`.
  [[nodiscard]] KOKKOS_FUNCTION Vector nearest_shift(Vector const& d, double cutoff) const {
    Vector const shift = whole_periods(-d, duals);
    if (cutoff * cutoff < unique_below) return shift;
    Vector const rounded = d + translation(shift);
    if (plesio::dot(rounded, rounded) < unique_below) return shift;
    return shift + whole_periods(shortest_image(rounded, periods) - rounded, duals);
  }
};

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
