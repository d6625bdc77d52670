#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "search/all_pairs.hpp"

namespace plesio::detail::portable {

/// The portable all-pairs search: a thread per row. With a `report` it fills, and otherwise counts.
struct SearchAllPairs {
  search::AllPairs pairs;
  Rows rows;
  search::Report* report;

  KOKKOS_FUNCTION PLESIO_FLATTEN void operator()(std::int64_t n) const {
    auto const i = static_cast<int>(n);
    if (report != nullptr && !rows.holds(report->found)) return;
    if (report != nullptr && i == 0) report->fill = Fill::search;
    if (!pairs.has_row(i)) return;
    Vector const xi = pairs.test.i_set.positions(i);
    int found = 0;
    for (int j = pairs.begin(i); j < pairs.end(); ++j) {
      pairs.for_each_entry(i, xi, j, [&](int entry, Shift const& shift) {
        if (report != nullptr) rows.store(rows.at(i, found), entry, shift);
        ++found;
      });
    }
    rows.counts[i] = found;
  }
};

}  // namespace plesio::detail::portable
