#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/detail/kokkos_bridge.hpp>

#include "core/images.hpp"
#include "core/steps.hpp"

namespace plesio::detail {

/// The portable all-pairs search: a thread per row, all in double.
template <class ExecutionSpace>
void search_all_pairs(ExecutionSpace const& exec, Job const& job, Pass pass) {
  Kokkos::parallel_for(
      pass == Pass::count ? "plesio::all_pairs::count" : "plesio::all_pairs::fill",
      range(exec, job.positions.size), KOKKOS_LAMBDA(int i) {
        Vector const xi = job.positions(i);
        int found = 0;
        for (int j = job.rules.half ? i : 0; j < job.positions.size; ++j) {
          for_each_image(job, i, xi, j, [&](Shift const& shift) {
            if (pass == Pass::fill && job.rows.has_column(found)) {
              job.rows.store(job.rows.at(i, found), j, shift);
            }
            ++found;
          });
        }
        job.rows.counts[i] = found;
      });
}

}  // namespace plesio::detail
