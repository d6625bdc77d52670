#pragma once

// Finds the leaves of a tree that lie near a box. Its tests are in double, with enough slack that
// they lose nothing that `rules::PairTest` accepts.

#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>

#include <plesio/detail/arithmetic.hpp>

#include "search/cell_grid.hpp"
#include "search/tree.hpp"

namespace plesio::detail::search {

/// A bit for each child of a node, or for each point of a leaf.
using Children = std::uint32_t;

using Coordinates = double const (&)[3][tree_width];

/// Covers the rounding of a length, as a fraction of the terms that it was made of.
inline constexpr double tree_roundoff = 0x1p-46;

/// What a walk looks around.
struct Probe {
  Vector low;
  Vector high;
  /// Nodes that are further away are skipped, and so are those that have only higher indices.
  double squared_reach;
  int highest_index;
};

/// The cutoff of a point with radius r is `combined(combine, radius, r) + rest`.
struct PointCutoff {
  Combine combine;
  double radius;
  double rest;
};

/// The tests of a walk, one child at a time. A family with vectors has a class like this one.
struct ScalarLanes {
  /// How many members seek together: see `TreeWork`.
  static constexpr int bundle = 1;
  /// How many nodes of each level a walk holds at a time.
  static constexpr int list_size = 2 * tree_width;

  PLESIO_FUNCTION static double squared_gap(Probe const& probe, Coordinates low, Coordinates high,
                                            int n) {
    Vector gap{};
    for (int k = 0; k < 3; ++k)
      gap[k] = max(max(low[k][n] - probe.high[k], probe.low[k] - high[k][n]), 0.0);
    return dot(gap, gap);
  }

  /// Which children are within the probe's reach.
  PLESIO_FUNCTION static Children near(Probe const& probe, Node const& node) {
    Children found = 0;
    for (int n = 0; n < tree_width; ++n) {
      found |=
          static_cast<Children>(squared_gap(probe, node.low, node.high, n) <= probe.squared_reach)
          << n;
    }
    return found;
  }

  /// The same for points and a probe that is one. It writes all their squared distances, rounded as
  /// in the definition of a pair.
  PLESIO_FUNCTION static Children near(Probe const& probe, Leaf const& leaf, double* squares) {
    Children found = 0;
    for (int n = 0; n < tree_width; ++n) {
      squares[n] = squared_gap(probe, leaf.coordinates, leaf.coordinates, n);
      found |= static_cast<Children>(squares[n] <= probe.squared_reach) << n;
    }
    return found;
  }

  /// Which points are within their own cutoffs of the probe.
  PLESIO_FUNCTION static Children near(Probe const& probe, Leaf const& leaf,
                                       PointCutoff const& cutoff) {
    Children found = 0;
    for (int n = 0; n < tree_width; ++n) {
      double const reach = combined(cutoff.combine, cutoff.radius, leaf.radii[n]) + cutoff.rest;
      found |= static_cast<Children>(squared_gap(probe, leaf.coordinates, leaf.coordinates, n) <=
                                     reach * reach)
               << n;
    }
    return found;
  }

