// Finds the nearest one for queries that lie too far apart to share a walk. Each takes the nearest
// child of every node first. A step of such a walk must wait for the one before, so many walks take
// turns, and those that do the same kind of step follow each other. It is included once for each
// instruction set.

#include <algorithm>
#include <cfloat>
#include <cstdint>

#include "base/prefetch.hpp"
#include "simd/settled_rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

class ScatteredNearest {
  static constexpr int width = search::tree_width;
  static constexpr int most_walks = 24;

  struct Walk {
    /// Per level, for the children of the node that it is in: their squared distances, or infinity
    /// for those that it has taken. The children of a leaf are its points.
    alignas(64) double squares[search::tree_levels][width];
    PlainRow row;
    search::PointRange points;
    int top;
    int level;
    int node;
    int steps_left;
    /// The nearest point so far, its squared distance, and whether another is just as near.
    int point;
    double bound;
    bool is_tied;
  };

  struct Walks {
    Walk* all[most_walks + 1];
    int size = 0;

    /// It has no branch for a CPU to guess.
    void add_if(bool condition, Walk* walk) {
      all[size] = walk;
      size += static_cast<int>(condition);
    }
    [[nodiscard]] Walk* const* begin() const { return all; }
    [[nodiscard]] Walk* const* end() const { return all + size; }
  };

 public:
  ScatteredNearest(search::TreeSearch const& args, SettledRows& rows)
      : tree_(args.tree), table_(args.table), rows_(rows), tasks_(rows.tasks()) {}

  void run() {
    Walks going;
    for (Walk& walk : walks_) going.add_if(start(walk), &walk);
    while (going.size > 0) {
      Walks in_nodes;
      Walks in_leaves;
      Walks ended;
      for (Walk* const walk : going) {
        bool const goes_on = enter_next(*walk);
        in_nodes.add_if(goes_on & (walk->level > 0), walk);
        in_leaves.add_if(goes_on & (walk->level == 0), walk);
        ended.add_if(!goes_on, walk);
      }
      for (Walk const* const walk : in_nodes)
        prefetch(&tree_.node(walk->level, walk->node), 2 * sizeof(search::Coordinates));
      for (Walk const* const walk : in_leaves)
        prefetch(tree_.leaves + walk->node, sizeof(search::Coordinates));
      going.size = 0;
      for (Walk* const walk : ended) {
        finish(*walk);
        going.add_if(start(*walk), walk);
      }
      for (Walk* const walk : in_nodes) {
        measure_node(*walk);
        going.add_if(true, walk);
      }
      for (Walk* const walk : in_leaves) {
        take_leaf(*walk);
        going.add_if(true, walk);
      }
    }
  }

 private:
  /// Returns false if no query is left.
  bool start(Walk& walk) {
    do {
      if (tasks_.begin == tasks_.end) return false;
    } while (!rows_.locate(tasks_.begin++, walk.row));
    table_.prefetch_row(walk.row.i);
    walk.points = rows_.points_of(walk.row.system);
    walk.top = walk.level = search::top_level(walk.points);
    walk.node = search::node_of(walk.top, walk.points.begin);
    // A pile of equal points, or a query inside a hollow sphere, takes the general search.
    walk.steps_left = 256;
    walk.point = 0;
    walk.is_tied = true;
    walk.bound = DBL_MAX;
    for (int level = 1; level < walk.top; ++level)
      std::fill_n(walk.squares[level], width, HUGE_VAL);
    measure_node(walk);
    return true;
  }

  /// Goes up to the lowest node that has a child within the bound, and enters the nearest of those.
  /// Returns false if there is none, or the walk has grown too long.
  static bool enter_next(Walk& walk) {
    unsigned levels = 0;
    for (int level = 1; level <= walk.top; ++level)
      levels |= static_cast<unsigned>(VectorLanes::has_within(walk.squares[level], walk.bound))
                << level;
    int const level = lowest_bit(levels | 1U << walk.top);
    int const child = VectorLanes::least(walk.squares[level]);
    VectorLanes::keep(~(1U << child), walk.squares[level]);
    walk.node = (walk.node >> search::tree_bits * (level - walk.level)) * width + child;
    walk.level = level - 1;
    return (levels != 0) & (--walk.steps_left >= 0);
  }

  void measure_node(Walk& walk) const {
    VectorLanes::measure(walk.row.x, tree_.node(walk.level, walk.node), walk.squares[walk.level]);
    drop_others(walk);
  }

  /// A node at either end of the system has children that are not the system's.
  static void drop_others(Walk& walk) {
    search::Children const own = search::children_with(walk.points, walk.level, walk.node);
    VectorLanes::keep(own, walk.squares[walk.level]);
  }

  void take_leaf(Walk& walk) const {
    double* const squares = walk.squares[0];
    VectorLanes::near({walk.row.x, walk.row.x, 0, 0}, tree_.leaves[walk.node], squares);
    drop_others(walk);
    int const child = VectorLanes::least(squares);
    double const square = squares[child];
    VectorLanes::keep(~(1U << child), squares);
    bool const is_nearer = square < walk.bound;
    walk.is_tied = (walk.is_tied & !is_nearer) | (square == walk.bound) |
                   (is_nearer & VectorLanes::has_within(squares, square));
    walk.point += static_cast<int>(is_nearer) * (walk.node * width + child - walk.point);
    walk.bound = min(walk.bound, square);
    prefetch(tree_.indices + walk.point);
  }

  void finish(Walk const& walk) {
    PlainRow const& row = walk.row;
    if (walk.steps_left < 0 || walk.is_tied ||
        rows_.sees_images(row.system, {row.x, row.x, walk.bound, 0}))
      return;
    search::Candidate const found{walk.bound, tree_.indices[walk.point], {}};
    rows_.settle(row, &found, walk.point);
  }

  Walk walks_[most_walks];
  search::Tree const& tree_;
  search::NearestTable const& table_;
  SettledRows& rows_;
  /// Those that no walk has taken yet.
  search::PointRange tasks_;
};

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
