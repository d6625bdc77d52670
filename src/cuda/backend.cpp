#include "cuda/compact/staged_launcher.hpp"
#include "cuda/fill/fill_order.hpp"
#include "cuda/launch/launcher.hpp"

namespace plesio::detail::cuda {
namespace {

using search::Queue;

constexpr std::int64_t warp_size = 32;

class NativeBackend final : public search::Backend {
 public:
  explicit NativeBackend(Launcher& launcher)
      : Backend({search::Family::cuda, true, launcher.architecture()}),
        launcher_(launcher),
        loops_(launcher) {}

  /// Few particles get small bricks, so that more of the device has work. So do long rows in
  /// double, so that their candidates fit into shared memory with a loop's data.
  [[nodiscard]] search::CompactForm compact_form(Queue const& /*queue*/,
                                                 search::SearchArgs const& args,
                                                 std::int64_t entries, bool mixed) const override {
    constexpr std::int64_t long_row = 512;
    bool const is_small = args.i_grid.positions.size < launcher_.resident_threads() / 2 ||
                          (!mixed && entries >= long_row * args.test.rows);
    return {is_small ? kernels::most_brick_tiles / 2 : kernels::most_brick_tiles,
            compact::most_segment_blocks, false, false};
  }

  [[nodiscard]] LoopKernels loop_kernels(LoopRows const& rows, bool /*mixed*/) override {
    loops_.describe(rows.compact);
    return {nullptr, 0, &loops_};
  }

 private:
  bool run_own(Queue const& queue, search::FamilyStep step) override {
    if (auto const* const* tree = std::get_if<search::TreeSearch const*>(&step)) {
      if ((*tree)->work.nearest == 0 && (*tree)->work.bundle != warp_size) return false;
    }
    return std::visit(
        [&](auto const* own) {
          constexpr bool is_own = !std::is_same_v<decltype(own), search::BallSearch const*>;
          if constexpr (is_own) launch(queue, *own);
          return is_own;
        },
        step);
  }

  void launch(Queue const& queue, search::BinStep const& step) {
    auto const& [args, preparation] = step;
    // The spare threads cut the tiles of a small system while the others pack its points.
    constexpr int spare_threads = 512;
    int const threads = args.input.limits.particles + spare_threads;
    launcher_.launch(threads <= launcher_.resident_threads() / 2 ? kernels::bin_few : kernels::bin,
                     Grid::cooperative, threads, queue, {args, queue.scratch, preparation});
  }

  void launch(Queue const& queue, search::Searching const& step) {
    auto const& [args, output, pass, filter, totals] = step;
    auto const& by_cutoffs =
        filter == Filter::tensor ? kernels::search_tensor : kernels::search_scalar;
    if (args.tries_sparse && pass != search::Pass::write) {
      launcher_.launch(kernels::search_sparse, Grid::resident, args.i_grid.positions.size, queue,
                       {args, output, pass, {}, totals});
    }
    PlannedTiles const plans =
        pass != search::Pass::write ? plan_tiles(queue, args, output) : PlannedTiles{};
    // Only the device knows the number of tiles. There may be one for each particle.
    launcher_.launch(by_cutoffs[static_cast<int>(search::cutoffs_of(args.test.rules))],
                     Grid::resident, warp_size * args.i_grid.positions.size, queue,
                     {args, output, pass, plans, totals});
    if (pass != search::Pass::write && args.test.rules.dropped_levels != 0) {
      edit_special_pairs(kernels::drop_special, queue, args, output);
    }
  }

  void launch(Queue const& queue, search::Expansion const& step) {
    auto const& [args, output] = step;
    Rows const& rows = output.rows;
    auto const& plain = rows.padded() ? kernels::expand_table : kernels::expand_csr;
    auto const& shifted = rows.padded() ? kernels::expand_table_shifts : kernels::expand_csr_shifts;
    bool const by_lines = may_fill_by_lines(args.i_grid, output);
    int const points = rows.padded() && !by_lines ? 0 : args.i_grid.positions.size;
    launcher_.launch(rows.shifts != nullptr ? shifted : plain, Grid::covering,
                     max<std::int64_t>(rows.padded() ? rows.table_rows : 0, points), queue,
                     {args.i_grid, args.j_grid, output});
    if (by_lines) {
      launcher_.launch(kernels::transpose_table, Grid::resident,
                       rows.table_rows * (rows.capacity / warp_size), queue,
                       {args.i_grid, args.j_grid, output});
    }
    if (args.test.rules.flagged_levels != 0) {
      edit_special_pairs(kernels::flag_special, queue, args, output);
    }
  }

  void launch(Queue const& queue, search::AllPairs const& step) {
    std::int64_t const lanes = toolkit::tuning_for(launcher_.architecture()).threads_per_particle;
    launcher_.launch(step.report != nullptr ? kernels::fill_all_pairs : kernels::count_all_pairs,
                     Grid::covering, lanes * step.rows.size, queue, step);
  }

