#pragma once

#include <cstdint>

#include <plesio/detail/list/listed_rows.hpp>

#include "base/context.hpp"
#include "features/write_edges.hpp"

namespace plesio::detail::python {

/// Writes the entries of a CSR list that are within their cutoffs as edges, if they fit. One kernel
/// does it all, so that measuring them hides behind the stores.
struct EdgeSelection {
  static constexpr int entries_per_block = 2048;

  ListedRows listed;
  std::int64_t entries;
  /// They have no gaps.
  EdgeColumns edges;
  std::int64_t room;
  /// One for each block. The last ends as four times the count, plus two.
  std::uint64_t* sums;
  /// One for each warp.
  int* first_rows;
};

void select_edges(int device, Stream const& stream, EdgeSelection const& selection);

}  // namespace plesio::detail::python
