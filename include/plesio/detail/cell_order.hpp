#pragma once

#include <plesio/detail/arithmetic.hpp>

namespace plesio::detail {

/// The order of cells: by z, then y, then x.
PLESIO_FUNCTION bool cell_precedes(Triple<int> const& a, Triple<int> const& b) {
  if (a[2] != b[2]) return a[2] < b[2];
  return a[1] != b[1] ? a[1] < b[1] : a[0] < b[0];
}

/// The first of some ordered cells that does not precede `where`, or `cells`.
PLESIO_FUNCTION int first_cell_from(Triple<int> const* coordinates, int cells,
                                    Triple<int> const& where) {
  return partition_point(0, cells, [&](int n) { return cell_precedes(coordinates[n], where); });
}

}  // namespace plesio::detail
