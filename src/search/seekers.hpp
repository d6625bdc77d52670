#pragma once

// The particles that look for their pairs in a tree together.

#include "search/tree_walk.hpp"

namespace plesio::detail::search {

/// Some members of one section within one node, some particles of the bulk, or one query.
struct Seekers {
  /// They lie in `leaves`, whose boxes `node` has unless it is null. One on its own has no leaves.
  PointRange points;
  int const* indices;
  Leaf const* leaves;
  Node const* node;
  bool are_members;
  /// Whether any may have image flags.
  bool are_moved;

  int system;
  /// Their own size classes. They seek the members of `first_sought` and of all classes after it.
  int first_class;
  int last_class;
  int first_sought;

  Vector low;
  Vector high;
  double largest_radius;
  double extent;

  /// Starts with none.
  PLESIO_FUNCTION static Seekers of(int system, int first_class, int last_class, int first_sought) {
    Vector const far{HUGE_VAL, HUGE_VAL, HUGE_VAL};
    return {{},          nullptr,    nullptr,      nullptr, false, false, system,
            first_class, last_class, first_sought, far,     -far,  0,     0};
  }

  PLESIO_FUNCTION void include(Vector const& x, double radius) {
    for (int k = 0; k < 3; ++k) {
      low[k] = min(low[k], x[k]);
      high[k] = max(high[k], x[k]);
    }
    largest_radius = max(largest_radius, radius);
  }

  PLESIO_FUNCTION void include(Wrapped const& own, double radius) {
    include(own.x, radius);
    extent = max(extent, own.extent);
    are_moved = are_moved || own.image_flags != Shift{};
  }
};

/// The members from `first` up to `last`, or to the end of their section. None is included yet.
PLESIO_FUNCTION Seekers member_range(TreeSearch const& args, int first, int last) {
  Tree const& tree = args.tree;
  int const size_class = TreeInput::class_in(args.test.j_set, tree.indices[first]);
  auto seekers = Seekers::of(args.geometries.system_of(tree.indices[first]), size_class, size_class,
                             size_class);
  seekers.points = {first, min(last, tree.starts[args.section(seekers.system, size_class) + 1])};
  seekers.indices = tree.indices;
  seekers.leaves = args.work.bundle > 1 ? tree.leaves : nullptr;
  seekers.node = args.work.bundle > 1 ? &tree.node(1, node_of(1, first)) : nullptr;
  seekers.are_members = true;
  seekers.are_moved = tree.stats->any_moved;
  seekers.extent = tree.stats->extent;
  return seekers;
}

PLESIO_FUNCTION Seekers member_seekers(TreeSearch const& args, int first, int last) {
  Seekers seekers = member_range(args, first, last);
  for (int point = first; point < seekers.points.end; ++point)
    seekers.include(args.tree.coordinates(point), args.tree.radius(point));
  return seekers;
}

/// The query or particle `i`. There is none unless it is a query with a row, or of the bulk.
PLESIO_FUNCTION Seekers single_seeker(TreeSearch const& args, int const& i) {
  rules::PairTest const& test = args.test;
  int const size_class = TreeInput::class_in(test.i_set, i);
  bool const is_bulk = size_class < args.classes.bulk;
  auto seekers = Seekers::of(args.geometries.system_of(i), size_class, size_class,
                             is_bulk ? args.classes.bulk : 0);
  if (args.i_checks[i] < 0 || !(test.rules.queries ? test.has_row(i) : is_bulk)) return seekers;
  seekers.points = {0, 1};
  seekers.indices = &i;
  seekers.include(Wrapped::of(args.geometries.of(i), test.i_set.positions(i)),
                  test.rules.radii ? test.i_set.radii(i) : 0);
  return seekers;
}

/// The tiles of the bulk that belong to one of the tasks after the members'.
PLESIO_FUNCTION PointRange tiles_of(TreeSearch const& args, int task) {
  std::int64_t const tiles = args.cells.stats->tiles;
  int const tasks = args.work.tasks - args.work.member_tasks;
  return {static_cast<int>(tiles * task / tasks), static_cast<int>(tiles * (task + 1) / tasks)};
}

/// The particles of a tile of the bulk. None is included yet.
PLESIO_FUNCTION Seekers tile_range(TreeSearch const& args, Tile const& tile) {
  int const* const indices = args.cells.indices + tile.first;
  int const bulk = args.classes.bulk;
  auto seekers = Seekers::of(args.geometries.system_of(indices[0]), 0, bulk - 1, bulk);
  seekers.points = {0, tile.size};
  seekers.indices = indices;
  return seekers;
}

/// Whether the cells have shown that the bulk of a system needs no wrapping.
PLESIO_FUNCTION bool is_bulk_inside(TreeSearch const& args, int system) {
  return !args.cells.stats->any_outside &&
         args.geometries.all[system].origin == args.cells.geometries.all[system].origin;
}

/// It puts the particles into `leaves`.
PLESIO_FUNCTION Seekers tile_seekers(TreeSearch const& args, Tile const& tile, Leaf* leaves) {
  rules::ParticleSet const& set = args.test.i_set;
  Seekers seekers = tile_range(args, tile);
  seekers.leaves = leaves;
  Geometry const& geometry = args.geometries.all[seekers.system];
  bool const is_inside = is_bulk_inside(args, seekers.system);
  for (int n = 0; n < round_up(tile.size, tree_width); ++n) {
    int const i = seekers.indices[min(n, tile.size - 1)];
    auto const own = is_inside ? Wrapped::by(geometry, set.positions(i), {})
                               : Wrapped::of(geometry, set.positions(i));
    Leaf& leaf = leaves[n / tree_width];
    for (int k = 0; k < 3; ++k) leaf.coordinates[k][n % tree_width] = own.x[k];
    leaf.radii[n % tree_width] = args.test.rules.radii ? set.radii(i) : 0;
    seekers.include(own, leaf.radii[n % tree_width]);
  }
  return seekers;
}

}  // namespace plesio::detail::search
