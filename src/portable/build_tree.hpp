#pragma once

// Makes a `search::Tree`. It sorts the particles by section, and then in rounds: the points that
// tie get keys on a Hilbert curve through the box around them. So each round resolves a thousand
// times finer than the last, and a particle that flew off costs one round, however far it is.

#include <Kokkos_Core.hpp>
#include <climits>
#include <cmath>
#include <cstdint>

#include "portable/radix_sort.hpp"
#include "search/hilbert.hpp"
#include "search/tree.hpp"

namespace plesio::detail::portable {

using search::tree_width;

/// The first of `size` sorted keys that is at least `key`.
KOKKOS_INLINE_FUNCTION int first_at_least(std::uint64_t const* keys, int size, std::uint64_t key) {
  int first = 0;
  while (first < size) {
    int const middle = first + (size - first) / 2;
    if (keys[middle] < key) {
      first = middle + 1;
    } else {
      size = middle;
    }
  }
  return first;
}

struct ClearTreeStats {
  search::TreeStats* stats;

  KOKKOS_FUNCTION void operator()(std::int64_t /*unused*/) const { *stats = {}; }
};

/// Gives each particle its section as its key. Those that are no members come after all sections.
struct EnrollMember {
  search::TreeBuild args;

  KOKKOS_FUNCTION PLESIO_FLATTEN void operator()(std::int64_t n) const {
    auto const j = static_cast<int>(n);
    args.scratch.indices[0][j] = j;
    if (!args.is_member(j)) {
      args.scratch.keys[0][j] = args.tree.sections;
      args.scratch.coordinates[j] = {};
      return;
    }
    args.scratch.keys[0][j] =
        args.section(args.geometries.system_of(j), search::TreeInput::class_in(args.test.j_set, j));
    Vector const position = args.test.j_set.positions(j);
    auto const wrapped = search::Wrapped::of(args.geometries.of(j), position);
    args.scratch.coordinates[j] = wrapped.x;
    args.tree.image_flags[j] = wrapped.image_flags;
    search::TreeStats& stats = *args.tree.stats;
    spaces::raise(&stats.extent, wrapped.extent);
    if ((wrapped.x != position || wrapped.image_flags != Shift{}) && !stats.any_moved)
      stats.any_moved = true;
  }
};

struct FindSection {
  std::uint64_t const* keys;
  int size;
  int* starts;

  KOKKOS_FUNCTION void operator()(std::int64_t section) const {
    starts[section] = first_at_least(keys, size, section);
  }
};

struct ClearTie {
  search::TieBounds* bounds;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    for (double& value : bounds[n].largest) value = -HUGE_VAL;
  }
};

/// Finds each point's tie, and the box around each long one. A thread takes a `share` of points.
struct MeasureTies {
  search::TreeScratch scratch;
  SortedKeys sorted;
  int size;
  int share;

  KOKKOS_FUNCTION void operator()(std::int64_t worker) const {
    auto point = static_cast<int>(worker * share);
    int const end = min(point + share, size);
    for (int start = first_at_least(sorted.keys, point, sorted.keys[point]); point < end;
         start = point) {
      std::uint64_t const key = sorted.keys[start];
      int const first = point;
      for (; point < end && sorted.keys[point] == key; ++point) scratch.tie_starts[point] = start;
      int const beyond = start + search::longest_tie;
      if (beyond < size && sorted.keys[beyond] == key)
        measure(first, point, scratch.tie_bounds[start / search::longest_tie]);
    }
  }

  KOKKOS_FUNCTION void measure(int first, int end, search::TieBounds& bounds) const {
    Vector low = scratch.coordinates[sorted.indices[first]];
    Vector high = low;
    for (int point = first + 1; point < end; ++point) {
      Vector const x = scratch.coordinates[sorted.indices[point]];
      for (int k = 0; k < 3; ++k) {
        low[k] = min(low[k], x[k]);
        high[k] = max(high[k], x[k]);
      }
    }
    for (int k = 0; k < 3; ++k) {
      spaces::raise(bounds.largest + k, high[k]);
      spaces::raise(bounds.largest + 3 + k, -low[k]);
    }
  }
};

/// A new key is a number for the point's tie, and then its place on the curve.
struct RefineKey {
  static constexpr unsigned cells = 1U << search::HilbertCurve::bits_per_axis;

  search::TreeScratch scratch;
  SortedKeys sorted;
  int size;
  int round;
  search::TreeStats* stats;
  search::HilbertCurve curve;

