#pragma once

// All that a search needs to know about one box.

#include "geometry/grid.hpp"

namespace plesio::detail::geometry {

inline constexpr float float_roundoff = 0x1p-24F;

/// The grid as the float filter sees it. Lengths are in `unit`s, which keeps them within the range
/// of a float for any box.
struct FloatGrid {
  /// The cutoff plus the distance from the center of a pencil to its corner.
  double unit;
  /// `Grid::edges` and `Grid::to_cells` in that unit.
  Triple<Vector> edges;
  Triple<Triple<float>> to_cells;
  /// `Grid::span`, with a margin for the rounding of floats.
  Triple<float> span;
  /// The cutoff of this search, and the largest of the build.
  float cutoff;
  float largest_cutoff;
  /// The most by which storing two particles as floats can change their distance.
  float error;
};

/// An image of a special partner is far if it is more than a half length away along one of the unit
/// `axes`, which are zero on open axes.
struct FarImages {
  /// Whether the cutoff is long enough to meet a far image.
  bool any;
  Triple<Vector> axes;
  Vector half_lengths;

  [[nodiscard]] PLESIO_FUNCTION bool is_far(Vector const& d) const {
    bool far = false;
    for (int a = 0; a < 3 && any; ++a) far |= std::fabs(dot(d, axes[a])) > half_lengths[a];
    return far;
  }
};

struct Geometry {
  Grid grid;
  /// Where the grid's cell (0, 0, 0) begins. A kernel sets it, since it depends on the positions.
  Vector origin;
  /// False if the box does not suit the cutoff, and then its particles are left out.
  bool usable;
  /// See `Box::needs_shifts`, for the largest cutoff.
  bool needs_shifts;
  FloatGrid floats;
  /// The box's vectors, zero on open axes.
  Triple<Vector> vectors;
  FarImages far;

  [[nodiscard]] PLESIO_FUNCTION Place locate(Vector const& position) const {
    return usable ? geometry::locate(grid, origin, position) : Place{};
  }
};

/// The geometry of each system, in the memory of the kernels. One box is system 0.
struct Geometries {
  Geometry const* all;
  /// Per particle of a batch, and otherwise null.
  int const* systems;

  [[nodiscard]] PLESIO_FUNCTION int system_of(int i) const {
    return systems != nullptr ? systems[i] : 0;
  }
  [[nodiscard]] PLESIO_FUNCTION Geometry const& of(int i) const { return all[system_of(i)]; }
};

/// What decides a geometry, besides the box.
struct Search {
  /// The cutoff of this search, and the largest of the build. Both are infinite if it has none.
  double cutoff;
  double largest_cutoff;
  bool shifts;
  /// Whether any rule is about special partners.
  bool special;
};

/// How many images of a particle lie within `cutoff` of a point in their own space, on average.
double mean_images(Box const& box, double cutoff);

/// The geometry of `box` with so many `particles`. Throws `InvalidInput` if it is not usable.
Geometry checked_geometry(Box const& box, int particles, Search const& search);

/// The first non-zero component of `shift`, or 0.
PLESIO_FUNCTION int direction(Shift const& shift) {
  if (shift[0] != 0) return shift[0];
  return shift[1] != 0 ? shift[1] : shift[2];
}

}  // namespace plesio::detail::geometry
