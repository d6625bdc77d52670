#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/context.hpp"

namespace plesio::detail::features {

/// The special partners of some particles, row after row.
struct BondLevels {
  /// Cumulative, so that the last of a row is its length.
  std::vector<std::array<int, 3>> counts;
  std::vector<std::int64_t> partners;
  /// The length of the longest row.
  int width = 0;
};

/// See `find_special_bonds`. It throws `OutOfMemory` at the first row that makes the table of
/// partners too wide for `allocator`.
BondLevels bond_levels(Allocator const& allocator, std::vector<std::int64_t> const& ids,
                       std::vector<std::array<std::int64_t, 2>> const& bonds);

}  // namespace plesio::detail::features