  KOKKOS_FUNCTION void operator()(std::int64_t point) const {
    int const start = scratch.tie_starts[point];
    int const beyond = start + search::longest_tie;
    bool const is_long = beyond < size && scratch.tie_starts[beyond] == start;
    // The sections of the first round have lower numbers than their points, and so fewer digits.
    std::uint64_t const tie = round == 1 ? sorted.keys[point] : start;
    sorted.keys[point] =
        tie << search::HilbertCurve::key_bits | (is_long ? place_on_curve(point, start) : 0);
  }

  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t place_on_curve(std::int64_t point, int start) const {
    double const* const bounds = scratch.tie_bounds[start / search::longest_tie].largest;
    // Halves cannot overflow.
    double half_side = 0;
    for (int k = 0; k < 3; ++k) half_side = max(half_side, bounds[k] / 2 + bounds[3 + k] / 2);
    if (half_side == 0) return 0;
    if (point == start) stats->last_needed_round = round;
    Vector const x = scratch.coordinates[sorted.indices[point]];
    double const scale = cells / half_side;
    Triple<unsigned> cell{};
    for (int k = 0; k < 3; ++k) {
      double const along = (x[k] / 2 + bounds[3 + k] / 2) * scale;
      cell[k] = along < cells ? static_cast<unsigned>(along) : cells - 1;
    }
    return curve.key(cell);
  }
};

/// Writes one point of a leaf. Those beyond the last repeat it.
struct FillLeaf {
  search::Tree tree;
  Vector const* coordinates;
  /// Not given unless the rules add them.
  Reals radii;
  int const* indices;
  int size;

  KOKKOS_FUNCTION void operator()(std::int64_t point) const {
    int const j = indices[min<std::int64_t>(point, size - 1)];
    if (point < size) tree.indices[point] = j;
    search::Leaf& leaf = tree.leaves[point / tree_width];
    for (int k = 0; k < 3; ++k) leaf.coordinates[k][point % tree_width] = coordinates[j][k];
    leaf.radii[point % tree_width] = radii.given() ? radii(j) : 0;
  }
};

/// Writes one child of a node of `level`. Those beyond the last repeat it.
struct FillNode {
  search::Tree tree;
  int level;
  int size;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    int const child = min(static_cast<int>(n), search::node_of(level - 1, size - 1));
    search::Node& node = tree.node(level, static_cast<int>(n / tree_width));
    auto const& low = level > 1 ? tree.node(level - 1, child).low : tree.leaves[child].coordinates;
    auto const& high = level > 1 ? tree.node(level - 1, child).high : low;
    Vector least{low[0][0], low[1][0], low[2][0]};
    Vector most{high[0][0], high[1][0], high[2][0]};
    int lowest_index = INT_MAX;
    for (int m = 0; m < tree_width; ++m) {
      for (int k = 0; k < 3; ++k) {
        least[k] = min(least[k], low[k][m]);
        most[k] = max(most[k], high[k][m]);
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

/// See `CommonKernels::build_tree`.
template <class ExecutionSpace>
void build_tree(search::Queue const& queue, search::TreeBuild const& args, bool may_wait) {
  using spaces::for_each;
  auto const& exec = spaces::exec_of<ExecutionSpace>(queue.stream);
  search::Tree const& tree = args.tree;
  search::TreeScratch const& scratch = args.scratch;
  SortedKeys sorted{scratch.keys[0], scratch.indices[0]};
  SortedKeys spare{scratch.keys[1], scratch.indices[1]};
  int size = args.test.j_set.positions.size;
  for_each("plesio::tree::clear", exec, 1, ClearTreeStats{tree.stats});
  for_each("plesio::tree::enroll", exec, size, EnrollMember{args});
  radix_sort<ExecutionSpace>(queue, sorted, spare, scratch.digit_counts, size,
                             bits_for(tree.sections));
  for_each("plesio::tree::sections", exec, tree.sections + 1,
           FindSection{sorted.keys, size, tree.starts});
  if (may_wait) size = queue.stream.read(tree.starts + tree.sections);

  int const share = runs_on_host<ExecutionSpace> ? 4096 : 32;
  int const rounds = may_wait ? 8 : 3;
  for (int round = 1; round <= rounds && size > search::longest_tie; ++round) {
    for_each("plesio::tree::clear_ties", exec, size / search::longest_tie + 1,
             ClearTie{scratch.tie_bounds});
    for_each("plesio::tree::ties", exec, divide_up(size, share),
             MeasureTies{scratch, sorted, size, share});
    for_each("plesio::tree::keys", exec, size,
             RefineKey{scratch, sorted, size, round, tree.stats, {}});
    if (may_wait && queue.stream.read(&tree.stats->last_needed_round) < round) break;
    // Unless it has waited, the particles that are no members are among the points.
    std::int64_t const last_section = tree.sections - static_cast<int>(may_wait);
    radix_sort<ExecutionSpace>(
        queue, sorted, spare, scratch.digit_counts, size,
        search::HilbertCurve::key_bits + bits_for(round == 1 ? last_section : size));
  }

  Reals const radii = args.test.rules.radii ? args.test.j_set.radii : Reals{};
  for_each("plesio::tree::leaves", exec, round_up(size, tree_width),
           FillLeaf{tree, scratch.coordinates, radii, sorted.indices, size});
  for (int level = 1; level == 1 || search::nodes_at(level - 1, size) > 1; ++level) {
    for_each("plesio::tree::nodes", exec, std::int64_t{tree_width} * search::nodes_at(level, size),
             FillNode{tree, level, size});
  }
}

}  // namespace plesio::detail::portable
