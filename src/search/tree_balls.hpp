#pragma once

// Finds the members of a tree that lie within a radius of each query. It counts them in one pass
// and writes them straight to the caller's arrays in another, so it needs no list in between.

#include "search/edge_columns.hpp"
#include "search/tree_walk.hpp"

namespace plesio::detail::search {

/// One pass of that search. Its tree has one size class.
struct BallSearch : TreeInput {
  /// Without queries the members seek each other. In a half search each seeks those after itself.
  int tasks;
  /// A task takes the row that is so many times its number, or the one that `order` has there.
  int stride;
  int const* order;
  /// If they are not given, `rules.cutoff` is the radius of all rows.
  Reals radii;
  /// The first pass writes these for each row. Those of a stride or a half search go by task.
  Integers counts;
  /// The second pass has these for the same, and one more.
  std::int64_t const* offsets;
  EdgeColumns edges;
  Report* report;

  /// No entry within `radius` has a greater squared distance.
  [[nodiscard]] PLESIO_FUNCTION double limit_for(double radius) const {
    double const square = multiply(radius, radius);
    return test.rules.strict ? std::nextafter(square, -1.0) : square;
  }

  PLESIO_FUNCTION void write(std::int64_t edge, int i, int point, Vector const& d,
                             double square) const {
    int const j = tree.indices[point];
    bool const is_half = test.rules.half;
    if (edges.i.given()) edges.i.store(edge, 0, is_half ? min(i, j) : i);
    if (edges.j.given()) edges.j.store(edge, 0, is_half ? max(i, j) : j);
    for (int k = 0; k < edges.vectors.columns; ++k)
      edges.vectors.store(edge, k, is_half && j < i ? -d[k] : d[k]);
    if (edges.distances.given()) edges.distances.store(edge, 0, std::sqrt(square));
  }
};

/// Up to `bundle` consecutive rows share one walk, if they lie close together.
template <class Lanes, int bundle>
class BallSeeker {
 public:
  PLESIO_FUNCTION explicit BallSeeker(BallSearch const& args) : args_(args) {
    // All systems have the same box.
    images_.serve(*args.geometries.all);
    if (!skips_far()) return;
    PointRange const all{0, args.members()};
    Node const& root = args.tree.node(top_level(all), 0);
    for (int n = 0; n < 3 * tree_width; ++n) {
      low_[n % 3] = min(low_[n % 3], root.low[n % 3][n / 3]);
      high_[n % 3] = max(high_[n % 3], root.high[n % 3][n / 3]);
    }
  }

  PLESIO_FUNCTION void run(int first_task, int end_task) {
    for (int task = first_task; task < end_task; ++task) {
      Ball& ball = balls_[size_];
      if (!start(task, ball)) continue;
      if (size_ > 0 && !joins(ball)) {
        seek();
        balls_[0] = ball;
      }
      if (size_++ == 0) all_ = Bounds::of(ball);
      if (size_ == bundle) seek();
    }
    if (size_ > 0) seek();
  }

 private:
  /// One row.
  struct Ball {
    int i;
    /// Where its count and its offset are.
    int slot;
    /// Negative for a query.
    int own_point;
    PointRange points;
    Vector position;
    Wrapped own;
    double radius;
    /// No entry has a greater squared distance.
    double limit;
    /// The place of its next entry.
    std::int64_t next;
  };

  struct Bounds {
    Vector low;
    Vector high;
    double smallest_radius;
    double largest_radius;
    double extent;

    PLESIO_FUNCTION static Bounds of(Ball const& ball) {
      return {ball.own.x, ball.own.x, ball.radius, ball.radius, ball.own.extent};
    }
  };

  [[nodiscard]] PLESIO_FUNCTION bool fills() const { return args_.offsets != nullptr; }

  /// Where there are many queries for each member, most may lie far from all.
  [[nodiscard]] PLESIO_FUNCTION bool skips_far() const {
    return bundle > 1 && args_.members() > 0 && args_.test.rows / 4 > args_.members();
  }

  /// Returns false if there is nothing to seek.
  PLESIO_FUNCTION bool start(int task, Ball& ball) const {
    rules::PairRules const& rules = args_.test.rules;
    int const number = task * args_.stride;
    ball.i = args_.order != nullptr ? args_.order[number] : number;
    ball.slot = rules.half || args_.stride > 1 ? task : ball.i;
    ball.next = fills() ? args_.offsets[ball.slot] : 0;
    if (fills() && ball.next == args_.offsets[ball.slot + 1]) return false;
    if (!fills()) args_.counts.store(ball.slot, 0, 0);
    ball.own_point = rules.queries ? -1 : number;
    int const* const starts = args_.tree.starts + args_.geometries.system_of(ball.i);
    ball.points = {rules.half ? number + 1 : starts[0], starts[1]};
    ball.position = rules.queries || args_.tree.stats->any_moved
                        ? args_.test.i_set.positions(ball.i)
                        : args_.tree.coordinates(number);
    ball.radius = args_.radii.given() ? args_.radii(ball.i) : rules.cutoff;
    if (skips_far() && images_.is_far(ball.position, low_, high_, ball.radius)) return false;
    ball.own = Wrapped::of(images_.geometry(), ball.position);
    ball.limit = args_.limit_for(ball.radius);
    return ball.points.begin < ball.points.end;
  }

