#pragma once

#include <algorithm>

#include "search/tile_frame.hpp"

namespace plesio::detail::simd {

/// Which pairs between the rows of a tile and the candidates of a block lead. See
/// `compact::Leaders`.
class Leads {
 public:
  /// The block starts at the point `first`, and its `image` has a number that much above that of
  /// the tile's own.
  Leads(search::SearchArgs const& args, int tile_first, int first, int image)
      : threshold_(first - 1 - tile_first), rowless_(points_without_rows(args, first)) {
    // A pair leads in the row in which its image has the higher number, so that the faces of the
    // box make no row longer. Within one image it leads in the row of its lower point.
    if (image != 0) threshold_ = image > 0 ? size : -size;
  }

  /// For the point `lane` of the tile. The lower that is, the more they are.
  [[nodiscard]] search::Mask of(int lane) const {
    int const passed = std::max(lane - threshold_, 0);
    return (search::Mask{0} - static_cast<search::Mask>(passed < size)) << (passed & (size - 1)) |
           rowless_;
  }

 private:
  static constexpr int size = search::block_size;

  static search::Mask points_without_rows(search::SearchArgs const& args, int first) {
    rules::PairTest const& test = args.test;
    int const particles = test.j_set.positions.size;
    if (test.rows == particles && !test.rules.has_active) return 0;
    int const count = std::min(particles - first, +size);
    if (test.rules.has_active || count < size)
      return ~search::points_with_rows(args, args.i_grid.indices + first, count) &
             search::first_bits(count);
    int const* const indices = args.i_grid.indices + first;
    search::Mask ghosts = 0;
    for (int n = 0; n < size; ++n)
      ghosts |= static_cast<search::Mask>(indices[n] >= test.rows) << n;
    return ghosts;
  }

  int threshold_;
  search::Mask rowless_;
};

}  // namespace plesio::detail::simd
