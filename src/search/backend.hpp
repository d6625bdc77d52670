#pragma once

#include <cstdint>

#include <plesio/detail/list/list_state.hpp>
#include <plesio/detail/loops/pair_source.hpp>

#include "base/context.hpp"
#include "base/memory.hpp"
#include "rules/size_classes.hpp"
#include "search/all_pairs.hpp"
#include "search/binning.hpp"
#include "search/choose_kernels.hpp"
#include "search/preparation.hpp"
#include "search/search_args.hpp"

namespace plesio::detail::search {

struct Classifier;
struct CompactRows;
struct TreeBuild;
struct TreeSearch;

/// Memory in which the blocks of one kernel leave values for each other. The kernels of one stream
/// take turns with it.
struct KernelScratch {
  static constexpr int max_blocks = 1024;

  std::int64_t block_sums[max_blocks];
};

/// Where a back end's kernels go.
struct Queue {
  Stream const& stream;
  KernelScratch* scratch;
};

/// How a family lays out a compact list. See `compact::Arrays`.
struct CompactForm {
  int brick_tiles;
  bool by_row;
  bool has_leaders;
};

/// The steps of a build that one kernel family has its own kernels for. They may run
/// asynchronously, in the order of the calls. They leave out a particle whose position is bad.
class Backend {
 public:
  Backend() = default;
  Backend(Backend const&) = delete;
  Backend& operator=(Backend const&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] virtual DeviceTraits traits() const = 0;

  /// Sorts one set of particles into its grid.
  virtual void bin(Queue const& queue, BinArgs const& args) = 0;

  /// Does the `Preparation` for one box and then `bin` in a single kernel, if the family has one.
  /// Returns whether it has.
  virtual bool prepare_and_bin(Queue const& /*queue*/, Preparation const& /*preparation*/,
                               BinArgs const& /*args*/) {
    return false;
  }

  /// Turns the grids into hit masks, and does with those what `pass` says. Hits add to the counts.
  /// Returns whether it has also done all that `scan_counts` would, for `Report::found`.
  virtual bool search(Queue const& queue, SearchArgs const& args, Filter filter, Pass pass,
                      SearchOutput const& output) = 0;

  /// Fills the search's part of the rows from its saved masks, if all fit. If that part is the
  /// first, it also pads a table.
  virtual void expand(Queue const& queue, SearchArgs const& args, SearchOutput const& output) = 0;

  /// The two passes of the all-pairs search. The fill does nothing unless the rows fit.
  virtual void count_all_pairs(Queue const& queue, AllPairs const& args, Rows const& rows) = 0;
  virtual void fill_all_pairs(Queue const& queue, AllPairs const& args, Rows const& rows,
                              Report* report) = 0;

  /// Each of these does what its namesake in `CommonKernels` does, if the family has kernels of its
  /// own for that. It returns whether it has.
  virtual bool take_census(Queue const& /*queue*/, Columns const& /*columns*/,
                           Classifier const& /*classifier*/, rules::Census* /*census*/) {
    return false;
  }
  virtual bool build_tree(Queue const& /*queue*/, TreeBuild const& /*args*/, bool /*may_wait*/) {
    return false;
  }
  virtual bool search_tree(Queue const& /*queue*/, TreeSearch const& /*args*/) { return false; }

  /// Adds the row lengths to `totals`, which start at zero, and writes the offsets of a CSR list.
  virtual void scan_counts(Queue const& queue, Rows const& rows, ListTotals* totals) = 0;

  /// Orders each row by index and shift. `totals.max_count` may be an upper bound, and
  /// `totals.pairs` a guess.
  virtual void sort_rows(Queue const& queue, Rows const& rows, Totals const& totals) = 0;

  [[nodiscard]] virtual CompactForm compact_form(Queue const& /*queue*/,
                                                 SearchArgs const& /*args*/) const {
    return {};
  }

  /// Writes a compact list if it fits, and adds up the sizes that it needs. Those of the entries
  /// are complete only if the tiles fit.
  virtual void write_compact(Queue const& queue, CompactRows const& rows) = 0;

  /// For loops over `rows`, in double unless they are `mixed`.
  [[nodiscard]] virtual LoopKernels loop_kernels(LoopRows const& /*rows*/, bool /*mixed*/) {
    return {};
  }

  /// The memory for hit masks, which is kept from one build to the next.
  [[nodiscard]] Buffer& mask_cache() { return mask_cache_; }

  /// That memory, in the layout that this family's kernels work with.
  [[nodiscard]] MaskStore mask_store(RowAddress* directory, bool has_images) const {
    // A `RowAddress` counts quads in 32 bits.
    auto const quads = min<std::uint64_t>(mask_cache_.bytes() / quad_bytes, UINT32_MAX);
    return {static_cast<Mask*>(mask_cache_.data()), quads, directory, has_images,
            traits().family == Family::cuda};
  }

 private:
  Buffer mask_cache_{"plesio::hit_masks"};
};

}  // namespace plesio::detail::search
