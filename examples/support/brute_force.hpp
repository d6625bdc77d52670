#pragma once

// The reference that every fast path is checked against. It shares no code with the library: it has
// no cells, no lattice reduction and no float, and spells out the definition of a neighbor again.

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <plesio/io/snapshot.hpp>
#include <plesio/options.hpp>

namespace plesio::support {

/// A neighbor, its shift and its special level: j, Sa, Sb, Sc, level.
using Entry = std::array<int, 5>;
using Row = std::vector<Entry>;

/// Each row, sorted, for the `half`, `strict` and `shifts` of `options`; shifts are 0 if that is
/// off. Takes quadratic time, on Kokkos's default execution space. If a first and an end are
/// `wanted`, the other rows stay empty.
std::vector<Row> brute_force(io::Snapshot const& snapshot, double cutoff, Options const& options,
                             std::optional<std::pair<int, int>> const& wanted = {});

/// Makes `snapshot` what a build from float positions sees.
inline void round_to_float(io::Snapshot& snapshot) {
  for (auto& position : snapshot.positions) {
    for (double& x : position.values) {
      // GCC 12 drops the rounding when it vectorizes the two conversions.
      auto const volatile rounded = static_cast<float>(x);
      x = rounded;
    }
  }
}

/// The rows of a list in host memory, in their stored order.
template <class List>
std::vector<Row> rows_of(List const& list) {
  std::vector<Row> rows(list.size());
  for (int i = 0; i < list.size(); ++i) {
    rows[i].reserve(list.count(i));
    for (int k = 0; k < list.count(i); ++k) {
      Shift const s = list.options().shifts ? list.shift(i, k) : Shift{};
      rows[i].push_back({list.neighbor(i, k), s[0], s[1], s[2], list.special(i, k)});
    }
  }
  return rows;
}

/// Describes the first pair that only one of `found`, in any order, and `expected` has.
std::optional<std::string> first_difference(std::vector<Row> found,
                                            std::vector<Row> const& expected);

}  // namespace plesio::support
