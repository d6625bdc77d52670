#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/detail/kokkos_bridge.hpp>

#include "geometry/images.hpp"
#include "search/backend.hpp"

namespace plesio::detail {

/// The portable all-pairs search: a thread per row, all in double.
template <bool ruled, class ExecutionSpace>
void search_all_pairs(ExecutionSpace const& exec, Job const& job, Pass pass) {
  Kokkos::parallel_for(
      pass == Pass::count ? "plesio::all_pairs::count" : "plesio::all_pairs::fill",
      range(exec, job.rows.size), KOKKOS_LAMBDA(int i) {
        if (!may_run(job, pass) || !job.has_row(i) || !is_binned(job.own.bins, i)) return;
        Vector const xi = job.own.positions(i);
        int found = 0;
        for (int j = job.halves_by_index() ? i : 0; j < job.other.positions.size; ++j) {
          for_each_image<ruled>(job, i, xi, j, [&](int entry, Shift const& shift) {
            if (pass == Pass::fill && job.rows.has_column(found)) {
              job.rows.store(job.rows.at(i, found), entry, shift);
            }
            ++found;
          });
        }
        job.rows.counts[i] = found;
      });
}

}  // namespace plesio::detail
