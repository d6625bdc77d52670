#pragma once

// All that a search needs to know about one box.

#include "geometry/grid.hpp"
#include "rules/attributes.hpp"

namespace plesio::detail {

struct Geometry {
  Grid grid;
  /// The box's vectors, zero on open axes.
  Triple<Vector> vectors;
  FarImages far;
  /// See `ExtraRules::reach_unit`.
  float reach_unit;
  /// False if the box does not suit the cutoff, and then its particles are left out.
  bool usable;
};

/// What decides a geometry, besides the box.
struct Reach {
  /// The cutoff of this search, and the largest of the build.
  double cutoff;
  double largest_cutoff;
  bool cutoffs_vary;
  bool shifts;
  /// Whether any rule is about special partners.
  bool special;
};

/// The geometry of `box` with so many `particles`. Throws `InvalidInput` if it is not usable.
Geometry checked_geometry(Box const& box, int particles, Reach const& reach);

}  // namespace plesio::detail
