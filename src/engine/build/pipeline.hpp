#pragma once

#include "engine/build/rule_tables.hpp"
#include "engine/build/workspace.hpp"
#include "engine/call.hpp"
#include "engine/list/list_memory.hpp"

namespace plesio::detail::engine {

/// The steps of one build, for all of its grids and searches. It decides nothing, and only
/// `read_report` waits.
class Pipeline {
 public:
  /// Lays out the build's arrays in `memory`. The `list` is the one that it fills, if any.
  Pipeline(Call const& call, Request const& request, RuleTables const& tables, Buffer& memory,
           ListSnapshot const& list = {});

  [[nodiscard]] Request const& request() const { return request_; }

  /// Clears the report and the counts, and works out the geometries and the attributes.
  void prepare(Rows const& rows, double work_limit) const;

  /// Prepares, checks the positions, and sorts them into cells and the tree. See
  /// `BinInput::work_limit`.
  void prepare_and_bin(Rows const& rows, double work_limit) const;

  /// Finds the row lengths, and returns whether that has given their totals too.
  // NOLINTNEXTLINE(modernize-use-nodiscard): not every caller needs the totals.
  bool run_searches(Rows const& rows, search::Pass pass) const;

  /// Finds the row lengths and their totals.
  void count(Rows const& rows, search::Pass pass) const;

  /// Clears what `count` has written.
  void forget_counts(Rows const& rows) const;

  /// Fills the rows if they fit, from the masks if those were all saved. Otherwise it searches
  /// again, if it `may_search`.
  void fill(Rows const& rows, bool may_search) const;

  /// Sorts the rows that the search of a tree has filled in no particular order. Returns whether
  /// there may be any.
  [[nodiscard]] bool order_rows(Rows const& rows, Totals const& totals) const;

  /// Throws `InvalidInput` if a kernel has met a bad particle or box.
  [[nodiscard]] search::Report read_report() const;

  [[nodiscard]] rules::PairTest const& test() const { return test_; }

  /// Draws the pairs of a build that has searches, once that is prepared.
  [[nodiscard]] search::Sampler sampler(int groups, int row) const;

  /// What search `n` of the cells reads, and what it writes.
  [[nodiscard]] search::SearchArgs search_args(std::size_t n) const;
  [[nodiscard]] search::SearchOutput search_output(std::size_t n, Rows const& rows) const;

 private:
  /// Unless the grid is binned: per particle, a negative number if it is bad.
  [[nodiscard]] int const* checks(int grid) const {
    return workspace_.grids.at(grid).binning.scratch.bins;
  }
  [[nodiscard]] search::Preparation preparation(std::size_t grid, Rows const& rows) const;
  [[nodiscard]] search::BinArgs binning(std::size_t grid, double work_limit) const;
  void gather(Columns const& columns, bool is_query) const;
  void search_all_pairs(search::PlannedSearch const& grids, Rows const& rows, bool fills) const;
  [[nodiscard]] search::TreeInput tree_input(search::PlannedSearch const& grids) const;
  void build_tree(search::PlannedSearch const& grids) const;
  void search_tree(search::PlannedSearch const& grids, Rows const& rows, bool fills) const;

  Call const& call_;
  Request const& request_;
  RuleTables const& tables_;
  Workspace workspace_;
  rules::PairTest test_;
  /// Binning and the searches of cells must agree on these.
  rules::PairRules cell_rules_;
  double* kth_distances_;
  /// Set if the list has anchors.
  ListedRows anchored_;
};

/// Throws `InvalidInput` for the position of `found`, which `limit` explains if it is finite.
[[noreturn]] void throw_position_error(Stream const& stream, Positions const& positions,
                                       rules::FirstError const& found, std::string const& limit);

/// Throws `InvalidInput` for what a kernel of `request` has `found`.
[[noreturn]] void throw_build_error(Call const& call, Request const& request,
                                    rules::FirstError const& found);

}  // namespace plesio::detail::engine