  /// Writes the numbers of some `children` of `parent`, and returns how many they are. It may write
  /// to all of `tree_width` places.
  PLESIO_FUNCTION static int list(Children children, int parent, int* numbers) {
    int count = 0;
    for (; children != 0; children &= children - 1)
      numbers[count++] = parent * tree_width + lowest_bit(children);
    return count;
  }
};

/// The children of node `n` of `level` that have any of `points`, which that node overlaps.
PLESIO_FUNCTION Children children_with(PointRange const& points, int level, int n) {
  int const first = n * tree_width;
  int const begin = max((points.begin >> (tree_bits * level)) - first, 0);
  int const last = min(((points.end - 1) >> (tree_bits * level)) - first, tree_width - 1);
  return (2U << last) - (1U << begin);
}

/// The lowest level above the leaves at which one node has all `points`.
PLESIO_FUNCTION int top_level(PointRange const& points) {
  int level = 1;
  while (node_of(level, points.begin) != node_of(level, points.end - 1)) ++level;
  return level;
}

/// Calls `visit(leaves, count)` for the leaves within reach that have any of `points`, in their
/// order and a list at a time. That call may shorten the reach. The nodes of a list are tested one
/// after another, and not as each is found, so a CPU has no branch to guess for each.
template <class Lanes, class Visit>
PLESIO_FUNCTION void walk_tree(Tree const& tree, PointRange const& points, Probe const& probe,
                               Visit const& visit) {
  int lists[tree_levels][Lanes::list_size];
  PointRange waiting[tree_levels];
  int const top = top_level(points);
  lists[top][0] = node_of(top, points.begin);
  waiting[top] = {0, 1};
  for (int level = top; level <= top;) {
    auto [next, end] = waiting[level];
    int found = 0;
    for (; next < end && found <= Lanes::list_size - tree_width; ++next) {
      int const n = lists[level][next];
      Node const& node = tree.node(level, n);
      Children children = Lanes::near(probe, node) & children_with(points, level, n);
      for (int k = 0; probe.highest_index != INT_MAX && k < tree_width; ++k) {
        children &= ~(static_cast<Children>(node.lowest_indices[k] > probe.highest_index) << k);
      }
      found += Lanes::list(children, n, lists[level - 1] + found);
    }
    waiting[level].begin = next;
    if (found > 0 && level > 1) {
      waiting[--level] = {0, found};
      continue;
    }
    if (found > 0) visit(lists[0], found);
    while (level <= top && waiting[level].begin == waiting[level].end) ++level;
  }
}

/// One of `points` that is likely to be near `x`. Boxes overlap, so of those that hold `x` it takes
/// the one whose middle is nearest.
PLESIO_FUNCTION int point_near(Tree const& tree, PointRange const& points, Vector const& x) {
  int level = top_level(points);
  int n = node_of(level, points.begin);
  for (; level > 0; --level) {
    Node const& node = tree.node(level, n);
    double costs[tree_width]{};
    for (int k = 0; k < 3; ++k) {
      for (int child = 0; child < tree_width; ++child) {
        double const below = node.low[k][child] - x[k];
        double const above = x[k] - node.high[k][child];
        double const outside = max(below, above);
        double const gap = outside + std::fabs(outside);
        costs[child] += 64 * gap * gap + (below - above) * (below - above);
      }
    }
    Children const children = children_with(points, level, n);
    int nearest = lowest_bit(children);
    for (int child = 0; child < tree_width; ++child)
      nearest = (children >> child & 1U) != 0 && costs[child] < costs[nearest] ? child : nearest;
    n = n * tree_width + nearest;
  }
  return max(n * tree_width, points.begin);
}

/// A bound on the squared distance from `x` to any of `points`, counting only some `axes`.
PLESIO_FUNCTION double squared_gap_along(Triple<bool> const& axes, Tree const& tree,
                                         PointRange const& points, Vector const& x) {
  if (points.begin == points.end) return 0;
  Probe probe{x, x, 0, 0};
  for (int k = 0; k < 3; ++k) {
    if (axes[k]) continue;
    probe.low[k] = -DBL_MAX;
    probe.high[k] = DBL_MAX;
  }
  int const level = top_level(points);
  Node const& node = tree.node(level, node_of(level, points.begin));
  double least = HUGE_VAL;
  for (int n = 0; n < tree_width; ++n)
    least = min(least, ScalarLanes::squared_gap(probe, node.low, node.high, n));
  return least;
}

/// Goes through the leaves that have any of some points, into the nearest child of each node first.
class NearestLeaves {
 public:
  PLESIO_FUNCTION NearestLeaves(Tree const& tree, PointRange const& points)
      : tree_(tree), points_(points) {}

