#pragma once

// The all-pairs search, which needs no cells and tests in double.

#include "geometry/images.hpp"
#include "rules/pair_test.hpp"
#include "search/cell_grid.hpp"
#include "search/rows.hpp"

namespace plesio::detail::search {

struct AllPairs {
  rules::PairTest test;
  Geometry const* geometry;
  /// Per particle of each set: negative if its position or size is bad.
  int const* i_checks;
  int const* j_checks;

  [[nodiscard]] PLESIO_FUNCTION bool has_row(int i) const {
    return test.has_row(i) && i_checks[i] >= 0;
  }

  /// The first candidate of row `i`, and the end of them.
  [[nodiscard]] PLESIO_FUNCTION int begin(int i) const {
    return test.rules.halves_by_index() ? i : 0;
  }
  [[nodiscard]] PLESIO_FUNCTION int end() const { return test.j_set.positions.size; }

  /// Calls `visit(entry, shift)` for each image of `j` that row `i`, at `xi`, holds.
  template <class Visit>
  PLESIO_FUNCTION void for_each_entry(int i, Vector const& xi, int j, Visit const& visit) const {
    if (j_checks[j] < 0) return;
    Vector const xj = test.j_set.positions(j);
    geometry::for_each_near_image(geometry->grid, xi, xj, [&](Shift const& shift) {
      if (!test.is_pair(i, j, shift, base::displacement(geometry->vectors, xi, xj, shift))) {
        return;
      }
      int const entry = test.special_entry(*geometry, i, j, shift);
      if (entry != no_neighbor) visit(entry, shift);
    });
  }
};

}  // namespace plesio::detail::search
