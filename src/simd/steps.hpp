#pragma once

#include <Kokkos_Core.hpp>

#include "portable/steps.hpp"
#include "simd/cell_search.hpp"

namespace plesio::detail {

/// A build on the host: the portable one, with the binned search in explicit SIMD.
template <class ExecutionSpace>
class SimdSteps final : public PortableSteps<ExecutionSpace> {
 public:
  using PortableSteps<ExecutionSpace>::PortableSteps;

  void search(Job const& job, Algorithm algorithm, Pass pass) override {
    if (algorithm != Algorithm::binned) {
      PortableSteps<ExecutionSpace>::search(job, algorithm, pass);
      return;
    }
    if (!may_run(job, pass)) return;
    int const tiles = job.own.census->tiles;
    Kokkos::parallel_for(pass == Pass::count ? "plesio::simd::count" : "plesio::simd::fill",
                         Kokkos::RangePolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>(
                             this->exec(), 0, divide_up(tiles, +tiles_per_task)),
                         [&](int task) {
                           search_tiles(job, pass, task * tiles_per_task,
                                        min((task + 1) * tiles_per_task, tiles));
                         });
  }

 private:
  static constexpr int tiles_per_task = 32;
};

}  // namespace plesio::detail