  /// The points of the next leaf within reach, or none at the end. The reach may shrink meanwhile.
  /// It passes over the children for which `skips(low, high)` holds.
  template <class Skips>
  PLESIO_FUNCTION PointRange next(Probe const& probe, Skips const& skips) {
    if (top_ == 0) {
      top_ = top_level(points_);
      enter(top_, node_of(top_, points_.begin));
    }
    while (level_ <= top_) {
      int const child = take_nearest(probe);
      if (child >= 0 && is_skipped(child % tree_width, skips)) continue;
      if (child < 0) {
        ++level_;
        node_ /= tree_width;
      } else if (level_ > 1) {
        enter(level_ - 1, child);
      } else {
        return {max(child * tree_width, points_.begin), min((child + 1) * tree_width, points_.end)};
      }
    }
    return {};
  }

 private:
  PLESIO_FUNCTION void enter(int level, int node) {
    level_ = level;
    node_ = node;
    left_[level] = children_with(points_, level, node);
  }

  template <class Skips>
  [[nodiscard]] PLESIO_FUNCTION bool is_skipped(int n, Skips const& skips) const {
    Node const& node = tree_.node(level_, node_);
    return skips(Vector{node.low[0][n], node.low[1][n], node.low[2][n]},
                 Vector{node.high[0][n], node.high[1][n], node.high[2][n]});
  }

  /// Returns -1 if no child of the present node is left.
  PLESIO_FUNCTION int take_nearest(Probe const& probe) {
    Node const& node = tree_.node(level_, node_);
    int nearest = -1;
    double least = 0;
    for (Children left = left_[level_]; left != 0; left &= left - 1) {
      int const n = lowest_bit(left);
      double const gap = ScalarLanes::squared_gap(probe, node.low, node.high, n);
      if (gap > probe.squared_reach || node.lowest_indices[n] > probe.highest_index) {
        left_[level_] &= ~(1U << n);
      } else if (nearest < 0 || gap < least) {
        nearest = n;
        least = gap;
      }
    }
    if (nearest < 0) return -1;
    left_[level_] &= ~(1U << nearest);
    return node_ * tree_width + nearest;
  }

  Tree const& tree_;
  PointRange points_;
  int top_ = 0;
  int level_ = 0;
  int node_ = 0;
  /// Per level: the children that have not been visited.
  Children left_[tree_levels];
};

/// One periodic image of the members.
struct Image {
  Shift shift;
  /// What it adds to their coordinates.
  Vector translation;
  /// How much rounding may change a distance, but for the part that grows with that distance.
  double slack;

  [[nodiscard]] PLESIO_FUNCTION double with_slack(double distance) const {
    return distance + (tree_roundoff * distance + slack);
  }
};

/// Tells which images of one system's members can be near a box.
class ImageRange {
 public:
  /// The periods along each axis, from `first` to `last`. As doubles they cannot overflow.
  struct Periods {
    Vector first;
    Vector last;

    [[nodiscard]] PLESIO_FUNCTION double count() const {
      return (last[0] - first[0] + 1) * (last[1] - first[1] + 1) * (last[2] - first[2] + 1);
    }
  };

  /// Makes it that of `geometry`.
  PLESIO_FUNCTION void serve(Geometry const& geometry) {
    if (&geometry == geometry_) return;
    geometry_ = &geometry;
    geometry::Grid const& grid = geometry.grid;
    shortest_period_ = HUGE_VAL;
    for (int a = 0; a < 3; ++a) {
      for (int k = 0; k < 3; ++k) {
        duals_[a][k] = grid.clampable[k] ? 0 : grid.to_cells[a][k] * grid.periods_per_cell[a];
      }
      dual_lengths_[a] = std::sqrt(dot(duals_[a], duals_[a]));
      if (grid.divisions[a] == 0) continue;
      shortest_period_ =
          min(shortest_period_, grid.divisions[a] * std::sqrt(dot(grid.edges[a], grid.edges[a])));
    }
  }

  [[nodiscard]] PLESIO_FUNCTION Geometry const& geometry() const { return *geometry_; }
  /// Infinite in an open box.
  [[nodiscard]] PLESIO_FUNCTION double shortest_period() const { return shortest_period_; }

