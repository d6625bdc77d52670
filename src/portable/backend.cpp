#include <Kokkos_Core.hpp>

#include "portable/all_pairs.hpp"
#include "portable/binning.hpp"
#include "portable/compact_list.hpp"
#include "portable/kernels.hpp"
#include "portable/rows.hpp"
#include "portable/search.hpp"
#include "portable/sort.hpp"
#include "portable/special_pairs.hpp"
#include "search/expand_row.hpp"
#include "spaces/spaces.hpp"

namespace plesio::detail::portable {
namespace {

/// A build in Kokkos kernels. Its streams come from `spaces::context_of`.
template <class ExecutionSpace>
class PortableBackend final : public search::Backend {
  using Queue = search::Queue;

 public:
  [[nodiscard]] search::DeviceTraits traits() const override {
    return {search::Family::portable, !runs_on_host<ExecutionSpace>, 0};
  }

  void bin(Queue const& queue, search::BinArgs const& args) override {
    portable::bin<ExecutionSpace>(queue, args);
  }

  bool search(Queue const& queue, search::SearchArgs const& args, Filter /*filter*/,
              search::Pass pass, search::SearchOutput const& output) override {
    search_tiles(exec(queue), args, pass, output);
    if (pass != search::Pass::write) edit_special_pairs<false>(exec(queue), args, output);
    return false;
  }

  void expand(Queue const& queue, search::SearchArgs const& args,
              search::SearchOutput const& output) override {
    spaces::for_each("plesio::expand", exec(queue),
                     max<std::int64_t>(output.rows.size, output.rows.table_rows),
                     search::ExpandRow{args.i_grid, args.j_grid, output});
    edit_special_pairs<true>(exec(queue), args, output);
  }

  void count_all_pairs(Queue const& queue, search::AllPairs const& args,
                       Rows const& rows) override {
    spaces::for_each("plesio::all_pairs::count", exec(queue), rows.size,
                     SearchAllPairs{args, rows, nullptr});
  }

  void fill_all_pairs(Queue const& queue, search::AllPairs const& args, Rows const& rows,
                      search::Report* report) override {
    spaces::for_each("plesio::all_pairs::fill", exec(queue), rows.size,
                     SearchAllPairs{args, rows, report});
  }

  void scan_counts(Queue const& queue, Rows const& rows, ListTotals* totals) override {
    portable::scan_counts<ExecutionSpace>(queue, rows, totals);
  }

  void sort_rows(Queue const& queue, Rows const& rows, Totals const& totals) override {
    portable::sort_rows(exec(queue), rows, totals.pairs);
  }

  void write_compact(Queue const& queue, search::CompactRows const& rows) override {
    spaces::for_each("plesio::compact::tiles", exec(queue), rows.capacity.tiles + 1,
                     LayOutTiles{rows});
    spaces::for_each("plesio::compact::entries", exec(queue),
                     rows.capacity.tiles * search::tile_size, WriteTiles{rows});
  }

 private:
  static ExecutionSpace const& exec(Queue const& queue) {
    return spaces::exec_of<ExecutionSpace>(queue.stream);
  }
};

}  // namespace

template <class ExecutionSpace>
std::unique_ptr<search::Backend> make_backend() {
  return std::make_unique<PortableBackend<ExecutionSpace>>();
}

#define PLESIO_INSTANTIATE(Space) template std::unique_ptr<search::Backend> make_backend<Space>();
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio::detail::portable
