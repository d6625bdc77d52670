#pragma once

// What the kernels of one build tell each other and the host.

#include <cmath>
#include <cstdint>

#include <plesio/detail/list/rows.hpp>
#include <plesio/statistics.hpp>

#include "rules/input_errors.hpp"

namespace plesio::detail::search {

/// How the radii compare with those that a build of fixed capacity was planned for.
struct RadiusCheck {
  /// Whether some radius is still nearly as large as the largest was.
  bool has_large;
  /// Whether some radius is much smaller than the smallest was.
  bool has_smaller;
};

/// The lengths of a compact list's arrays.
struct CompactSizes {
  std::int64_t tiles;
  std::int64_t packs;
  std::int64_t blocks;
  std::int64_t segments;

  PLESIO_FUNCTION CompactSizes& operator+=(CompactSizes const& more) {
    return *this = {tiles + more.tiles, packs + more.packs, blocks + more.blocks,
                    segments + more.segments};
  }

  [[nodiscard]] PLESIO_FUNCTION bool fits(CompactSizes const& capacity) const {
    return tiles <= capacity.tiles && packs <= capacity.packs && blocks <= capacity.blocks &&
           segments <= capacity.segments;
  }
};

struct CompactTotals {
  CompactSizes sizes;
  /// The most blocks that the tiles of one brick share.
  int most_shared;
  /// See `Remembering`.
  int extent_exponent;
};

/// A build starts by setting every byte to zero.
struct Report {
  rules::InputErrors errors;
  /// Of the list that the search finds, and of the list that is then selected from it.
  ListTotals found;
  ListTotals selected;
  /// The size of all hit masks, in quads of 16 bytes, whether or not they were saved.
  std::uint64_t mask_quads;
  /// What the many images in a batch add to a search, counted like `GridStats::crowding`.
  std::uint64_t image_work;
  /// After a search of a tree for the nearest: the exponent of the longest distance plus the bias,
  /// or 0.
  int longest_exponent;
  static constexpr int exponent_bias = 2048;
  /// The rows of a tree that have been found in bundles, or by a CPU's search for scattered
  /// queries.
  int bundled_rows;
  /// The next tile to hand out. Each search leaves it at zero.
  unsigned next_tile;
  /// Set if binning stopped, because it would take long and the list may not fit anyway, or because
  /// its `Gate` was closed. The kernels after it then do nothing.
  bool deferred;
  /// Whether the kernel for sparse cells has done the search at hand.
  bool searched_sparse;
  RadiusCheck radii;
  Filter filter;
  Fill fill;
  CompactTotals compact;

  /// Between that distance and twice as much.
  [[nodiscard]] double longest_distance() const {
    return std::ldexp(2.0, longest_exponent - exponent_bias);
  }
};

}  // namespace plesio::detail::search