  /// Those within `reach` of some wrapped points, which lie between `low` and `high`, and at
  /// most so many periods away.
  [[nodiscard]] PLESIO_FUNCTION Periods near(Vector const& low, Vector const& high, double reach,
                                             double most_periods = HUGE_VAL) const {
    constexpr double margin = 1e-6;
    Periods periods{};
    for (int a = 0; a < 3; ++a) {
      if (geometry_->grid.divisions[a] == 0) continue;
      double const width = min(reach * (1 + margin) * dual_lengths_[a], most_periods) +
                           geometry_->grid.tolerance * dual_lengths_[a] + margin;
      double least = 0;
      double most = 0;
      for (int k = 0; k < 3; ++k) {
        least += min(low[k] * duals_[a][k], high[k] * duals_[a][k]);
        most += max(low[k] * duals_[a][k], high[k] * duals_[a][k]);
      }
      // The corners of a box that lies at a slant may be many periods beyond its points.
      least = max(least, 0.0) - width;
      most = min(most, 1.0) + width;
      if (least < 0) periods.first[a] = std::floor(least);
      if (most >= 1) periods.last[a] = std::floor(most);
    }
    return periods;
  }

  /// Whether no image of the box from `low` to `high` can be within `reach` of a position, which
  /// need not be wrapped.
  [[nodiscard]] PLESIO_FUNCTION bool is_far(Vector const& position, Vector const& low,
                                            Vector const& high, double reach) const {
    constexpr double margin = 1e-6;
    geometry::Grid const& grid = geometry_->grid;
    reach = reach * (1 + margin) + 1e-150;
    Vector offset{};
    bool is_far = false;
    for (int k = 0; k < 3; ++k) {
      is_far |= grid.clampable[k] && max(low[k] - position[k], position[k] - high[k]) > reach;
      offset[k] =
          grid.clampable[k] ? 0 : position[k] - geometry_->origin[k] - (low[k] + high[k]) / 2;
    }
    for (int a = 0; a < 3; ++a) {
      double width = (reach + grid.tolerance) * dual_lengths_[a] + margin;
      for (int k = 0; k < 3; ++k) width += std::fabs(duals_[a][k]) * (high[k] - low[k]) / 2;
      double const along = dot(offset, duals_[a]);
      is_far |= std::fabs(along - std::rint(along)) > width;
    }
    return is_far;
  }

  /// The members themselves. `extent` bounds the sum of two particles' `Wrapped::extent`.
  PLESIO_FUNCTION static Image home(double extent) {
    // Squares of shorter lengths lose digits.
    constexpr double tiny = 1e-150;
    return {{}, {}, tree_roundoff * extent + tiny};
  }

  /// Calls `visit(image)` for all of `periods`.
  template <class Visit>
  PLESIO_FUNCTION void for_each(Periods const& periods, double extent, Visit const& visit) const {
    auto const first = triple_cast<int>(periods.first);
    auto const last = triple_cast<int>(periods.last);
    for (int x = first[0]; x <= last[0]; ++x) {
      for (int y = first[1]; y <= last[1]; ++y) {
        for (int z = first[2]; z <= last[2]; ++z) {
          visit((x | y | z) != 0 ? image({x, y, z}, extent) : home(extent));
        }
      }
    }
  }

 private:
  [[nodiscard]] PLESIO_FUNCTION Image image(Triple<int> const& periods, double extent) const {
    Shift const shift = geometry::to_box_shift(geometry_->grid, periods);
    for (int a = 0; a < 3; ++a) {
      for (int k = 0; k < 3; ++k) extent += std::fabs(shift[a] * geometry_->vectors[a][k]);
    }
    return {shift, combine(shift, geometry_->vectors), home(extent).slack};
  }

  Geometry const* geometry_ = nullptr;
  /// Row a, dotted with a member's coordinates, is from 0 to 1. It is zero on an open axis.
  Triple<Vector> duals_{};
  Vector dual_lengths_{};
  double shortest_period_ = HUGE_VAL;
};

}  // namespace plesio::detail::search
