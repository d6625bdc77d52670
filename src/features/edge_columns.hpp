#pragma once

#include <cstdint>
#include <initializer_list>

#include <plesio/detail/input/columns.hpp>
#include <plesio/detail/input/edge_sources.hpp>
#include <plesio/detail/list/keep_mask.hpp>
#include <plesio/detail/list/list_state.hpp>

namespace plesio::detail::features {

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

  /// The edges that the shortest of them holds.
  [[nodiscard]] std::int64_t room() const {
    std::int64_t least = INT64_MAX;
    for (auto const rows : {i.rows, j.rows, shifts.rows, vectors.rows, distances.rows}) {
      if (rows >= 0 && rows < least) least = rows;
    }
    return least;
  }
};

/// The entries of a list that become edges, and where those of each row start. Without marks, all
/// do.
struct KeptEdges {
  KeepMask kept;
  std::int64_t const* offsets;
};

/// Throws `InvalidInput` unless `columns` can be filled from `sources` and a list of `shape`.
void check_edges(EdgeColumns const& columns, EdgeSources const& sources, ListShape const& shape,
                 bool shifts, std::int64_t pairs);

}  // namespace plesio::detail::features
