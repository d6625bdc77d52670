#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <memory>

#include <plesio/detail/dispatch.hpp>

#include "portable/kernels.hpp"
#include "search/tree.hpp"
#include "simd/compact_kernels.hpp"
#include "simd/kernels.hpp"
#include "spaces/stream.hpp"

namespace plesio::detail::simd {

/// A build on the host. The searches of cells and trees, the fill and the sort use explicit SIMD,
/// and the other steps are the portable ones.
template <class ExecutionSpace>
class SimdBackend final : public search::Backend {
  using Queue = search::Queue;

 public:
  [[nodiscard]] search::DeviceTraits traits() const override {
    return {search::Family::simd, false, 0};
  }

  void bin(Queue const& queue, search::BinArgs const& args) override {
    portable_->bin(queue, args);
  }

  bool search(Queue const& queue, search::SearchArgs const& args, Filter /*filter*/,
              search::Pass pass, search::SearchOutput const& output) override {
    bool const writes = pass == search::Pass::write;
    queue.stream.wait();
    if (writes && !output.fills(Fill::search)) return false;
    output.report->filter = Filter::simd;
    if (writes) output.report->fill = Fill::search;
    spaces::in_shares("plesio::simd::search", exec(queue), args.i_grid.stats->tiles, tiles_per_task,
                      [&](int first, int last) { search_tiles(args, pass, output, first, last); });
    return false;
  }

  void expand(Queue const& queue, search::SearchArgs const& args,
              search::SearchOutput const& output) override {
    queue.stream.wait();
    Rows const& rows = output.rows;
    if (!rows.holds(output.report->found)) return;
    if (rows.padded() && output.part.is_first()) {
      spaces::in_shares("plesio::simd::pad", exec(queue), static_cast<int>(rows.table_rows),
                        rows_per_task, [&](int first, int last) { pad(rows, first, last); });
    }
    if (!output.fills(Fill::masks)) return;
    output.report->fill = Fill::masks;
    spaces::in_shares("plesio::simd::expand", exec(queue), args.i_grid.stats->tiles, tiles_per_task,
                      [&](int first, int last) { expand_tiles(args, output, first, last); });
  }

  void count_all_pairs(Queue const& queue, search::AllPairs const& args,
                       Rows const& rows) override {
    portable_->count_all_pairs(queue, args, rows);
  }

  void fill_all_pairs(Queue const& queue, search::AllPairs const& args, Rows const& rows,
                      search::Report* report) override {
    portable_->fill_all_pairs(queue, args, rows, report);
  }

  bool search_tree(Queue const& queue, search::TreeSearch const& args) override {
    queue.stream.wait();
    if (!args.is_due()) return true;
    args.announce(Filter::simd);
    spaces::in_shares("plesio::simd::tree", exec(queue), args.work.workers, 1,
                      [&](int worker, int /*end*/) { simd::search_tree(args, worker); });
    return true;
  }

  void scan_counts(Queue const& queue, Rows const& rows, ListTotals* totals) override {
    portable_->scan_counts(queue, rows, totals);
  }

  void sort_rows(Queue const& queue, Rows const& rows, Totals const& /*totals*/) override {
    spaces::in_shares("plesio::simd::sort", exec(queue), rows.size, rows_per_task,
                      [&](int first, int last) { simd::sort_rows(rows, first, last); });
  }

  [[nodiscard]] search::CompactForm compact_form(Queue const& queue,
                                                 search::SearchArgs const& args) const override {
    return {0, true, concurrency(exec(queue)) == 1 && partners_name_each_other(args)};
  }

  void write_compact(Queue const& queue, search::CompactRows const& rows) override {
    portable_->write_compact(queue, rows);
    queue.stream.wait();
    if (!rows.is_complete()) return;
    search::CompactSizes const& sizes = rows.totals().sizes;
    rows.packs[sizes.packs] = 0;
    spaces::in_shares("plesio::simd::packs", exec(queue), static_cast<int>(sizes.tiles),
                      tiles_per_task, [&](int first, int last) { write_packs(rows, first, last); });
  }

  [[nodiscard]] LoopKernels loop_kernels(LoopRows const& rows, bool mixed) override {
    return simd::loop_kernels(rows, mixed);
  }

 private:
  static constexpr int tiles_per_task = 16;
  static constexpr int rows_per_task = 512;

  static ExecutionSpace const& exec(Queue const& queue) {
    return spaces::exec_of<ExecutionSpace>(queue.stream);
  }

  static void pad(Rows const& rows, int first, int last) {
    for (int i = first; i < last; ++i) {
      int const count = i < rows.size ? rows.counts[i] : 0;
      std::fill_n(rows.indices + rows.at(i, count), rows.capacity - count, no_neighbor);
      if (rows.shifts == nullptr) continue;
      std::fill_n(rows.shifts + 3 * rows.at(i, count), 3 * (rows.capacity - count), 0);
    }
  }

  std::unique_ptr<search::Backend> portable_ = portable::make_backend<ExecutionSpace>();
};

}  // namespace plesio::detail::simd
