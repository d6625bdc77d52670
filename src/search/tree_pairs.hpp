#pragma once

// Finds the pairs within their cutoffs in a tree. A member seeks only the members after itself, and
// gives each pair to both of its rows. Since the rare classes come last, the many small particles
// around a giant find it, and no thread has to find all of them. A particle of the bulk seeks all
// members in the same way, and a query seeks for its own row alone.

#include "search/found_entries.hpp"
#include "search/seekers.hpp"

namespace plesio::detail::search {

template <class Lanes, class Atomics>
class PairSeeker {
 public:
  PLESIO_FUNCTION PairSeeker(TreeSearch const& args, int worker)
      : args_(args),
        end_task_(args.first_task(worker + 1)),
        combine_(args.test.rules.combine),
        found_(args, worker) {
    if (combine_ == Combine::own && !args.test.rules.queries) combine_ = Combine::maximum;
  }

  PLESIO_FUNCTION void run() {
    for (int task = found_.resume(); task < end_task_ && args_.members() > 0; ++task) {
      bool const of_members = task < args_.work.member_tasks;
      for (auto [next, end] = of_members ? members_of(task)
                                         : others_of(task - args_.work.member_tasks);
           next < end;) {
        Seekers const seekers = of_members ? member_seekers(args_, next, end) : others(next);
        if (seekers.points.begin < seekers.points.end) seek(seekers);
        next = of_members ? seekers.points.end : next + 1;
      }
      found_.end_task(task);
    }
  }

 private:
  static constexpr bool has_bundles = Lanes::bundle > 1;

  [[nodiscard]] PLESIO_FUNCTION PointRange members_of(int task) const {
    return {task * Lanes::bundle, min((task + 1) * Lanes::bundle, args_.members())};
  }

  [[nodiscard]] PLESIO_FUNCTION bool takes_tiles() const {
    return has_bundles && !args_.test.rules.queries;
  }

  /// Some tiles of the bulk, or else some particles or queries.
  [[nodiscard]] PLESIO_FUNCTION PointRange others_of(int task) const {
    if (!takes_tiles()) {
      int const size = args_.test.rules.queries ? args_.test.rows : args_.test.i_set.positions.size;
      return {task * Lanes::bundle, min((task + 1) * Lanes::bundle, size)};
    }
    std::int64_t const tiles = args_.cells.stats->tiles;
    int const tasks = args_.work.tasks - args_.work.member_tasks;
    return {static_cast<int>(tiles * task / tasks), static_cast<int>(tiles * (task + 1) / tasks)};
  }

  PLESIO_FUNCTION Seekers others(int n) {
    if constexpr (has_bundles) {
      if (takes_tiles()) return tile_seekers(args_, args_.cells.tiles[n], tile_);
    }
    single_ = n;
    return single_seeker(args_, single_);
  }

  PLESIO_FUNCTION void seek(Seekers const& seekers) {
    rules::SizeClasses const& classes = args_.classes;
    images_.serve(args_.geometries.all[seekers.system]);
    int const* const starts = args_.tree.starts + args_.section(seekers.system, 0);
    double const extent = seekers.extent + args_.tree.stats->extent;
    for (int other = seekers.first_sought; other < classes.paired; ++other) {
      PointRange const points{max(starts[other], seekers.are_members ? seekers.points.begin : 0),
                              starts[other + 1]};
      double rest = 0;
      for (int own = seekers.first_class; own <= seekers.last_class; ++own)
        rest = max(rest, classes.by_type(own, other));
      if (points.begin >= points.end || rest == 0) continue;
      if (classes.octaves > 0) rest = classes.cutoff;
      double const reach =
          combined(combine_, seekers.largest_radius, classes.largest_radius(other)) + rest;
      images_.for_each(
          images_.near(seekers.low, seekers.high, reach), extent,
          [&](Image const& image) { seek_image(seekers, points, image, reach, rest); });
    }
  }

  /// No cutoff is longer than `reach`, or than its radii and the `rest`.
  PLESIO_FUNCTION void seek_image(Seekers const& seekers, PointRange const& points,
                                  Image const& image, double reach, double rest) {
    double const far = image.with_slack(reach);
    Probe const probe{seekers.low - image.translation, seekers.high - image.translation, far * far,
                      INT_MAX};
    PointCutoff const cutoff{combine_, seekers.largest_radius,
                             rest + (tree_roundoff * reach + image.slack)};
    walk_tree<Lanes>(args_.tree, points, probe, [&](int const* leaves, int count) {
      int near[(Lanes::list_size + 1) * tree_width];
      int size = 0;
      for (int n = 0; n < count; ++n) {
        Children const children = Lanes::near(probe, args_.tree.leaves[leaves[n]], cutoff);
        size += Lanes::list(children & children_with(points, 0, leaves[n]), leaves[n], near + size);
      }
      // A member meets its own images in one direction.
      int const with_itself = static_cast<int>(geometry::direction(image.shift) > 0);
      if constexpr (has_bundles) {
        if (seekers.leaves != nullptr) {
          for (int n = 0; n < size; n += Lanes::list_size) {
            meet(seekers, near + n, min(size - n, +Lanes::list_size), image, cutoff.rest,
                 with_itself);
          }
          return;
        }
      }
      for (int n = 0; n < size; ++n) {
        int const own = seekers.points.begin;
        if (!seekers.are_members || own < near[n] + with_itself)
          test_pair(seekers, own, near[n], image.shift);
      }
    });
  }

