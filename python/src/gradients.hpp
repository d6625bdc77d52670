#pragma once

#include <cstdint>

#include <plesio/detail/input/erased.hpp>

#include "base/context.hpp"
#include "search/edge_columns.hpp"

namespace plesio::detail::python {

/// Turns the gradients by the edges' vectors and lengths into those by the positions and cells.
struct PullBack {
  /// Without gaps, with indices of 64 bits and shifts of 32. It has the vectors if there is a
  /// gradient `by_lengths`, and the shifts if there is one `by_cells`.
  EdgeColumns edges;
  /// Either may be left out. All reals but `by_cells` have one type.
  Reals by_vectors;
  Reals by_lengths;
  /// Per particle. Without it, all have the first cell.
  Integers system;

  /// These are added to. The threads of a GPU would queue up for one cell, so they spread over
  /// some `copies` of all cells, which are doubles.
  Reals by_positions;
  double* by_cells;
  std::int64_t copies;
  std::int64_t cells;
};

/// One thread of a CPU does this, so that the sums are always the same.
void pull_back(Stream const& stream, PullBack const& step);

}  // namespace plesio::detail::python
