#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>

#include <plesio/detail/pair_cutoffs.hpp>
#include <plesio/detail/positions.hpp>
#include <plesio/detail/row_walk.hpp>
#include <plesio/detail/systems.hpp>

namespace plesio::detail {

/// The rows of a `NeighborList` for a `PairSource`.
template <class List, class Scalar>
struct ListedRows {
  using scalar_type = Scalar;

  RowWalk<List> walk;
  /// Those of the rows, and those of their neighbors.
  Positions positions[2];
  Box box;
  Systems systems;
  PairCutoffs cutoffs;

  [[nodiscard]] std::int64_t size() const { return walk.size; }
  [[nodiscard]] KOKKOS_FUNCTION int row(std::int64_t n) const { return walk.row(n); }

  template <class Visit>
  KOKKOS_FUNCTION void for_pairs(std::int64_t n, Visit const& visit) const {
    int const i = row(n);
    Lattice const lattice(systems.given() ? systems.boxes[systems.system_of[i]] : box);
    Vector const xi = positions[0](i);
    for (int k = 0, count = walk.list.count(i); k < count; ++k) {
      Neighbor const neighbor = walk.list(i, k);
      Vector const xj = positions[1](neighbor.index);
      double const cutoff = cutoffs.between(i, neighbor.index);
      Vector const shift = walk.list.options().shifts ? triple_cast<double>(neighbor.shift)
                                                      : lattice.nearest_shift(xj - xi, cutoff);
      Pair<> pair{i, neighbor.index, xj - xi + lattice.translation(shift), 0, neighbor.special};
      pair.squared_distance = plesio::dot(pair.vector, pair.vector);
      bool const holds = cutoffs.hold(pair, borderline_width(cutoff, lattice.extent(shift)), [&] {
        return cutoffs.measure(pair, xi, xj, shift, lattice.periods);
      });
      if (holds && !visit(pair_cast<Scalar>(pair))) return;
    }
  }

 private:
  struct Lattice {
    /// Both are zero on open axes.
    Basis periods{};
    Basis duals{};
    Vector lengths{};
    /// One over the square of the least distance between two faces.
    double narrowness = 0;

    KOKKOS_FUNCTION explicit Lattice(Box const& own) {
      for (int a = 0; a < 3; ++a) periods[a] = own.is_periodic(a) ? own.vector(a) : Vector{};
      Basis const all = duals_of(completed(periods));
      for (int a = 0; a < 3; ++a) {
        if (!own.is_periodic(a)) continue;
        duals[a] = all[a];
        lengths[a] = norm(periods[a]);
        narrowness = std::fmax(narrowness, plesio::dot(all[a], all[a]));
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
      if (4.001 * cutoff * cutoff * narrowness < 1) return shift;
      Vector const rounded = d + translation(shift);
      if (4.001 * plesio::dot(rounded, rounded) * narrowness < 1) return shift;
      return shift + whole_periods(shortest_image(rounded, periods) - rounded, duals);
    }
  };
};

}  // namespace plesio::detail
