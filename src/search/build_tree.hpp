#pragma once

// Makes a `Tree`. It sorts the particles by section, and then in rounds: the points that
// tie get keys on a Hilbert curve through the box around them. So each round resolves a thousand
// times finer than the last, and a particle that flew off costs one round, however far it is.

#include <climits>
#include <cmath>
#include <cstdint>

#include "base/context.hpp"
#include "search/hilbert.hpp"
#include "search/tree.hpp"

namespace plesio::detail::search {

struct SortedKeys {
  std::uint64_t* keys;
  int* indices;
};

/// Finds the start of each point's tie, and the box around each long one.
struct Ties {
  TreeScratch scratch;
  SortedKeys sorted;
  int size;
};

/// The first of `size` sorted keys that is at least `key`.
PLESIO_FUNCTION int first_at_least(std::uint64_t const* keys, int size, std::uint64_t key) {
  return partition_point(0, size, [&](int n) { return keys[n] < key; });
}

struct ClearTreeStats {
  TreeStats* stats;

  PLESIO_FUNCTION void operator()(std::int64_t /*unused*/) const { *stats = {}; }
};

/// Gives each particle its section as its key. Those that are no members come after all sections.
template <class Steps>
struct EnrollMember {
  TreeBuild args;

  PLESIO_FUNCTION PLESIO_FLATTEN void operator()(std::int64_t n) const {
    auto const j = static_cast<int>(n);
    args.scratch.indices[0][j] = j;
    if (!args.is_member(j)) {
      args.scratch.keys[0][j] = args.tree.sections;
      args.scratch.coordinates[j] = {};
      return;
    }
    args.scratch.keys[0][j] =
        args.section(args.geometries.system_of(j), TreeInput::class_in(args.test.j_set, j));
    Vector const position = args.test.j_set.positions(j);
    auto const wrapped = Wrapped::of(args.geometries.of(j), position);
    args.scratch.coordinates[j] = wrapped.x;
    args.tree.image_flags[j] = wrapped.image_flags;
    TreeStats& stats = *args.tree.stats;
    Steps::raise_bound(&stats.extent, wrapped.extent);
    if ((wrapped.x != position || wrapped.image_flags != Shift{}) && !stats.any_moved)
      stats.any_moved = true;
  }
};

struct FindSection {
  std::uint64_t const* keys;
  int size;
  int* starts;

  PLESIO_FUNCTION void operator()(std::int64_t section) const {
    starts[section] = first_at_least(keys, size, section);
  }
};

struct ClearTie {
  TieBounds* bounds;

  PLESIO_FUNCTION void operator()(std::int64_t n) const {
    for (double& value : bounds[n].largest) value = -HUGE_VAL;
  }
};

/// A new key is a number for the point's tie, and then its place on the curve.
struct RefineKey {
  static constexpr unsigned cells = 1U << HilbertCurve::bits_per_axis;

  TreeScratch scratch;
  SortedKeys sorted;
  int size;
  int round;
  TreeStats* stats;
  HilbertCurve curve;

  PLESIO_FUNCTION void operator()(std::int64_t point) const {
    int const start = scratch.tie_starts[point];
    int const beyond = start + longest_tie;
    bool const is_long = beyond < size && scratch.tie_starts[beyond] == start;
    // The sections of the first round have lower numbers than their points, and so fewer digits.
    std::uint64_t const tie = round == 1 ? sorted.keys[point] : start;
    sorted.keys[point] =
        tie << HilbertCurve::key_bits | (is_long ? place_on_curve(point, start) : 0);
  }

  [[nodiscard]] PLESIO_FUNCTION std::uint32_t place_on_curve(std::int64_t point, int start) const {
    double const* const bounds = scratch.tie_bounds[start / longest_tie].largest;
    // Halves cannot overflow.
    double half_side = 0;
    for (int k = 0; k < 3; ++k) half_side = max(half_side, bounds[k] / 2 + bounds[3 + k] / 2);
    if (half_side == 0) return 0;
    if (point == start) stats->last_needed_round = round;
    Vector const x = scratch.coordinates[sorted.indices[point]];
    double const scale = cells / half_side;
    Triple<unsigned> cell{};
    int long_axes = 0;
    // Along the last long axis, and the one before it.
    double last = 0;
    double before = 0;
    for (int k = 0; k < 3; ++k) {
      double const along = (x[k] / 2 + bounds[3 + k] / 2) * scale;
      cell[k] = along < cells ? static_cast<unsigned>(along) : cells - 1;
      if (!((bounds[k] / 2 + bounds[3 + k] / 2) * scale >= 1)) continue;
      ++long_axes;
      before = last;
      last = along;
    }
    if (long_axes % 3 == 0 || !(before + last < HUGE_VAL)) return curve.key(cell);
    // The curve would jump back and forth along a line or a plane of cells.
    if (long_axes == 1) return min(static_cast<unsigned>(last), cells - 1);
    constexpr unsigned finer = 1U << (HilbertCurve::bits_per_axis / 2);
    auto const fine = [](double along) {
      return min(static_cast<unsigned>(along * finer), cells * finer - 1);
    };
    return HilbertCurve::key_in_plane(fine(before), fine(last));
  }
};

struct CopyOrder {
  int const* sorted;
  int* indices;

  PLESIO_FUNCTION void operator()(std::int64_t point) const { indices[point] = sorted[point]; }
};

/// Writes one point of a leaf. Those beyond the last repeat it, and a surplus one is infinitely
/// far.
struct FillLeaf {
  Tree tree;
  Vector const* coordinates;
  /// Not given unless the rules add them.
  Reals radii;
  int const* indices;
  int size;
  Positions positions;
  geometry::Geometries geometries;
  /// See `TreeBuild`.
  int most_alike;

