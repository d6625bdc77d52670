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
};

template <class Lanes>
class BallSeeker {
 public:
  PLESIO_FUNCTION explicit BallSeeker(BallSearch const& args) : args_(args) {}

  PLESIO_FUNCTION void run(int task) {
    rules::PairRules const& rules = args_.test.rules;
    int const number = task * args_.stride;
    i_ = args_.order != nullptr ? args_.order[number] : number;
    int const slot = rules.half || args_.stride > 1 ? task : i_;
    next_ = fills() ? args_.offsets[slot] : 0;
    if (fills() && next_ == args_.offsets[slot + 1]) return;
    own_point_ = rules.queries ? -1 : number;
    int const system = args_.geometries.system_of(i_);
    PointRange const points{rules.half ? number + 1 : args_.tree.starts[system],
                            args_.tree.starts[system + 1]};
    if (points.begin < points.end) seek(points);
    if (!fills()) args_.counts.store(slot, 0, next_);
  }

 private:
  [[nodiscard]] PLESIO_FUNCTION bool fills() const { return args_.offsets != nullptr; }

  PLESIO_FUNCTION void seek(PointRange const& points) {
    double const radius = args_.radii.given() ? args_.radii(i_) : args_.test.rules.cutoff;
    limit_ = multiply(radius, radius);
    if (args_.test.rules.strict) limit_ = std::nextafter(limit_, -1.0);
    // All systems have the same box.
    images_.serve(*args_.geometries.all);
    position_ = args_.test.i_set.positions(i_);
    Wrapped const own = Wrapped::of(images_.geometry(), position_);
    bool const is_plain = !args_.tree.stats->any_moved && own.x == position_ &&
                          own.image_flags == Shift{} && limit_ <= args_.nearest_image.sure_square;
    images_.for_each(
        images_.near(own.x, own.x, radius, args_.nearest_image.periods),
        own.extent + args_.tree.stats->extent, [&](Image const& image) {
          Vector const x = own.x - image.translation;
          double const reach = image.with_slack(radius);
          Probe const probe{x, x, reach * reach, INT_MAX};
          walk_tree<Lanes>(args_.tree, points, probe, [&](int const* leaves, int count) {
            if (is_plain && image.shift == Shift{}) {
              take_plain(points, leaves, count);
            } else {
              take_tested(points, leaves, count, probe, image.shift + own.image_flags);
            }
          });
        });
  }

  [[nodiscard]] PLESIO_FUNCTION Children others_in(PointRange const& points, int leaf) const {
    bool const has_own = leaf == own_point_ >> tree_bits;
    return children_with(points, 0, leaf) &
           ~(static_cast<Children>(has_own) << (own_point_ & (tree_width - 1)));
  }

  /// The squares that a leaf's test works out are those of the definition.
  PLESIO_FUNCTION void take_plain(PointRange const& points, int const* leaves, int count) {
    Probe const probe{position_, position_, limit_, INT_MAX};
    double squares[Lanes::list_size * tree_width];
    int near[(Lanes::list_size + 1) * tree_width];
    int size = 0;
    for (int n = 0; n < count; ++n) {
      Children const children = Lanes::near(probe, args_.tree.leaves[leaves[n]],
                                            squares + std::ptrdiff_t{n} * tree_width) &
                                others_in(points, leaves[n]);
      size += fills() ? Lanes::list(children, n, near + size) : count_bits(children);
    }
    for (int k = 0; k < size && fills(); ++k) {
      auto const place = static_cast<unsigned>(near[k]);
      int const point = leaves[place / tree_width] * tree_width + (near[k] & (tree_width - 1));
      Vector const d =
          args_.edges.vectors.given() ? args_.tree.coordinates(point) - position_ : Vector{};
      write(next_ + k, point, d, squares[place]);
    }
    next_ += size;
  }

  PLESIO_FUNCTION void take_tested(PointRange const& points, int const* leaves, int count,
                                   Probe const& probe, Shift const& image) {
    Tree const& tree = args_.tree;
    for (int n = 0; n < count; ++n) {
      double squares[tree_width];
      for (Children near =
               Lanes::near(probe, tree.leaves[leaves[n]], squares) & others_in(points, leaves[n]);
           near != 0; near &= near - 1) {
        int const point = leaves[n] * tree_width + lowest_bit(near);
        Vector other = tree.coordinates(point);
        Shift shift = image;
        if (tree.stats->any_moved) {
          other = args_.test.j_set.positions(tree.indices[point]);
          shift -= tree.image_flags[tree.indices[point]];
        }
        Vector const d = displacement(images_.geometry().vectors, position_, other, shift);
        double const square = dot(d, d);
        if (!(square <= limit_) ||
            !args_.nearest_image.admits(images_.geometry(), position_, other, shift, square))
          continue;
        if (fills()) write(next_, point, d, square);
        ++next_;
      }
    }
  }

  PLESIO_FUNCTION void write(std::int64_t edge, int point, Vector const& d, double square) const {
    EdgeColumns const& edges = args_.edges;
    int const j = args_.tree.indices[point];
    bool const is_swapped = args_.test.rules.half & (j < i_);
    if (edges.i.given()) edges.i.store(edge, 0, is_swapped ? j : i_);
    if (edges.j.given()) edges.j.store(edge, 0, is_swapped ? i_ : j);
    for (int k = 0; k < edges.vectors.columns; ++k)
      edges.vectors.store(edge, k, is_swapped ? -d[k] : d[k]);
    if (edges.distances.given()) edges.distances.store(edge, 0, std::sqrt(square));
  }

  BallSearch const& args_;
  ImageRange images_;

  // Of the row at hand.
  int i_ = 0;
  /// Negative for a query.
  int own_point_ = -1;
  Vector position_{};
  /// No entry has a greater squared distance.
  double limit_ = 0;
  /// The place of its next entry.
  std::int64_t next_ = 0;
};

}  // namespace plesio::detail::search