  /// Widens the bounds of the bundle, unless its rows would then test far more leaves than alone.
  PLESIO_FUNCTION bool joins(Ball const& ball) {
    Bounds wider{{},
                 {},
                 min(all_.smallest_radius, ball.radius),
                 max(all_.largest_radius, ball.radius),
                 max(all_.extent, ball.own.extent)};
    double longest = 0;
    for (int k = 0; k < 3; ++k) {
      wider.low[k] = min(all_.low[k], ball.own.x[k]);
      wider.high[k] = max(all_.high[k], ball.own.x[k]);
      longest = max(longest, wider.high[k] - wider.low[k]);
    }
    if (ball.points.end != balls_[0].points.end ||
        !(longest + 2 * wider.largest_radius <= 5 * wider.smallest_radius))
      return false;
    all_ = wider;
    return true;
  }

  PLESIO_FUNCTION void seek() {
    int const size = bundle > 1 ? size_ : 1;
    images_.for_each(
        images_.near(all_.low, all_.high, all_.largest_radius, args_.nearest_image.periods),
        all_.extent + args_.tree.stats->extent, [&](Image const& image) {
          double const reach = image.with_slack(all_.largest_radius);
          Probe const probe{all_.low - image.translation, all_.high - image.translation,
                            reach * reach, INT_MAX};
          walk_tree<Lanes>(args_.tree, balls_[0].points, probe, [&](int const* leaves, int count) {
            for (int n = 0; n < size; ++n) {
              is_plain(balls_[n], image) ? take_plain(balls_[n], leaves, count)
                                         : take_tested(balls_[n], leaves, count, image);
            }
          });
        });
    for (int n = 0; n < size && !fills(); ++n)
      args_.counts.store(balls_[n].slot, 0, balls_[n].next);
    size_ = 0;
  }

  /// Whether the squares that a leaf's test works out are those of the definition, and all count.
  [[nodiscard]] PLESIO_FUNCTION bool is_plain(Ball const& ball, Image const& image) const {
    return image.shift == Shift{} && !args_.tree.stats->any_moved && ball.own.x == ball.position &&
           ball.own.image_flags == Shift{} && ball.limit <= args_.nearest_image.sure_square;
  }

  PLESIO_FUNCTION static Children others_in(Ball const& ball, int leaf) {
    int const first = leaf * tree_width;
    auto const before = [&](int point) {
      return (1U << min(max(point - first, 0), +tree_width)) - 1;
    };
    bool const has_own = leaf == ball.own_point >> tree_bits;
    return before(ball.points.end) & ~before(ball.points.begin) &
           ~(static_cast<Children>(has_own) << (ball.own_point & (tree_width - 1)));
  }

  PLESIO_FUNCTION void take_plain(Ball& ball, int const* leaves, int count) const {
    Probe const probe{ball.position, ball.position, ball.limit, INT_MAX};
    double squares[Lanes::list_size * tree_width];
    int near[(Lanes::list_size + 1) * tree_width];
    int size = 0;
    for (int n = 0; n < count; ++n) {
      Children const children = Lanes::near(probe, args_.tree.leaves[leaves[n]],
                                            squares + std::ptrdiff_t{n} * tree_width) &
                                others_in(ball, leaves[n]);
      size += fills() ? Lanes::list(children, n, near + size) : count_bits(children);
    }
    for (int k = 0; k < size && fills(); ++k) {
      auto const place = static_cast<unsigned>(near[k]);
      int const point = leaves[place / tree_width] * tree_width + (near[k] & (tree_width - 1));
      Vector const d =
          args_.edges.vectors.given() ? args_.tree.coordinates(point) - ball.position : Vector{};
      args_.write(ball.next + k, ball.i, point, d, squares[place]);
    }
    ball.next += size;
  }

  PLESIO_FUNCTION void take_tested(Ball& ball, int const* leaves, int count,
                                   Image const& image) const {
    Tree const& tree = args_.tree;
    Vector const x = ball.own.x - image.translation;
    double const reach = image.with_slack(ball.radius);
    Probe const probe{x, x, reach * reach, INT_MAX};
    for (int n = 0; n < count; ++n) {
      double squares[tree_width];
      for (Children near =
               Lanes::near(probe, tree.leaves[leaves[n]], squares) & others_in(ball, leaves[n]);
           near != 0; near &= near - 1) {
        int const point = leaves[n] * tree_width + lowest_bit(near);
        Vector other = tree.coordinates(point);
        Shift shift = image.shift + ball.own.image_flags;
        if (tree.stats->any_moved) {
          other = args_.test.j_set.positions(tree.indices[point]);
          shift -= tree.image_flags[tree.indices[point]];
        }
        Vector const d = displacement(images_.geometry().vectors, ball.position, other, shift);
        double const square = dot(d, d);
        if (!(square <= ball.limit) ||
            !args_.nearest_image.admits(images_.geometry(), ball.position, other, shift, square))
          continue;
        if (fills()) args_.write(ball.next, ball.i, point, d, square);
        ++ball.next;
      }
    }
  }

  BallSearch const& args_;
  ImageRange images_;
  /// Around all members, if it `skips_far`.
  Vector low_{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Vector high_{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  Ball balls_[bundle];
  int size_ = 0;
  Bounds all_{};
};

}  // namespace plesio::detail::search
