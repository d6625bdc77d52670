#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/detail/kokkos_bridge.hpp>

#include "core/steps.hpp"
#include "portable/all_pairs.hpp"
#include "portable/binning.hpp"
#include "portable/cell_search.hpp"
#include "portable/rows.hpp"

namespace plesio::detail {

/// A build in Kokkos kernels. Its status lives on the host, where reductions and scans leave it.
template <class ExecutionSpace>
class PortableSteps final : public Steps {
 public:
  explicit PortableSteps(ExecutionSpace const& exec) : exec_(exec) {}

  void locate(Job const& job) override {
    status_ = {};
    Kokkos::parallel_reduce("plesio::locate", range(exec_, job.positions.size), Locate{job},
                            status_.survey);
  }

  void bin(Job const& job) override {
    if (failed()) return;
    counting_sort(exec_, job.bins, table(job), job.positions.size);
  }

  void pack(Job const& job) override {
    if (failed()) return;
    order_members(exec_, job.bins.members, job.bins.starts, table(job).size(), job.positions.size);
    status_.tiles = pack_points(exec_, job);
  }

  void search(Job const& job, Algorithm algorithm, Pass pass) override {
    if (failed() || (pass == Pass::fill && !job.rows.can_fill(status_.pairs))) return;
    if (algorithm == Algorithm::all_pairs) {
      search_all_pairs(exec_, job, pass);
    } else if (pass == Pass::count) {
      search_cells<Pass::count>(job);
    } else {
      search_cells<Pass::fill>(job);
    }
  }

  void tally(Job const& job) override {
    if (failed()) return;
    int const size = job.positions.size;
    Status totals{};
    Kokkos::parallel_reduce("plesio::tally", range(exec_, size), RowTotals{job.rows.counts},
                            totals);
    status_.pairs = totals.pairs;
    status_.max_count = totals.max_count;
    if (!job.rows.padded()) write_offsets(exec_, {job.rows.counts, job.rows.offsets, size});
  }

  void finish_table(Job const& job) override {
    if (!failed()) pad_table(exec_, job.rows, job.positions.size);
  }

  Status status() override {
    wait_for(exec_);
    return status_;
  }

  [[nodiscard]] int all_pairs_limit() const override {
    return runs_on_host<ExecutionSpace> ? 16 : 128;
  }

 private:
  [[nodiscard]] bool failed() const { return status_.survey.failed(); }
  [[nodiscard]] CellTable table(Job const& job) const {
    return {status_.survey, job.bins.capacity};
  }

  template <Pass pass>
  void search_cells(Job const& job) const {
    if (job.rules.half) {
      CellSearch<ExecutionSpace, pass, true>(job, status_.survey).launch(exec_, status_.tiles);
    } else {
      CellSearch<ExecutionSpace, pass, false>(job, status_.survey).launch(exec_, status_.tiles);
    }
  }

  ExecutionSpace exec_;
  Status status_{};
};

}  // namespace plesio::detail