  /// Tests some `points`, which are near the box around the seekers, against each of those. It
  /// first lists the leaves that each point is near, and then the pairs, as a walk does.
  PLESIO_FUNCTION void meet(Seekers const& seekers, int const* points, int count,
                            Image const& image, double rest, int with_itself) {
    Tree const& tree = args_.tree;
    int const parent = node_of(1, seekers.points.begin);
    auto const probe_at = [&](int point) {
      Vector const x = tree.coordinates(point) + image.translation;
      double const reach = combined(combine_, seekers.largest_radius, tree.radius(point)) + rest;
      return Probe{x, x, reach * reach, INT_MAX};
    };
    Children const own_leaves = children_with(seekers.points, 1, parent);
    int meetings[(Lanes::list_size + 1) * tree_width];
    int size = 0;
    for (int n = 0; n < count; ++n) {
      Children const near =
          seekers.node != nullptr ? Lanes::near(probe_at(points[n]), *seekers.node) : own_leaves;
      size += Lanes::list(near & own_leaves, n, meetings + size);
    }
    int pairs[(Lanes::list_size * tree_width + 1) * tree_width];
    int found = 0;
    for (int n = 0; n < size; ++n) {
      int const point = points[meetings[n] >> tree_bits];
      int const leaf = parent * tree_width + (meetings[n] & (tree_width - 1));
      Children near = Lanes::near(probe_at(point), seekers.leaves[leaf],
                                  PointCutoff{combine_, tree.radius(point), rest});
      int const before = seekers.are_members ? point + with_itself - leaf * tree_width : tree_width;
      near &=
          children_with(seekers.points, 0, leaf) & ((1U << min(max(before, 0), +tree_width)) - 1);
      found += Lanes::list(near, meetings[n], pairs + found);
    }
    for (int n = 0; n < found; ++n) {
      test_pair(seekers, parent * widest_bundle + (pairs[n] & (widest_bundle - 1)),
                points[pairs[n] >> (2 * tree_bits)], image.shift);
    }
  }

  PLESIO_FUNCTION void test_pair(Seekers const& seekers, int own, int point, Shift shift) {
    rules::PairTest const& test = args_.test;
    Tree const& tree = args_.tree;
    int const i = seekers.indices[own];
    int const j = tree.indices[point];
    if (seekers.are_moved) {
      shift += seekers.are_members ? tree.image_flags[i]
                                   : images_.geometry().locate(test.i_set.positions(i)).image_flags;
    }
    if (tree.stats->any_moved) shift -= tree.image_flags[j];
    Vector const d = test.displacement(images_.geometry(), i, j, shift);
    // Of a half list's two rows, that of the lower index is mostly the only one to ask.
    bool const is_swapped = !test.rules.queries && j < i;
    bool const asks_both = !test.rules.queries && (!test.rules.halves_by_index() || i == j);
    for (int turn = 0; turn <= static_cast<int>(asks_both); ++turn) {
      int const sign = is_swapped == (turn == 0) ? -1 : 1;
      offer(sign < 0 ? j : i, sign < 0 ? i : j, sign * shift, sign * d);
    }
  }

  PLESIO_FUNCTION void offer(int i, int j, Shift const& shift, Vector const& d) {
    rules::PairTest const& test = args_.test;
    if (!test.has_row(i) || !test.is_pair(i, j, shift, d)) return;
    int const entry = test.special_entry(images_.geometry(), i, j, shift);
    if (entry != no_neighbor) found_.add(i, entry, shift);
  }

  /// The seekers at hand, if they are a tile or one that is no member.
  Leaf tile_[has_bundles ? tile_size / tree_width : 1];
  int single_ = 0;

  TreeSearch const& args_;
  int end_task_;
  /// A bound on what the radii add to the cutoff of either row.
  Combine combine_;
  ImageRange images_;
  FoundEntries<Atomics> found_;
};

}  // namespace plesio::detail::search
