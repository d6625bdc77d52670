#pragma once

// A warp walks a tree. In each step, eight lanes test the children of a node or the points of a
// leaf, so it takes four of those at a time.

#include "cuda/device/warp.cuh"
#include "search/tree_walk.hpp"

namespace plesio::detail::cuda {

/// One walk can go through so many ranges of points, which have the numbers of *slots*.
inline constexpr int walk_slots = 16;

/// What a walk has shown to one lane.
struct Sighting {
  /// Whether the walk is still under way.
  bool is_step;
  bool has_point;
  int slot;
  int point;
};

class WarpWalk {
  static constexpr int groups = warp_size / search::tree_width;

 public:
  /// The deepest nodes are on top of their stack, so it has one step's children of each depth.
  struct Memory {
    search::PointRange points[walk_slots];
    unsigned nodes[warp_size * (search::tree_levels - 1)];
    unsigned leaves[warp_size + groups];
  };

  /// Each lane gives the `points` of the slot with its number, which may be none.
  __device__ WarpWalk(search::Tree const& tree, Memory& memory, search::PointRange const& points)
      : tree_(tree), memory_(memory) {
    bool const has_points = points.begin < points.end;
    unsigned const roots = ballot(has_points);
    nodes_ = __popc(roots);
    __syncwarp();
    if (!has_points) return;
    int const level = search::top_level(points);
    memory.points[lane_index()] = points;
    memory.nodes[nodes_ - 1 - lanes_before(roots)] =
        node_entry(lane_index(), level, search::node_of(level, points.begin));
  }

  /// Goes on to the next leaves, through the children for which `is_near(slot, node, child)` holds.
  /// Lower points tend to come first.
  template <class IsNear>
  __device__ Sighting next(IsNear const& is_near) {
    int const group = lane_index() / search::tree_width;
    int const child = lane_index() % search::tree_width;
    for (__syncwarp(); leaves_ < groups && nodes_ > 0; __syncwarp()) {
      unsigned const entry = memory_.nodes[max(nodes_ - 1 - group, 0)];
      auto const slot = static_cast<int>(entry % walk_slots);
      auto const level = static_cast<int>(entry / walk_slots % level_codes);
      auto const n = static_cast<int>(entry / (walk_slots * level_codes));
      search::PointRange const points = memory_.points[slot];
      int const number = n * search::tree_width + child;
      bool const goes_on = group < nodes_ && number >= search::node_of(level - 1, points.begin) &&
                           number <= search::node_of(level - 1, points.end - 1) &&
                           is_near(slot, tree_.node(level, n), child);
      unsigned const to_nodes = ballot(goes_on && level > 1);
      unsigned const to_leaves = ballot(goes_on && level == 1);
      nodes_ = max(nodes_ - groups, 0) + __popc(to_nodes);
      leaves_ += __popc(to_leaves);
      __syncwarp();
      if (goes_on && level > 1)
        memory_.nodes[nodes_ - 1 - lanes_before(to_nodes)] = node_entry(slot, level - 1, number);
      if (goes_on && level == 1)
        memory_.leaves[leaves_ - 1 - lanes_before(to_leaves)] =
            number * unsigned{walk_slots} + slot;
    }
    if (leaves_ == 0) return {};
    unsigned const entry = memory_.leaves[max(leaves_ - 1 - group, 0)];
    auto const slot = static_cast<int>(entry % walk_slots);
    int const point = static_cast<int>(entry / walk_slots) * search::tree_width + child;
    search::PointRange const points = memory_.points[slot];
    bool const has_point = group < leaves_ && point >= points.begin && point < points.end;
    leaves_ = max(leaves_ - groups, 0);
    return {true, has_point, slot, point};
  }

 private:
  static constexpr unsigned level_codes = 16;

  /// The lowest level of nodes leaves 8 bits free.
  __device__ static unsigned node_entry(int slot, int level, int n) {
    return (n * level_codes + level) * walk_slots + slot;
  }

  search::Tree const& tree_;
  Memory& memory_;
  int nodes_ = 0;
  int leaves_ = 0;
};

/// As `ScalarLanes::squared_gap`, in fewer instructions and with another rounding.
__device__ inline double squared_gap(Vector const& low, Vector const& high, Vector const& other_low,
                                     Vector const& other_high) {
  double sum = 0;
  for (int k = 0; k < 3; ++k) {
    double const above = other_low[k] - high[k];
    double const below = low[k] - other_high[k];
    double const gap = __double2hiint(above) >= 0 ? above : below;
    if (__double2hiint(gap) >= 0) sum = fma(gap, gap, sum);
  }
  return sum;
}

__device__ inline Vector corner(search::Coordinates all, int child) {
  return {__ldg(&all[0][child]), __ldg(&all[1][child]), __ldg(&all[2][child])};
}

}  // namespace plesio::detail::cuda
