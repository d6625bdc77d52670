#pragma once

// Where particles go: the geometry of a Cartesian grid of ranks, without Kokkos and without MPI.

#include <vector>

#include <plesio/mpi/options.hpp>

#include "geometry/lattice.hpp"

namespace plesio::detail::mpi {

/// A radius times this has room for its rounding.
inline constexpr double radius_slack = 1 + 1e-6;

/// A box in *places*: coordinates along the box vectors from the origin, in box lengths on a
/// periodic axis and in units of length on an open one.
struct Bounds {
  Vector low;
  Vector high;

  [[nodiscard]] PLESIO_FUNCTION bool holds(Bounds const& other) const {
    return is_ordered(low, other.low) && is_ordered(other.high, high);
  }
  [[nodiscard]] PLESIO_FUNCTION bool meets(Bounds const& other) const {
    return is_ordered(low, other.high) && is_ordered(other.low, high);
  }
  [[nodiscard]] bool is_empty() const {
    return low[0] > high[0] || low[1] > high[1] || low[2] > high[2];
  }

 private:
  PLESIO_FUNCTION static bool is_ordered(Vector const& a, Vector const& b) {
    return a[0] <= b[0] && a[1] <= b[1] && a[2] <= b[2];
  }
};

/// What a rank tells the others about its particles.
struct Extent {
  /// Around their spheres, if they have radii. Empty without particles.
  Bounds places;
  Bounds centers;
  /// The largest coordinate, which bounds rounding errors.
  double magnitude;
  double smallest_radius;
  double largest_radius;
};

/// A rank that gets the particles that meet `places`, as their images under `shift`.
struct Target {
  int rank;
  Shift shift;
  Bounds places;
  /// What `places` would be if that rank's radii were 0.
  Bounds centers;
};

/// The grid as one rank sees it.
struct Decomposition {
  Triple<Vector> vectors;
  Triple<Vector> duals;
  Triple<bool> periodic;
  Vector origin;
  Triple<int> grid;
  /// This rank's sub-domain, and its middle in places along the periodic axes.
  Triple<int> home;
  Vector center;
  /// What the grid covers on open axes.
  Bounds range;
  /// On a periodic axis, the cells of places below this fit an int, however the grid is cut.
  double farthest;

  [[nodiscard]] PLESIO_FUNCTION Vector place(Vector const& x) const {
    Vector const from_origin{x[0] - origin[0], x[1] - origin[1], x[2] - origin[2]};
    return {dot(duals[0], from_origin), dot(duals[1], from_origin), dot(duals[2], from_origin)};
  }

  /// The places of a sphere, with room for the rounding of its radius.
  [[nodiscard]] PLESIO_FUNCTION Bounds around(Vector const& place, double radius) const {
    Bounds bounds{place, place};
    for (int a = 0; a < 3 && radius > 0; ++a) {
      double const half = radius * geometry::length(duals[a]) * radius_slack;
      bounds.low[a] -= half;
      bounds.high[a] += half;
    }
    return bounds;
  }

  /// The image of `place` that is nearest to this rank's sub-domain.
  [[nodiscard]] PLESIO_FUNCTION Vector fold(Vector place) const {
    for (int a = 0; a < 3; ++a) {
      if (periodic[a]) place[a] -= floor_to_int(place[a] - center[a] + 0.5);
    }
    return place;
  }

  /// On a periodic axis it counts on through the box's images.
  [[nodiscard]] PLESIO_FUNCTION int cell(int a, double place) const {
    if (periodic[a]) return floor_to_int(multiply(place, grid[a]));
    if (place <= range.low[a]) return 0;
    if (place >= range.high[a]) return grid[a] - 1;
    double const part = (place - range.low[a]) / (range.high[a] - range.low[a]);
    return min(floor_to_int(multiply(part, grid[a])), grid[a] - 1);
  }

  [[nodiscard]] PLESIO_FUNCTION int within_grid(int a, int cell) const {
    int const rest = cell % grid[a];
    return rest < 0 ? rest + grid[a] : rest;
  }

  /// The shift that takes `x` into the box.
  [[nodiscard]] PLESIO_FUNCTION Shift wrap(Vector const& x) const {
    Vector const s = place(x);
    Shift shift{};
    for (int a = 0; a < 3; ++a) {
      int const n = cell(a, s[a]);
      shift[a] = (within_grid(a, n) - n) / grid[a];
    }
    return shift;
  }
};

/// A block of sub-domains, which may wrap around the grid. Each of them is in it once.
struct Window {
  Triple<int> first;
  Triple<int> size;
};

/// Throws `InvalidInput` unless the zeros of `grid` can be chosen so that it has so many `ranks`.
void check_grid(Triple<int> const& grid, int ranks);

/// A box that is yet to be cut for so many `ranks`.
Decomposition whole_box(Box const& box, Vector const& origin, int ranks);

/// Cuts `decomposition` for `rank` of `ranks`. Zeros in `grid` are chosen.
void cut(Decomposition& decomposition, Triple<int> const& grid, int rank, int ranks);

/// The places of all `extents`.
Bounds hull(std::vector<Extent> const& extents);

/// The sub-domains that particles of `folded` places can be in.
Window window_around(Decomposition const& decomposition, Bounds const& folded);

/// The ranks of `window`, with the first axis counting fastest.
std::vector<int> ranks_in(Decomposition const& decomposition, Window const& window);

/// `reach`, with room for the rounding of places, ghosts and distances.
double safe_reach(Decomposition const& decomposition, std::vector<Extent> const& extents,
                  double reach);

/// Whether to ask, sphere by sphere, which ghosts a rank needs could spare many. The sizes must
/// differ for that, and no rank's spheres may span many periods.
bool may_narrow_halos(Decomposition const& decomposition, std::vector<Extent> const& extents,
                      double reach);

/// Who needs ghosts of the particles of `rank`: that rank itself first, and then the others in
/// rising order. For copies, one target may stand for many shifts, unless `may_narrow_halos`.
/// Throws `InvalidInput` if `reach` spans too many images.
std::vector<Target> ghost_targets(Decomposition const& decomposition,
                                  std::vector<Extent> const& extents, int rank, double reach,
                                  plesio::mpi::Ghosts ghosts);

/// A large part of `places` that has none of any target.
Bounds interior(Bounds places, std::vector<Target> const& targets);

}  // namespace plesio::detail::mpi
