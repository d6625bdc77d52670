#pragma once

// Chooses one image of a particle: the nearest to a given position. Of two that are equally near
// but for rounding it takes either, and always the same.

#include <plesio/detail/definition.hpp>

#include "geometry/geometry.hpp"
#include "geometry/lattice.hpp"

namespace plesio::detail::geometry {

struct NearestImage {
  /// Whether only that image counts. Otherwise all do.
  bool applies = false;
  bool is_orthogonal = false;
  /// An image with a smaller squared distance is the nearest.
  double sure_square = HUGE_VAL;
  /// The nearest image is at most so many periods away along each axis of the reduced lattice. See
  /// P. Nguyen and D. Stehle, Low-dimensional lattice basis reduction revisited (2009).
  double periods = HUGE_VAL;

  static NearestImage in(Box const& box) {
    Lattice const lattice = reduced_lattice(box);
    double const period = shortest_period(lattice);
    if (period == HUGE_VAL) return {};
    bool is_orthogonal = true;
    for (int a = 0; a < 3; ++a) {
      Vector const& u = lattice.vectors[a];
      Vector const& v = lattice.vectors[(a + 1) % 3];
      is_orthogonal = is_orthogonal && std::fabs(dot(u, v)) <= 1e-15 * length(u) * length(v);
    }
    return {true, is_orthogonal, period * period / 4 * (1 - 1e-5), is_orthogonal ? 0.5 : 1.5};
  }

  /// Whether the image of `xj` with `shift`, which is so far from `xi`, counts.
  [[nodiscard]] PLESIO_FUNCTION bool admits(Geometry const& geometry, Vector const& xi,
                                            Vector const& xj, Shift const& shift,
                                            double squared_distance) const {
    return !applies || squared_distance < sure_square || shift == shift_of(geometry, xi, xj);
  }

  /// Whether each point of a box has a nearer image. Its corners are given from the position, and
  /// may be wrong by `slack`.
  [[nodiscard]] PLESIO_FUNCTION PLESIO_COLD bool excludes(Grid const& grid, Vector const& low,
                                                          Vector const& high, double slack) const {
    constexpr int sums = 13;
    for (int n = sums + 1; n <= 2 * sums; ++n) {
      Triple<int> const step{n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1};
      if (is_orthogonal && step[0] * step[0] + step[1] * step[1] + step[2] * step[2] > 1) continue;
      Vector cells{};
      for (int a = 0; a < 3; ++a) cells[a] = step[a] * grid.divisions[a];
      Vector const period = combine(cells, grid.edges);
      double least = 0;
      double most = 0;
      double error = 0;
      for (int k = 0; k < 3; ++k) {
        least += min(low[k] * period[k], high[k] * period[k]);
        most += max(low[k] * period[k], high[k] * period[k]);
        error += (slack + 1e-6 * max(-low[k], high[k])) * std::fabs(period[k]);
      }
      if (max(least, -most) > dot(period, period) / 2 + error) return true;
    }
    return false;
  }

 private:
  [[nodiscard]] PLESIO_FUNCTION PLESIO_COLD Shift shift_of(Geometry const& geometry,
                                                           Vector const& xi,
                                                           Vector const& xj) const {
    Grid const& grid = geometry.grid;
    Vector difference{};
    for (int k = 0; k < 3; ++k) difference[k] = grid.clampable[k] ? 0 : xj[k] - xi[k];
    Triple<int> rounded{};
    for (int a = 0; a < 3; ++a)
      rounded[a] =
          -floor_to_int(dot(difference, grid.to_cells[a]) * grid.periods_per_cell[a] + 0.5);
    Shift best = to_box_shift(grid, rounded);
    if (is_orthogonal) return best;
    // In a reduced lattice, an image is the nearest if none of the 26 around it is nearer.
    constexpr int around = 27;
    double least = HUGE_VAL;
    for (int n = around / 2, left = around; left > 0; n = (n + 1) % around, --left) {
      Triple<int> step{n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1};
      for (int a = 0; a < 3; ++a) step[a] *= static_cast<int>(grid.divisions[a] > 0);
      Shift const shift = best + to_box_shift(grid, step);
      Vector const d = displacement(geometry.vectors, {}, difference, shift);
      if (!(dot(d, d) < least)) continue;
      best = shift;
      least = dot(d, d);
      left = around + 1;
    }
    return best;
  }
};

}  // namespace plesio::detail::geometry
