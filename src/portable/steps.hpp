#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/detail/kokkos_bridge.hpp>

#include "portable/all_pairs.hpp"
#include "portable/binning.hpp"
#include "portable/cell_search.hpp"
#include "portable/rows.hpp"
#include "search/backend.hpp"

namespace plesio::detail {

/// A build in Kokkos kernels.
template <class ExecutionSpace>
class PortableSteps : public Steps {
 public:
  explicit PortableSteps(ExecutionSpace const& exec) : exec_(exec) {}

  void bin(Job const& job, Depth depth) override {
    Kokkos::parallel_reduce("plesio::locate",
                            range(exec_, max(job.own.positions.size, job.rows.size)), Locate{job},
                            result_at<ExecutionSpace>(&job.own.census->survey));
    if (depth >= Depth::group) counting_sort(exec_, job);
    if (depth == Depth::pack) pack_points(exec_, job);
  }

  void search(Job const& job, Algorithm algorithm, Pass pass) override {
    if (algorithm == Algorithm::binned) {
      pass == Pass::count ? search_cells<Pass::count>(job) : search_cells<Pass::fill>(job);
    } else if (job.extra.any) {
      search_all_pairs<true>(exec_, job, pass);
    } else {
      search_all_pairs<false>(exec_, job, pass);
    }
  }

  void tally(Job const& job) override { tally_rows(exec_, job.rows, &job.status->totals); }

  void finish_table(Job const& job) override {
    if (!runs_on_host<ExecutionSpace> || !job.is_held_back()) pad_table(exec_, job.rows);
  }

  Status status(Job const& job) override { return read_back(exec_, job.status); }

  [[nodiscard]] int all_pairs_limit() const override {
    return runs_on_host<ExecutionSpace> ? 16 : 128;
  }

 protected:
  [[nodiscard]] ExecutionSpace const& exec() const { return exec_; }

 private:
  template <Pass pass>
  void search_cells(Job const& job) const {
    if (job.extra.any) {
      CellSearch<ExecutionSpace, pass, false, true>(job).launch(exec_);
    } else if (job.rules.half) {
      CellSearch<ExecutionSpace, pass, true>(job).launch(exec_);
    } else {
      CellSearch<ExecutionSpace, pass, false>(job).launch(exec_);
    }
  }

  ExecutionSpace exec_;
};

}  // namespace plesio::detail
