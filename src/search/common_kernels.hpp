#pragma once

// The steps of a build that need no kernels of a family's own. The portable back end has them for
// every execution space.

#include <cstdint>

#include <plesio/detail/input/systems.hpp>
#include <plesio/detail/list/keep_mask.hpp>
#include <plesio/detail/list/list_state.hpp>

#include "search/backend.hpp"
#include "search/classifier.hpp"
#include "search/following.hpp"
#include "search/sampling.hpp"
#include "search/tree.hpp"

namespace plesio::detail::search {

/// Gathers the caller's per-particle arrays into `Attributes`, and checks them.
struct Gathering {
  Columns columns;
  bool is_query;
  rules::PairRules rules;
  /// Per group, the groups that it makes no pair with.
  std::uint32_t excluded_groups[32];
  Classifier classifier;
  /// The smallest radius that the build is planned for.
  double smallest_radius;
  double largest_cutoff;

  rules::Attributes* attributes;
  /// Filled too, unless its size is 0.
  IdTable ids;
  Report* report;
  Gate gate;
};

/// Checks the particles, and copies their kinds and radii for `PairCutoffs`, unless those are null.
struct Sizing {
  Columns columns;
  bool is_query;
  bool checks_positions;
  Classifier classifier;
  int* kinds;
  double* radii;
  Report* report;
  GraphGuard guard;
};

/// The end of a build that the host does not wait for.
struct Recording {
  Rows rows;
  Report const* report;
  ListTotals const* totals;
  Outcome* outcome;
  int* overflow;
  /// That of the list that this one was selected from, or null.
  Outcome const* source;
};

/// Lists some rows in rising order, and fills the rest with -1.
struct RowListing {
  /// With these the active rows, and otherwise those with ghosts.
  rules::Attributes const* attributes;
  int const* counts;
  int const* inner_counts;
  int size;
  int* listed;
  int* total;
};

/// A finished list, and the particles that it is of.
struct ListedPairs {
  Rows rows;
  rules::PairTest test;
  /// Those of the largest cutoff.
  geometry::Geometries geometries;
};

/// Marks the `wanted` nearest entries of each row of a CSR list.
struct NearestChoice {
  ListedRows listed;
  int wanted;
  /// Whether the search has left few more than that.
  bool thinned;
  /// Whether a predicate has set the marks, so that only those entries compete.
  bool marked;
  /// One for each entry.
  double* squared_distances;
  KeepMask kept;
};

/// Copies the marked entries of one list into another, if they all fit.
struct Copying {
  Rows source;
  KeepMask kept;
  Rows rows;
  ListTotals const* totals;
};

struct RadiusRange {
  double smallest;
  /// Negative if there is none.
  double largest;
};

/// Calls that return a value wait for the stream, and the others only queue kernels.
class CommonKernels {
 public:
  CommonKernels() = default;
  CommonKernels(CommonKernels const&) = delete;
  CommonKernels& operator=(CommonKernels const&) = delete;
  virtual ~CommonKernels() = default;

  virtual void prepare(Queue const& queue, Preparation const& args) const = 0;
  /// Reports the first of so many systems whose geometry is not usable.
  virtual void check_boxes(Queue const& queue, Geometry const* geometries, int systems,
                           Report* report) const = 0;
  virtual void gather(Queue const& queue, Gathering const& args) const = 0;
  virtual void copy_sizes(Queue const& queue, Sizing const& args) const = 0;

  /// Of the valid radii.
  [[nodiscard]] virtual RadiusRange measure_radii(Stream const& stream,
                                                  Columns const& columns) const = 0;
  virtual void clear_census(Queue const& queue, rules::Census* census) const = 0;
  /// Adds the valid particles to `census`.
  virtual void take_census(Queue const& queue, Columns const& columns, Classifier const& classifier,
                           rules::Census* census) const = 0;
  [[nodiscard]] virtual Sample draw(Stream const& stream, Sampler const& sampler) const = 0;
  [[nodiscard]] virtual Vector read_position(Stream const& stream, Positions const& positions,
                                             int i) const = 0;

  /// If it `may_wait`, it runs no more kernels than these particles need.
  virtual void build_tree(Queue const& queue, TreeBuild const& args, bool may_wait) const = 0;
  virtual void search_tree(Queue const& queue, TreeSearch const& args) const = 0;

  virtual void copy_lesser(Queue const& queue, int const* first, int const* second, int* target,
                           int count) const = 0;
  /// A null `source` stands for zeros.
  virtual void copy_ints(Queue const& queue, int const* source, int* target, int count) const = 0;
  virtual void pad_table(Queue const& queue, Rows const& rows) const = 0;

  /// Records the outcome with the list, and empties every row if the build has failed.
  virtual void record_outcome(Queue const& queue, Recording const& args) const = 0;
  /// Forgets the failures that a list has recorded.
  virtual void clear_outcome(Queue const& queue, Outcome* outcome, int* overflow) const = 0;

  /// Puts the neighbors below `owned` first in each row, and counts them.
  virtual void split_rows(Queue const& queue, Rows const& rows, int owned,
                          int* inner_counts) const = 0;
  virtual void list_rows(Queue const& queue, RowListing const& args) const = 0;

  /// See `Anchors`. The first sets them, the second sets `any_far` if need be, and the third
  /// changes the shifts of `rows` to those of the present positions.
  virtual void drop_anchors(Queue const& queue, ListedRows const& rows) const = 0;
  virtual void look_for_wraps(Queue const& queue, ListedRows const& rows) const = 0;
  virtual void undo_wraps(Queue const& queue, ListedRows const& rows) const = 0;
  /// Whether each entry that names a particle with a row is in that row too.
  [[nodiscard]] virtual bool is_symmetric(Stream const& stream, Rows const& rows,
                                          bool has_active) const = 0;

  /// Marks the entries that are within their cutoffs.
  virtual void mark_near(Queue const& queue, ListedRows const& rows,
                         KeepMask const& kept) const = 0;
  virtual void mark_nearest(Queue const& queue, NearestChoice const& args) const = 0;
  virtual void copy_marked(Queue const& queue, Copying const& args) const = 0;

  /// The kernels of a list that keeps itself valid. See following.hpp.
  virtual void place_frames(Queue const& queue, Following const& args) const = 0;
  virtual void follow(Queue const& queue, Following const& args) const = 0;
  virtual void remember(Queue const& queue, Remembering const& args) const = 0;
  [[nodiscard]] virtual std::shared_ptr<UpdateNews> make_news() const = 0;
};

}  // namespace plesio::detail::search