  /// Points at one place follow each other in the order of their indices.
  [[nodiscard]] PLESIO_FUNCTION bool is_surplus(int point) const {
    if (most_alike == 0 || point < most_alike) return false;
    int const j = indices[point];
    for (int before = point - most_alike; before < point; ++before) {
      int const other = indices[before];
      if (other > j || positions(other) != positions(j) ||
          geometries.system_of(other) != geometries.system_of(j))
        return false;
    }
    return true;
  }

  PLESIO_FUNCTION void operator()(std::int64_t point) const {
    int const own = min(static_cast<int>(point), size - 1);
    int const j = indices[own];
    Vector const x = is_surplus(own) ? Vector{HUGE_VAL, HUGE_VAL, HUGE_VAL} : coordinates[j];
    if (point < size) tree.indices[point] = j;
    Leaf& leaf = tree.leaves[point / tree_width];
    for (int k = 0; k < 3; ++k) leaf.coordinates[k][point % tree_width] = x[k];
    leaf.radii[point % tree_width] = radii.given() ? radii(j) : 0;
  }
};

/// Writes one child of a node of `level`. Those beyond the last repeat it.
struct FillNode {
  Tree tree;
  int level;
  int size;

  PLESIO_FUNCTION void operator()(std::int64_t n) const {
    int const child = min(static_cast<int>(n), node_of(level - 1, size - 1));
    Node& node = tree.node(level, static_cast<int>(n / tree_width));
    auto const& low = level > 1 ? tree.node(level - 1, child).low : tree.leaves[child].coordinates;
    auto const& high = level > 1 ? tree.node(level - 1, child).high : low;
    Vector least{low[0][0], low[1][0], low[2][0]};
    Vector most{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    int lowest_index = INT_MAX;
    for (int m = 0; m < tree_width; ++m) {
      for (int k = 0; k < 3; ++k) {
        least[k] = min(least[k], low[k][m]);
        if (high[k][m] < HUGE_VAL) most[k] = max(most[k], high[k][m]);
      }
      lowest_index =
          min(lowest_index, level > 1 ? tree.node(level - 1, child).lowest_indices[m]
                                      : tree.indices[min(child * tree_width + m, size - 1)]);
    }
    for (int k = 0; k < 3; ++k) {
      node.low[k][n % tree_width] = least[k];
      node.high[k][n % tree_width] = most[k];
    }
    node.lowest_indices[n % tree_width] = lowest_index;
  }
};

/// The bits of the numbers up to `largest`.
inline int bits_for(std::int64_t largest) {
  int bits = 0;
  while (largest >> bits != 0) ++bits;
  return bits;
}

/// A kernel family's `steps` have `for_each(label, count, step)`,
/// `measure(ties)`, a stable `sort(sorted, spare, size, bits)` that may swap its two sides, and a
/// static `raise_bound(place, value)`, which makes that place at least as large.
template <class Steps>
void build_tree(Steps const& steps, Stream const& stream, TreeBuild const& args) {
  bool const may_wait = args.may_wait;
  Tree const& tree = args.tree;
  TreeScratch const& scratch = args.scratch;
  SortedKeys sorted{scratch.keys[0], scratch.indices[0]};
  SortedKeys spare{scratch.keys[1], scratch.indices[1]};
  int size = args.test.j_set.positions.size;
  steps.for_each("plesio::tree::clear", 1, ClearTreeStats{tree.stats});
  steps.for_each("plesio::tree::enroll", size, EnrollMember<Steps>{args});
  steps.sort(sorted, spare, size, bits_for(tree.sections));
  steps.for_each("plesio::tree::sections", tree.sections + 1,
                 FindSection{sorted.keys, size, tree.starts});
  if (may_wait) size = stream.read(tree.starts + tree.sections);

  int const rounds = may_wait ? 8 : 3;
  for (int round = 1; round <= rounds && size > longest_tie; ++round) {
    steps.for_each("plesio::tree::clear_ties", size / longest_tie + 1,
                   ClearTie{scratch.tie_bounds});
    steps.measure(Ties{scratch, sorted, size});
    steps.for_each("plesio::tree::keys", size,
                   RefineKey{scratch, sorted, size, round, tree.stats, {}});
    if (may_wait && stream.read(&tree.stats->last_needed_round) < round) break;
    // Unless it has waited, the particles that are no members are among the points.
    std::int64_t const last_section = tree.sections - static_cast<int>(may_wait);
    steps.sort(sorted, spare, size,
               HilbertCurve::key_bits + bits_for(round == 1 ? last_section : size));
  }

  if (tree.leaves == nullptr) {
    steps.for_each("plesio::tree::order", size, CopyOrder{sorted.indices, tree.indices});
    return;
  }
  Reals const radii = args.test.rules.radii ? args.test.j_set.radii : Reals{};
  steps.for_each("plesio::tree::leaves", round_up(size, tree_width),
                 FillLeaf{tree, scratch.coordinates, radii, sorted.indices, size,
                          args.test.j_set.positions, args.geometries, args.most_alike});
  for (int level = 1; level == 1 || nodes_at(level - 1, size) > 1; ++level) {
    steps.for_each("plesio::tree::nodes", std::int64_t{tree_width} * nodes_at(level, size),
                   FillNode{tree, level, size});
  }
}

}  // namespace plesio::detail::search
