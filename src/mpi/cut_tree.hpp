#pragma once

#include <cmath>

#include <plesio/detail/arithmetic.hpp>

#include "mpi/decomposition.hpp"

namespace plesio::detail::mpi {

/// A grid whose cuts may lie anywhere. The box is cut into slabs along the third axis, each slab
/// into columns along the second, and each column into sub-domains along the first.
struct CutTree {
  Triple<int> grid;
  /// What turned places into lengths when the cuts were chosen. Cuts thus follow a strained box.
  Vector scales;
  /// In rising order for each node, level after level: one fewer than there are ranks.
  double const* cuts;

  /// What the cuts along each axis are compared with. They are tilted a little, so that they can
  /// divide a plane of a crystal.
  [[nodiscard]] PLESIO_FUNCTION Vector keys(Decomposition const& box, Vector const& x) const {
    Vector lengths = box.place(x);
    for (int a = 0; a < 3; ++a) {
      lengths[a] =
          multiply(scales[a], box.periodic[a] ? lengths[a] - std::floor(lengths[a]) : lengths[a]);
    }
    constexpr double tilt = 0x1p-12;
    return {dot(lengths, {1, tilt, tilt * tilt}), dot(lengths, {tilt * tilt, 1, tilt}),
            dot(lengths, {tilt, tilt * tilt, 1})};
  }

  /// Where the cuts of one node along `axis` start. Nodes are numbered from 0 on each level.
  [[nodiscard]] PLESIO_FUNCTION int first_cut(int axis, int node) const {
    int nodes = 1;
    for (int a = 2; a > axis; --a) nodes *= grid[a];
    return nodes - 1 + node * (grid[axis] - 1);
  }

  /// The child of `node` that holds `key`. Those of the last level are the ranks.
  [[nodiscard]] PLESIO_FUNCTION int child(int axis, int node, double key) const {
    double const* const own = cuts + first_cut(axis, node);
    return node * grid[axis] +
           partition_point(0, grid[axis] - 1, [&](int n) { return own[n] <= key; });
  }

  [[nodiscard]] PLESIO_FUNCTION int owner(Vector const& all_keys) const {
    return child(0, child(1, child(2, 0, all_keys[2]), all_keys[1]), all_keys[0]);
  }
};

}  // namespace plesio::detail::mpi
