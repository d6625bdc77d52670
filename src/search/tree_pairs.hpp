#pragma once

// Finds the pairs within their cutoffs in a tree. A member seeks only the members after itself, and
// gives each pair to both of its rows. Since the rare classes come last, the many small particles
// around a giant find it, and no thread has to find all of them. A particle of the bulk seeks all
// members in the same way, and a query seeks for its own row alone.

#include "search/seekers.hpp"
#include "search/tree.hpp"

namespace plesio::detail::search {

/// Takes the entries that one worker finds in a tree. The first pass counts them, and saves as many
/// as it has room for. The second writes those, and has to search again only for the rest.
/// `Atomics` has a static `add`.
template <class Atomics>
class FoundEntries {
 public:
  PLESIO_FUNCTION FoundEntries(TreeSearch const& args, int worker)
      : args_(args),
        room_(args.work.share * args.work.bundle * saved_words),
        words_(args.work.words + std::int64_t{worker} * room_),
        saved_(args.work.saved[worker]) {
    if (!args.fills) saved_ = {0, args.first_task(worker)};
  }

  /// Writes what is saved, and returns the first task that is still to be searched.
  [[nodiscard]] PLESIO_FUNCTION int resume() const {
    for (int n = 0; n < saved_.words; n += words_[n] < 0 ? long_record : short_record) {
      int const* const record = words_ + n;
      bool const is_long = record[0] < 0;
      write(is_long ? ~record[0] : record[0], record[1],
            is_long ? Shift{record[2], record[3], record[4]} : Shift{});
    }
    return saved_.end_task;
  }

  PLESIO_FUNCTION void add(int i, int entry, Shift const& shift) {
    if (args_.fills) {
      write(i, entry, shift);
      return;
    }
    Atomics::add(args_.rows.counts + i, 1);
    bool const is_long = args_.has_shifts && shift != Shift{};
    int const size = is_long ? long_record : short_record;
    has_room_ = has_room_ && used_ + size <= room_;
    if (!has_room_) return;
    words_[used_] = is_long ? ~i : i;
    words_[used_ + 1] = entry;
    for (int a = 0; a < 3 && is_long; ++a) words_[used_ + 2 + a] = shift[a];
    used_ += size;
  }

  PLESIO_FUNCTION void end_task(int task) const {
    if (!args_.fills && has_room_) saved_ = {used_, task + 1};
  }

 private:
  /// A record is a row and an entry. If a shift follows them, the row's bits are flipped.
  static constexpr int short_record = 2;
  static constexpr int long_record = 5;

  PLESIO_FUNCTION void write(int i, int entry, Shift const& shift) const {
    args_.rows.store(args_.rows.at(i, Atomics::add(args_.work.cursors + i, 1)), entry, shift);
  }

  TreeSearch const& args_;
  int room_;
  int* words_;
  Saved& saved_;
  int used_ = 0;
  bool has_room_ = true;
};

/// A bound on what the radii add to the cutoff of either row.
PLESIO_FUNCTION Combine either_row(rules::PairRules const& rules) {
  return rules.combine == Combine::own && !rules.queries ? Combine::maximum : rules.combine;
}

/// The members of one size class that some seekers may make pairs with.
struct Sought {
  PointRange points;
  /// No cutoff is longer than `reach`, or than its radii and the `rest`.
  double reach;
  double rest;

  PLESIO_FUNCTION static Sought of(TreeSearch const& args, Seekers const& seekers, int size_class) {
    rules::SizeClasses const& classes = args.classes;
    int const* const start = args.tree.starts + args.section(seekers.system, size_class);
    PointRange const points{max(start[0], seekers.are_members ? seekers.points.begin : 0),
                            start[1]};
    double rest = 0;
    for (int own = seekers.first_class; own <= seekers.last_class; ++own)
      rest = max(rest, classes.by_type(own, size_class));
    if (points.begin >= points.end || rest == 0) return {};
    if (classes.octaves > 0) rest = classes.cutoff;
    double const radii = combined(either_row(args.test.rules), seekers.largest_radius,
                                  classes.largest_radius(size_class));
    return radii + rest > 0 ? Sought{points, radii + rest, rest} : Sought{};
  }

