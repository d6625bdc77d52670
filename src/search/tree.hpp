#pragma once

// A tree of boxes, for what cells cannot do in linear time: sizes that differ widely, and the
// nearest without a short cutoff. Its *members* are sorted by system, by size class and then along
// a Hilbert curve. Each eight of them make a leaf, and each eight leaves or nodes a node, so the
// tree needs no pointers. The members of one system and class are a *section*.

#include <cstdint>

#include <plesio/detail/input/erased.hpp>

#include "base/prefetch.hpp"
#include "geometry/nearest_image.hpp"
#include "rules/pair_test.hpp"
#include "rules/size_classes.hpp"
#include "search/cell_grid.hpp"
#include "search/search_args.hpp"

namespace plesio::detail::search {

inline constexpr int tree_bits = 3;
inline constexpr int tree_width = 1 << tree_bits;
/// The leaves are level 0. One node of the last level holds `max_particles`.
inline constexpr int tree_levels = 10;

/// The node of `level` that holds `point`.
PLESIO_FUNCTION int node_of(int level, int point) { return point >> (tree_bits * (level + 1)); }

PLESIO_FUNCTION int nodes_at(int level, int points) {
  return points > 0 ? node_of(level, points - 1) + 1 : 0;
}

struct alignas(64) Leaf {
  /// Wrapped into the box.
  double coordinates[3][tree_width];
  /// Zero unless the rules add radii.
  double radii[tree_width];
};

/// The boxes around the points of each child.
struct alignas(64) Node {
  double low[3][tree_width];
  double high[3][tree_width];
  int lowest_indices[tree_width];
};

struct TreeStats {
  /// The largest `Wrapped::extent`.
  double extent;
  /// Whether the coordinates of any member differ from its position.
  bool any_moved;
  /// The last round of the sort in which points with equal keys lay apart.
  int last_needed_round;
};

struct Tree {
  /// Without them, it only puts its members in order.
  Leaf* leaves;
  Node* nodes;
  /// Per level but the first: its first node.
  int level_starts[tree_levels];
  /// Per point.
  int* indices;
  /// Per particle that is a member.
  Shift* image_flags;
  std::int64_t sections;
  /// Per section, and one more: its first point.
  int* starts;
  TreeStats* stats;

  /// Where the number of members is, or null if this is no tree.
  [[nodiscard]] int const* end_of_members() const {
    return indices != nullptr ? starts + sections : nullptr;
  }

  [[nodiscard]] PLESIO_FUNCTION Node& node(int level, int n) const {
    return nodes[level_starts[level] + n];
  }

  [[nodiscard]] PLESIO_FUNCTION Vector coordinates(int point) const {
    auto const& all = leaves[point / tree_width].coordinates;
    int const lane = point % tree_width;
    return {all[0][lane], all[1][lane], all[2][lane]};
  }

  [[nodiscard]] PLESIO_FUNCTION double radius(int point) const {
    return leaves[point / tree_width].radii[point % tree_width];
  }
};

/// A position in the box.
struct Wrapped {
  Vector x;
  Shift image_flags;
  /// A bound on the terms that were rounded on the way. Coordinates that no period changes are the
  /// position's own, and do not count.
  double extent;

  PLESIO_FUNCTION static Wrapped of(geometry::Geometry const& geometry, Vector const& position) {
    Triple<bool> const& clampable = geometry.grid.clampable;
    if (clampable[0] && clampable[1] && clampable[2]) return {position, {}, 0};
    return by(geometry, position, geometry.locate(position).image_flags);
  }

  PLESIO_FUNCTION static Wrapped by(geometry::Geometry const& geometry, Vector const& position,
                                    Shift const& image_flags) {
    Wrapped result{position, image_flags, 0};
    for (int k = 0; k < 3; ++k) {
      if (geometry.grid.clampable[k]) continue;
      result.x[k] -= geometry.origin[k];
      result.extent += std::fabs(result.x[k]);
      for (int a = 0; a < 3 && result.image_flags != Shift{}; ++a) {
        double const term = result.image_flags[a] * geometry.vectors[a][k];
        result.x[k] -= term;
        result.extent += std::fabs(term);
      }
    }
    return result;
  }
};

/// A tree, and what it is of.
struct TreeInput {
  rules::PairTest test;
  /// Those of the largest cutoff.
  geometry::Geometries geometries;
  Systems systems;
  /// Per particle of each set: negative if its position or size is bad.
  int const* i_checks;
  int const* j_checks;
  rules::SizeClasses classes;
  Tree tree;
  geometry::NearestImage nearest_image;

  PLESIO_FUNCTION static int class_in(rules::ParticleSet const& set, int i) {
    return set.attributes != nullptr ? set.attributes[i].key.size_class : 0;
  }

  /// The bulk is in the tree only for queries, since those of other classes must find it.
  [[nodiscard]] PLESIO_FUNCTION bool is_member(int j) const {
    if (j_checks[j] < 0) return false;
    int const size_class = class_in(test.j_set, j);
    return size_class < classes.paired && (test.rules.queries || size_class >= classes.bulk);
  }

  [[nodiscard]] PLESIO_FUNCTION std::int64_t section(int system, int size_class) const {
    return std::int64_t{system} * classes.count + size_class;
  }

