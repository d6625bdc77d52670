#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace plesio::detail::features {

/// The special partners of some particles, row after row.
struct BondLevels {
  /// Cumulative, so that the last of a row is its length.
  std::vector<std::array<int, 3>> counts;
  std::vector<std::int64_t> partners;
};

/// See `find_special_bonds`.
BondLevels bond_levels(std::vector<std::int64_t> const& ids,
                       std::vector<std::array<std::int64_t, 2>> const& bonds);

}  // namespace plesio::detail::features