  void launch(Queue const& queue, search::Counting const& step) {
    launcher_.launch(kernels::take_census, Grid::resident, step.columns.positions.size / 8, queue,
                     step);
  }

  void launch(Queue const& queue, search::TreeBuild const& step) {
    build_tree(launcher_, queue, step);
  }

  /// The rows of a bundle must lie close together, and go by their distances alone. With few rows,
  /// a warp for each is sooner done.
  [[nodiscard]] static bool suits_bundles(search::TreeSearch const& step) {
    constexpr int fewest_rows = 1 << 14;
    return step.goes_by_distance() && step.work.settled != nullptr &&
           step.work.tasks >= max(fewest_rows, step.test.j_set.positions.size / 4);
  }

  void launch(Queue const& queue, search::TreeSearch step) {
    if (suits_bundles(step)) {
      bundle_nearest(launcher_, queue, step);
    } else {
      step.work.settled = nullptr;
    }
    bool const is_general =
        step.test.rules.queries || step.test.rules.cutoff < HUGE_VAL || step.nearest_image.applies;
    auto const& nearest = is_general ? kernels::tree_nearest_general : kernels::tree_nearest;
    launcher_.launch(step.work.nearest > 0 ? nearest : kernels::tree_pairs, Grid::covering,
                     warp_size * step.work.workers, queue, step);
  }

  void launch(Queue const& queue, search::Scanning const& step) {
    // A thread takes several counts, and a barrier among few blocks is quicker.
    launcher_.launch(kernels::scan_counts, step.rows.padded() ? Grid::resident : Grid::cooperative,
                     step.rows.size / 7, queue, {step.rows, step.totals, queue.scratch});
  }

  void launch(Queue const& queue, search::Sorting const& step) {
    Rows const& rows = step.rows;
    Totals const& totals = step.totals;
    int const variant = rows.shifts != nullptr ? 1 : 0;
    auto const sort = [&](Kernel<Rows> const& kernel) {
      launcher_.launch(kernel, Grid::resident, warp_size * rows.size, queue, rows);
    };
    if (rows.shifts != nullptr) {
      sort(kernels::sort_short_rows_shifts);
    } else if (totals.pairs <= std::int64_t{rows.size} * kernels::tiny_row / 2) {
      launcher_.launch(kernels::sort_tiny_rows, Grid::covering, rows.size, queue, rows);
    } else {
      launcher_.launch(kernels::sort_short_rows[rows.padded() ? 1 : 0], Grid::covering,
                       std::int64_t{kernels::sorting_team} * rows.size, queue, rows);
    }
    if (totals.max_count > kernels::short_row) sort(kernels::sort_medium_rows[variant]);
    if (totals.max_count <= kernels::medium_row) return;
    launcher_.launch(kernels::sort_long_rows[variant], Grid::cooperative,
                     launcher_.resident_threads(), queue, {rows, queue.scratch});
  }

  void launch(Queue const& queue, search::CompactRows const& rows) {
    // Only the device knows the number of tiles. Most have more points than this.
    constexpr int usual_tile = 16;
    launcher_.launch(kernels::form_bricks, Grid::resident,
                     rows.args.i_grid.positions.size / usual_tile, queue, rows);
    if (rows.capacity.tiles == 0) return;
    launcher_.launch(kernels::pack_bricks, Grid::covering,
                     rows.capacity.tiles / rows.brick_tiles * kernels::most_brick_tiles * warp_size,
                     queue, rows);
    if (rows.args.test.rules.flagged_levels == 0) return;
    launcher_.launch(kernels::flag_packs, Grid::covering,
                     rows.capacity.tiles * search::tile_size / kernels::special_rows * warp_size,
                     queue, rows);
  }

  /// Plans as many tiles as the scratch memory holds. In a small system each warp of the search has
  /// at most one tile, and another kernel would only add its latency.
  PlannedTiles plan_tiles(Queue const& queue, search::SearchArgs const& args,
                          search::SearchOutput const& output) {
    if (args.i_grid.positions.size < launcher_.resident_threads() / 4) return {};
    PlannedTiles const plans{static_cast<TileGroup*>(output.scratch.memory),
                             static_cast<int>(output.scratch.bytes / sizeof(TileGroup))};
    launcher_.launch(kernels::plan_tiles, Grid::covering, warp_size * plans.count, queue,
                     {args, plans, output.report});
    return plans;
  }

  void edit_special_pairs(Kernel<SearchParameters> const& kernel, Queue const& queue,
                          search::SearchArgs const& args, search::SearchOutput const& output) {
    launcher_.launch(kernel, Grid::covering,
                     warp_size * divide_up(args.i_grid.positions.size, +kernels::special_rows),
                     queue, {args, output, search::Pass::save, {}, nullptr});
  }

  Launcher& launcher_;
  BrickLauncher loops_;
};

}  // namespace

std::unique_ptr<search::Backend> make_backend(int device) {
  return std::make_unique<NativeBackend>(Launcher::of(device));
}

}  // namespace plesio::detail::cuda
