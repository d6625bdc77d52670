#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <atomic>

#include <plesio/detail/dispatch.hpp>

#include <plesio/detail/loops/simd/selection.hpp>

#include "search/backend.hpp"
#include "search/tree.hpp"
#include "simd/kernels.hpp"
#include "spaces/stream.hpp"

namespace plesio::detail::simd {

/// A build on the host. The searches of cells and trees, the fill and the sort use explicit SIMD,
/// and the other steps are the portable ones.
template <class ExecutionSpace>
class SimdBackend final : public search::Backend {
  using Queue = search::Queue;

 public:
  SimdBackend() : Backend({search::Family::simd, false, 0}) {}

  [[nodiscard]] search::CompactForm compact_form(Queue const& queue, search::SearchArgs const& args,
                                                 std::int64_t /*entries*/,
                                                 bool /*mixed*/) const override {
    std::atomic<bool> is_symmetric{true};
    if (args.test.rules.special_levels() != 0) {
      spaces::in_shares("plesio::simd::partners", exec(queue), args.test.rows, rows_per_task,
                        [&](int first, int last) {
                          if (!partners_name_each_other(args, first, last)) is_symmetric = false;
                        });
    }
    if (!is_symmetric && args.takes_leaders)
      throw InvalidInput("in a half VerletList, special partners must name each other alike");
    return {0, staged_blocks, true, is_symmetric};
  }

  [[nodiscard]] LoopKernels loop_kernels(LoopRows const& rows, bool mixed) override {
    return simd::loop_kernels(rows, mixed);
  }

 private:
  static constexpr int tiles_per_task = 16;
  static constexpr int rows_per_task = 512;

  bool run_own(Queue const& queue, search::FamilyStep step) override {
    return std::visit([&](auto const* own) { return launch(queue, *own); }, step);
  }

  template <class Step>
  static bool launch(Queue const& /*queue*/, Step const& /*step*/) {
    return false;
  }

  static bool launch(Queue const& queue, search::Searching const& step) {
    search::SearchOutput const& output = step.output;
    bool const writes = step.pass == search::Pass::write;
    queue.stream.wait();
    if (writes && !output.fills(Fill::search)) return true;
    output.report->filter = Filter::simd;
    if (writes) output.report->fill = Fill::search;
    spaces::in_shares(
        "plesio::simd::search", exec(queue), step.args.i_grid.stats->tiles, tiles_per_task,
        [&](int first, int last) { search_tiles(step.args, step.pass, output, first, last); });
    return true;
  }

  static bool launch(Queue const& queue, search::Expansion const& step) {
    search::SearchOutput const& output = step.output;
    queue.stream.wait();
    Rows const& rows = output.rows;
    if (!rows.holds(output.report->found)) return true;
    if (rows.padded() && output.part.is_first()) {
      spaces::in_shares("plesio::simd::pad", exec(queue), static_cast<int>(rows.table_rows),
                        rows_per_task, [&](int first, int last) { pad(rows, first, last); });
    }
    if (!rows.padded() && output.part.is_first())
      map_pages(queue, rows, output.report->found.pairs);
    if (!output.fills(Fill::masks)) return true;
    output.report->fill = Fill::masks;
    spaces::in_shares("plesio::simd::expand", exec(queue), step.args.i_grid.stats->tiles,
                      tiles_per_task,
                      [&](int first, int last) { expand_tiles(step.args, output, first, last); });
    return true;
  }

  static bool launch(Queue const& queue, search::TreeSearch args) {
    queue.stream.wait();
    if (!args.is_due()) return true;
    if (!args.goes_by_distance() || args.tree.stats->any_moved ||
        (!suits_bundles(args) && args.work.nearest != 1))
      args.work.settled = nullptr;
    args.announce(Filter::simd);
    spaces::in_shares("plesio::simd::tree", exec(queue), args.work.workers, 1,
                      [&](int worker, int /*end*/) { simd::search_tree(args, worker); });
    return true;
  }

  static bool launch(Queue const& queue, search::BallSearch const& args) {
    spaces::in_shares("plesio::simd::balls", exec(queue), args.tasks, rows_per_task / 4,
                      [&](int first, int last) { search_balls(args, first, last); });
    return true;
  }

  static bool launch(Queue const& queue, search::Sorting const& step) {
    spaces::in_shares("plesio::simd::sort", exec(queue), step.rows.size, rows_per_task,
                      [&](int first, int last) { simd::sort_rows(step.rows, first, last); });
    return true;
  }

  static bool launch(Queue const& queue, search::CompactRows const& rows) {
    search::run(queue, rows);
    queue.stream.wait();
    if (!rows.is_complete()) return true;
    search::CompactSizes const& sizes = rows.totals().sizes;
    std::fill_n(rows.packs + sizes.packs, compact::spare_packs, 0);
    spaces::in_shares("plesio::simd::packs", exec(queue), static_cast<int>(sizes.tiles),
                      tiles_per_task, [&](int first, int last) { write_packs(rows, first, last); });
    return true;
  }

  static ExecutionSpace const& exec(Queue const& queue) {
    return spaces::exec_of<ExecutionSpace>(queue.stream);
  }

  /// The rows of a few tiles may lie all over a list. If its memory is new, the first share would
  /// have the system clear most of its huge pages, and hold up the others. So each thread first
  /// takes a part of the pages, by a write that changes nothing.
  static void map_pages(Queue const& queue, Rows const& rows, std::int64_t entries) {
    constexpr int step_bits = 17;
    constexpr int steps_per_task = 8;
    auto const steps = static_cast<int>(entries >> step_bits);
    if (steps < 2 * steps_per_task || concurrency(exec(queue)) == 1) return;
    auto const touch = [](int* place) { threads::HostAtomics::compare_exchange(place, 0, 0); };
    spaces::in_shares("plesio::simd::map_pages", exec(queue), steps, steps_per_task,
                      [&](std::int64_t first, int last) {
                        for (; first < last; ++first) {
                          touch(rows.indices + (first << step_bits));
                          if (rows.shifts != nullptr) touch(rows.shifts + 3 * (first << step_bits));
                        }
                      });
  }

  static void pad(Rows const& rows, int first, int last) {
    for (int i = first; i < last; ++i) {
      int const count = i < rows.size ? rows.counts[i] : 0;
      std::fill_n(rows.indices + rows.at(i, count), rows.capacity - count, no_neighbor);
      if (rows.shifts == nullptr) continue;
      std::fill_n(rows.shifts + 3 * rows.at(i, count), 3 * (rows.capacity - count), 0);
    }
  }
};

}  // namespace plesio::detail::simd