  [[nodiscard]] PLESIO_FUNCTION bool is_empty() const { return points.begin == points.end; }

  /// These two allow for rounding.
  [[nodiscard]] PLESIO_FUNCTION double squared_reach_in(Image const& image) const {
    double const far = image.with_slack(reach);
    return far * far;
  }
  [[nodiscard]] PLESIO_FUNCTION double rest_in(Image const& image) const {
    return rest + (tree_roundoff * reach + image.slack);
  }
};

/// Particle `i` of some seekers, and an image of a point that may be within their cutoff.
struct Encounter {
  int i;
  int point;
  Shift image;
};

/// Calls `found.add(row, entry, shift)` for each entry that an encounter makes.
template <class Found>
PLESIO_FUNCTION void find_entries(TreeSearch const& args, Geometry const& geometry,
                                  Seekers const& seekers, Encounter const& encounter,
                                  Found& found) {
  rules::PairTest const& test = args.test;
  Tree const& tree = args.tree;
  int const i = encounter.i;
  int const j = tree.indices[encounter.point];
  Shift shift = encounter.image;
  if (seekers.are_moved) {
    shift += seekers.are_members ? tree.image_flags[i]
                                 : geometry.locate(test.i_set.positions(i)).image_flags;
  }
  if (tree.stats->any_moved) shift -= tree.image_flags[j];
  Vector const d = test.displacement(geometry, i, j, shift);
  // Of a half list's two rows, that of the lower index is mostly the only one to ask.
  bool const is_swapped = !test.rules.queries && j < i;
  bool const asks_both = !test.rules.queries && (!test.rules.halves_by_index() || i == j);
  for (int turn = 0; turn <= static_cast<int>(asks_both); ++turn) {
    int const sign = is_swapped == (turn == 0) ? -1 : 1;
    int const row = sign < 0 ? j : i;
    int const other = sign < 0 ? i : j;
    if (!test.has_row(row) || !test.is_pair(row, other, sign * shift, sign * d)) continue;
    int const entry = test.special_entry(geometry, row, other, sign * shift);
    if (entry != no_neighbor) found.add(row, entry, sign * shift);
  }
}

template <class Lanes, class Atomics>
class PairSeeker {
 public:
  PLESIO_FUNCTION PairSeeker(TreeSearch const& args, int worker)
      : args_(args),
        end_task_(args.first_task(worker + 1)),
        combine_(either_row(args.test.rules)),
        found_(args, worker) {}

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
    return tiles_of(args_, task);
  }

  PLESIO_FUNCTION Seekers others(int n) {
    if constexpr (has_bundles) {
      if (takes_tiles()) return tile_seekers(args_, args_.cells.tiles[n], tile_);
    }
    single_ = n;
    return single_seeker(args_, single_);
  }

  PLESIO_FUNCTION void seek(Seekers const& seekers) {
    images_.serve(args_.geometries.all[seekers.system]);
    double const extent = seekers.extent + args_.tree.stats->extent;
    for (int other = seekers.first_sought; other < args_.classes.paired; ++other) {
      auto const sought = Sought::of(args_, seekers, other);
      if (sought.is_empty()) continue;
      images_.for_each(images_.near(seekers.low, seekers.high, sought.reach), extent,
                       [&](Image const& image) { seek_image(seekers, sought, image); });
    }
  }

  PLESIO_FUNCTION void seek_image(Seekers const& seekers, Sought const& sought,
                                  Image const& image) {
    PointRange const& points = sought.points;
    Probe const probe{seekers.low - image.translation, seekers.high - image.translation,
                      sought.squared_reach_in(image), INT_MAX};
    PointCutoff const cutoff{combine_, seekers.largest_radius, sought.rest_in(image)};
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

  PLESIO_FUNCTION void test_pair(Seekers const& seekers, int own, int point, Shift const& shift) {
    find_entries(args_, images_.geometry(), seekers, {seekers.indices[own], point, shift}, found_);
  }

  /// The seekers at hand, if they are a tile or one that is no member.
  Leaf tile_[has_bundles ? tile_size / tree_width : 1];
  int single_ = 0;

  TreeSearch const& args_;
  int end_task_;
  Combine combine_;
  ImageRange images_;
  FoundEntries<Atomics> found_;
};

}  // namespace plesio::detail::search
