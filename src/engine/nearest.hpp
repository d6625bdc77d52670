#pragma once

#include <plesio/detail/marks.hpp>

#include "geometry/separations.hpp"
#include "search/rows.hpp"

namespace plesio::detail {

/// Which entries of a CSR list to keep. It must have shifts if any box is periodic.
struct Nearest {
  Rows source;
  Separations separations;
  int wanted;
  Marks marks;
  /// Whether a predicate has set the marks, so that only those entries compete.
  bool marked;
  /// Room for each entry's squared distance.
  double* squares;
};

/// Queues the kernels that mark the wanted nearest entries of each row.
template <class ExecutionSpace>
void mark_nearest(ExecutionSpace const& exec, Nearest const& nearest);

}  // namespace plesio::detail
