#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>

#include <plesio/detail/input/erased.hpp>
#include <plesio/pair.hpp>

namespace plesio::detail {

/// `EdgeViews` without its types.
struct EdgeColumns {
  Integers i;
  Integers j;
  Integers shifts;
  Reals vectors;
  Reals distances;

  [[nodiscard]] PLESIO_FUNCTION bool measures() const {
    return vectors.given() || distances.given();
  }

  PLESIO_FUNCTION void store_lengths(std::int64_t edge, Pair<> const& pair) const {
    for (int k = 0; k < 3 && vectors.given(); ++k) vectors.store(edge, k, pair.vector[k]);
    if (distances.given()) distances.store(edge, 0, std::sqrt(pair.squared_distance));
  }

  /// The edges that the shortest of them holds.
  [[nodiscard]] std::int64_t room() const {
    std::int64_t least = INT64_MAX;
    for (auto const rows : {i.rows, j.rows, shifts.rows, vectors.rows, distances.rows}) {
      if (rows >= 0 && rows < least) least = rows;
    }
    return least;
  }
};

}  // namespace plesio::detail
