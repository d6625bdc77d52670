// The portable kernels of the steps that other families may have their own for.

#include <Kokkos_Core.hpp>

#include "portable/binning.hpp"
#include "portable/compact_list.hpp"
#include "portable/expand.hpp"
#include "portable/measure.hpp"
#include "portable/rows.hpp"
#include "portable/search.hpp"
#include "portable/sort.hpp"
#include "portable/special_pairs.hpp"
#include "portable/tree.hpp"
#include "search/all_pairs.hpp"

namespace plesio::detail::portable {
namespace {

template <class ExecutionSpace>
struct FamilySteps {
  ExecutionSpace const& exec;
  search::Queue const& queue;

  void operator()(search::BinStep const* step) const {
    if (step->preparation.stats != nullptr) search::run(queue, step->preparation);
    if (step->args.input.limits.particles == 0) return;
    if constexpr (runs_on_host<ExecutionSpace>) {
      if (concurrency(exec) == 1) return Binner<ExecutionSpace, true>(queue, step->args).run();
    }
    Binner<ExecutionSpace, false>(queue, step->args).run();
  }

  void operator()(search::Searching const* step) const {
    search_tiles(exec, step->args, step->pass, step->output);
    if (step->pass != search::Pass::write)
      edit_special_pairs<false>(exec, step->args, step->output);
  }

  void operator()(search::Expansion const* step) const {
    expand(exec, *step);
    edit_special_pairs<true>(exec, step->args, step->output);
  }

  void operator()(search::AllPairs const* step) const {
    spaces::for_each(
        step->report != nullptr ? "plesio::all_pairs::fill" : "plesio::all_pairs::count", exec,
        step->rows.size, *step);
  }

  void operator()(search::Scanning const* step) const {
    Scan<ExecutionSpace, RowCounts> const scan(queue, step->rows.size, {step->rows});
    step->rows.padded() ? scan.add_up("plesio::add_counts", queue, step->totals)
                        : scan.run("plesio::scan_counts", queue, step->totals);
  }

  void operator()(search::Sorting const* step) const {
    using Sorter = SortRow<ExecutionSpace>;
    sort_segments("plesio::sort_rows", exec, step->rows.size,
                  step->totals.pairs / max(step->rows.size, 1), Sorter{step->rows},
                  Sorter::Scratch::shmem_size(+Sorter::scratch_size));
  }

  void operator()(search::Counting const* step) const {
    int const workers =
        step->columns.positions.size / (runs_on_host<ExecutionSpace> ? 4096 : 64) + 1;
    spaces::for_each("plesio::census", exec, workers, TakeCensus{*step, workers});
  }

  void operator()(search::TreeBuild const* step) const {
    search::build_tree(TreeSteps<ExecutionSpace>{queue, step->scratch.digit_counts}, queue.stream,
                       *step);
  }

  void operator()(search::TreeSearch const* step) const {
    int const workers = step->work.workers;
    if (step->work.nearest > 0)
      return spaces::for_each("plesio::tree::nearest", exec, workers, SearchTree<true>{*step});
    spaces::for_each("plesio::tree::pairs", exec, workers, SearchTree<false>{*step});
  }

  void operator()(search::BallSearch const* step) const {
    spaces::for_each("plesio::tree::balls", exec, step->tasks, SearchBalls{*step});
  }

  void operator()(search::CompactRows const* step) const {
    std::int64_t const tiles = step->capacity.tiles;
    constexpr bool on_host = runs_on_host<ExecutionSpace>;
    spaces::for_each("plesio::compact::tiles", exec, tiles + 1, LayOutTiles<!on_host>{*step});
    if constexpr (on_host) {
      spaces::for_each("plesio::compact::places", exec, 1, TakePlaces{*step});
      spaces::for_each("plesio::compact::entries", exec, tiles * search::tile_size,
                       WriteTiles{*step});
    } else {
      read_rows("plesio::compact::entries", exec, tiles * search::tile_size, WriteInStep{*step});
    }
    if (step->by_row || step->args.test.rules.flagged_levels == 0) return;
    spaces::for_each("plesio::compact::levels", exec, tiles * search::tile_size, FlagTiles{*step});
  }
};

}  // namespace
}  // namespace plesio::detail::portable

void plesio::detail::search::run_portable(Queue const& queue, FamilyStep step) {
  spaces::with_space(queue.stream, [&](auto const& exec) {
    std::visit(portable::FamilySteps<std::decay_t<decltype(exec)>>{exec, queue}, step);
  });
}
