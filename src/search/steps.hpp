#pragma once

// What the engine asks of kernels, each as a struct of arguments. The portable kernels have every
// step for every execution space. They run in the order of the calls, and may do so asynchronously.

#include <cmath>
#include <cstdint>
#include <variant>

#include <plesio/detail/input/erased.hpp>
#include <plesio/detail/list/keep_mask.hpp>
#include <plesio/detail/list/list_state.hpp>

#include "base/context.hpp"
#include "rules/attributes.hpp"
#include "rules/input_errors.hpp"
#include "rules/size_classes.hpp"
#include "search/admission.hpp"
#include "search/all_pairs.hpp"
#include "search/following.hpp"
#include "search/preparation.hpp"
#include "search/sampling.hpp"
#include "search/tree.hpp"
#include "search/tree_balls.hpp"

namespace plesio::detail::search {

/// What one particle's cutoffs depend on.
struct Size {
  rules::InputError error;
  int size_class;
  int kind;
  double radius;
};

/// Checks a particle's type and radius, and tells its size class.
struct Classifier {
  int types;
  /// Null if no rule is about types.
  int const* kind_of_type;
  int const* class_of_kind;
  rules::SizeClasses classes;

  [[nodiscard]] PLESIO_FUNCTION Size size_of(Columns const& columns, int i) const {
    auto const bad = [](rules::InputError error) {
      return Size{error, rules::no_size_class, 0, 0};
    };
    Size size{};
    int type_class = 0;
    if (kind_of_type != nullptr) {
      auto const type = columns.types(i);
      if (type < 0 || type >= types) return bad(rules::InputError::type);
      size.kind = kind_of_type[type];
      type_class = class_of_kind[size.kind];
    }
    if (classes.octaves > 0) {
      size.radius = columns.radii(i);
      if (!(size.radius >= 0) || size.radius == HUGE_VAL) return bad(rules::InputError::radius);
      if (size.radius > classes.largest_radii[0]) return bad(rules::InputError::outgrown);
    }
    size.size_class = classes.class_of(type_class, size.radius);
    return size.size_class < classes.present ? size : bad(rules::InputError::outgrown);
  }
};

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

/// Sorts one set of particles into its grid, and leaves out those whose positions are bad.
struct BinStep {
  BinArgs args;
  /// Done first, unless its `stats` are null. It is for one box.
  Preparation preparation;
};

/// Turns the grids into hit masks, and does with those what `pass` says. Hits add to the counts.
struct Searching {
  SearchArgs args;
  SearchOutput output;
  Pass pass;
  Filter filter;
  /// Optional, and for CUDA's own kernels alone. The row lengths are added to it.
  ListTotals* totals;
};

/// Fills a search's part of the rows from its saved masks, if all fit. If that part is the first,
/// it also pads a table.
struct Expansion {
  SearchArgs args;
  SearchOutput output;
};

/// Adds the row lengths to `totals`, unless that is null, and writes the offsets of a CSR list.
struct Scanning {
  Rows rows;
  ListTotals* totals;
};

/// Orders each row by index and shift.
struct Sorting {
  Rows rows;
  /// `max_count` may be an upper bound, and `pairs` a guess.
  Totals totals;
};

/// Adds the valid particles to `census`.
struct Counting {
  Columns columns;
  Classifier classifier;
  rules::Census* census;
};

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

/// Ends a build that the host does not wait for. It empties every row if the build has failed.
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

/// Marks the entries that are within their cutoffs.
struct NearChoice {
  ListedRows listed;
  KeepMask kept;
};

/// Sets the `Anchors`, sets their `any_far` if need be, or changes the shifts to those of the
/// present positions.
struct Anchoring {
  enum Task : std::uint8_t { drop, look, undo };
  Task task;
  ListedRows listed;
};

/// Puts the neighbors below `owned` first in each row, and counts them.
struct Splitting {
  Rows rows;
  int owned;
  int* inner_counts;
};

struct Padding {
  Rows rows;

  PLESIO_FUNCTION void operator()(std::int64_t i) const {
    rows.pad(i, i < rows.size ? rows.counts[i] : 0);
  }
};

struct IntCopy {
  /// Null stands for zeros.
  int const* source;
  int* target;
  int count;
  /// Optional. No copy is larger than its limit.
  int const* limits = nullptr;

  PLESIO_FUNCTION void operator()(std::int64_t n) const {
    target[n] = min(source != nullptr ? source[n] : 0, limits != nullptr ? limits[n] : INT_MAX);
  }
};

/// Forgets the failures that a list has recorded.
struct Forgetting {
  Outcome* outcome;
  int* overflow;

  PLESIO_FUNCTION void operator()(std::int64_t /*unused*/) const {
    *overflow = outcome->needed = outcome->error_code = outcome->error_index = 0;
  }
};

template <class... Steps>
using AnyOf = std::variant<Steps const*...>;

/// The steps that a family may have kernels of its own for, and the others.
using FamilyStep = AnyOf<BinStep, Searching, Expansion, AllPairs, Scanning, Sorting, Counting,
                         TreeBuild, TreeSearch, BallSearch, CompactRows>;
using CommonStep = AnyOf<Preparation, Admission, Gathering, Sizing, Recording, RowListing,
                         NearChoice, NearestChoice, Copying, Anchoring, Splitting, Padding, IntCopy,
                         Forgetting, Following, Remembering, BorderFinding>;

// The portable kernels define the rest, for the streams that `spaces::context_of` makes.

void run_portable(Queue const& queue, FamilyStep step);
void run_portable(Queue const& queue, CommonStep step);

template <class Step>
void run(Queue const& queue, Step const& step) {
  run_portable(queue, &step);
}

struct RadiusRange {
  double smallest = HUGE_VAL;
  double largest = 0;

  PLESIO_FUNCTION RadiusRange& operator+=(RadiusRange const& more) {
    return *this = {min(smallest, more.smallest), max(largest, more.largest)};
  }
};

/// These three wait. The first is of the valid radii, and the last tells whether each entry that
/// names a particle with a row is in that row too.
RadiusRange measure_radii(Stream const& stream, Columns const& columns);
Sample draw(Stream const& stream, Sampler const& sampler);
bool is_symmetric(Stream const& stream, Rows const& rows, bool has_active);

std::shared_ptr<UpdateNews> make_news(Stream const& stream);

}  // namespace plesio::detail::search