  [[nodiscard]] PLESIO_FUNCTION int members() const { return tree.starts[tree.sections]; }
};

/// Points with equal keys *tie*. If more than this many do, they get finer keys.
inline constexpr int longest_tie = 32;

/// The box around the points of one tie: the highest coordinates, and the lowest ones negated.
struct TieBounds {
  double largest[6];
};

/// The counters that a radix sort of so many keys needs at most.
constexpr int digit_counts_for(int size) { return size / 2 + 8192; }

/// The arrays that only the making of a tree needs.
struct TreeScratch {
  /// Per particle that is a member.
  Vector* coordinates;
  /// The two sides of the sort.
  std::uint64_t* keys[2];
  int* indices[2];
  int* digit_counts;
  /// Per point: the first point of its tie.
  int* tie_starts;
  /// Per `longest_tie` points: those of the longer tie that starts there.
  TieBounds* tie_bounds;
};

struct TreeBuild : TreeInput {
  TreeScratch scratch;
  /// It then runs no more kernels than these particles need.
  bool may_wait;
  /// Unless it is 0, no search needs more than so many of the particles at one place. The others
  /// are *surplus*.
  int most_alike;
};

/// An entry that may be among the nearest.
struct Candidate {
  double squared_distance;
  int entry;
  Shift shift;
};

inline constexpr int max_nearest = 1 << 27;
inline constexpr int buckets_per_candidate = 2;

/// The candidates that a search for so many of the nearest collects before it drops some.
PLESIO_FUNCTION int nearest_room(int nearest) { return 2 * nearest + 2 * tree_width; }

/// On CUDA a warp seeks the nearest of a row. For up to so many, it has room in shared memory.
inline constexpr int nearest_in_shared_memory = 88;

/// For up to so many, its lanes first try a row each. They keep some spare slots for ties.
inline constexpr int nearest_in_bundles = 64;
inline constexpr int spare_slots = 2;

inline constexpr int widest_bundle = tree_width * tree_width;

/// The ints in which the first pass of a search may save the entries that one particle finds.
inline constexpr int saved_words = 8;

/// How far a worker has saved what it found.
struct Saved {
  int words;
  /// The first task that did not fit.
  int end_task;
};

/// How a search is shared out. Each *task* is a *bundle* of consecutive members, or after those as
/// many particles of the bulk or queries. Each worker takes a `share` of consecutive tasks.
struct TreeWork {
  int bundle;
  int member_tasks;
  int tasks;
  int share;
  int workers;

  /// For all pairs: each worker's room, and per row the entries that are filled so far.
  int* words;
  Saved* saved;
  int* cursors;

  /// For the nearest: how many a row is to hold, and each worker's room.
  int nearest;
  Candidate* candidates;
  int* buckets;
  /// Unless it is null, per task: whether a bundle has found and written its nearest.
  bool* settled;
};

/// A row for each seeker, and a column for each of its nearest. Either array may be left out.
struct NearestTable {
  Integers indices;
  Reals distances;

  [[nodiscard]] PLESIO_FUNCTION int columns() const {
    return max(indices.columns, distances.columns);
  }

  void prefetch_row(int i) const {
    prefetch(indices, i);
    prefetch(distances, i);
  }
};

/// One of the two passes of a search. The first adds to the row lengths, and the second fills the
/// first columns of the rows, if those fit.
struct TreeSearch : TreeInput {
  TreeWork work;
  /// The cells of the bulk, if there is one.
  CellGrid cells;
  bool fills;
  bool has_shifts;
  Rows rows;
  double* kth_distances;
  Report* report;
  /// Unless it is null, the order in which so many queries seek their nearest.
  int const* query_order;
  int const* ordered_queries;
  /// If it has columns, the nearest go there and not to the rows, in a single pass.
  NearestTable table;

  [[nodiscard]] PLESIO_FUNCTION bool is_due() const {
    return !report->deferred && (!fills || rows.holds(report->found));
  }

  /// Whether this pass writes the nearest, and nothing but their distances decides which those are.
  [[nodiscard]] bool goes_by_distance() const {
    return fills && classes.count == 1 && !test.rules.tells_apart() &&
           test.rules.special_levels() == 0 && test.rules.cutoff == HUGE_VAL;
  }

  /// For the nearest. It is -1 for the tasks that are left over.
  [[nodiscard]] PLESIO_FUNCTION int row_of(int task) const {
    if (!test.rules.queries) return task < members() ? tree.indices[task] : -1;
    if (query_order == nullptr) return task;
    return task < *ordered_queries ? query_order[task] : -1;
  }

  PLESIO_FUNCTION void store_nearest(int i, int column, Candidate const& found) const {
    if (table.columns() == 0) rows.store(rows.at(i, column), found.entry, found.shift);
    if (table.indices.given()) table.indices.store(i, column, found.entry);
    if (table.distances.given())
      table.distances.store(i, column, std::sqrt(found.squared_distance));
  }

  /// Says in the report what runs, unless a search of cells does that.
  PLESIO_FUNCTION void announce(Filter filter) const {
    if (classes.bulk > 0) return;
    report->filter = filter;
    if (fills) report->fill = Fill::search;
  }

  [[nodiscard]] PLESIO_FUNCTION int first_task(int worker) const {
    return static_cast<int>(min<std::int64_t>(std::int64_t{worker} * work.share, work.tasks));
  }
};

}  // namespace plesio::detail::search
