#pragma once

// The all-pairs search, which needs no cells and tests in double.

#include <cstdint>

#include "geometry/grid.hpp"
#include "rules/pair_test.hpp"
#include "search/cell_grid.hpp"
#include "search/report.hpp"

namespace plesio::detail::search {

struct AllPairs {
  rules::PairTest test;
  Geometry const* geometry;
  /// Per particle of each set: negative if its position or size is bad.
  int const* i_checks;
  int const* j_checks;
  Rows rows;
  /// Without it the search counts. With it, it fills the rows if they fit.
  Report* report;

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

  /// The portable search, with a thread for each row.
  PLESIO_FUNCTION PLESIO_FLATTEN void operator()(std::int64_t n) const {
    auto const i = static_cast<int>(n);
    if (report != nullptr && !rows.holds(report->found)) return;
    if (report != nullptr && i == 0) report->fill = Fill::search;
    if (!has_row(i)) return;
    Vector const xi = test.i_set.positions(i);
    int found = 0;
    for (int j = begin(i); j < end(); ++j) {
      for_each_entry(i, xi, j, [&](int entry, Shift const& shift) {
        if (report != nullptr) rows.store(rows.at(i, found), entry, shift);
        ++found;
      });
    }
    rows.counts[i] = found;
  }
};

}  // namespace plesio::detail::search
