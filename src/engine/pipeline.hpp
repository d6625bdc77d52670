#pragma once

#include "engine/call.hpp"
#include "engine/rule_tables.hpp"
#include "engine/workspace.hpp"

namespace plesio::detail::engine {

/// The steps of one build, for all of its grids and searches. It decides nothing, and only
/// `read_report` waits.
class Pipeline {
 public:
  /// Lays out the build's arrays in `memory`.
  Pipeline(Call const& call, Request const& request, RuleTables const& tables, Buffer& memory);

  [[nodiscard]] Request const& request() const { return request_; }
  [[nodiscard]] bool has_searches() const { return !workspace_.searches.empty(); }

  /// Clears the report and the counts, and works out the geometries and the attributes.
  void prepare(search::Rows const& rows) const;

  /// Prepares, checks the positions, and for a binned search sorts them. See
  /// `BinInput::work_limit`.
  void prepare_and_bin(search::Rows const& rows, double work_limit) const;

  /// Bins the one grid again if `gate` is open, with the attributes that the last build has left.
  /// The kernel family must have `prepare_and_bin`.
  void bin_again(search::Rows const& rows, search::Gate const& gate) const;

  /// Finds the row lengths, and returns whether that has given their totals too.
  // NOLINTNEXTLINE(modernize-use-nodiscard): not every caller needs the totals.
  bool run_searches(search::Rows const& rows, search::Pass pass) const;

  /// Finds the row lengths and their totals.
  void count(search::Rows const& rows, search::Pass pass) const;

  /// Clears what `count` has written.
  void forget_counts(search::Rows const& rows) const;

  /// Fills the rows if they fit, from the masks if those were all saved. Otherwise it searches
  /// again, if it `may_search`.
  void fill(search::Rows const& rows, bool may_search) const;

  /// Throws `InvalidInput` if a kernel has met a bad particle or box.
  [[nodiscard]] search::Report read_report() const;

  /// `rows` with the definition of a pair, and with the geometries of the largest cutoff if there
  /// are searches.
  [[nodiscard]] search::ListedPairs pairs(search::Rows const& rows) const;

  /// Unless the search is binned: per particle, a negative number if it is bad.
  [[nodiscard]] int const* checks(int grid) const {
    return workspace_.grids.at(grid).binning.scratch.bins;
  }

  /// What search `n` reads, and what it writes.
  [[nodiscard]] search::SearchArgs search_args(std::size_t n) const;
  [[nodiscard]] search::SearchOutput search_output(std::size_t n, search::Rows const& rows) const;

 private:
  [[nodiscard]] search::Preparation preparation(std::size_t grid, search::Rows const& rows) const;
  [[nodiscard]] search::BinArgs binning(std::size_t grid, double work_limit) const;
  void gather(Columns const& columns, bool is_query) const;
  [[nodiscard]] search::AllPairs all_pairs() const;

  Call const& call_;
  Request const& request_;
  RuleTables const& tables_;
  Workspace workspace_;
  rules::PairTest test_;
};

}  // namespace plesio::detail::engine
