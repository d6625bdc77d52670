#pragma once

#include <cstdint>

#include <plesio/detail/columns.hpp>
#include <plesio/detail/edge_sources.hpp>
#include <plesio/detail/scope.hpp>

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
};

/// Throws `InvalidInput` unless `columns` can be filled from `sources` and a list of `scope`.
void check_edges(EdgeColumns const& columns, EdgeSources const& sources, Scope const& scope,
                 bool shifts, std::int64_t pairs);

}  // namespace plesio::detail
