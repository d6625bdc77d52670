#pragma once

// What the host decides before the first kernel of a build.

#include <optional>
#include <vector>

#include <plesio/detail/input/erased.hpp>
#include <plesio/detail/list/list_state.hpp>
#include <plesio/options.hpp>
#include <plesio/rules.hpp>

#include "geometry/geometry.hpp"
#include "rules/attributes.hpp"
#include "rules/division.hpp"

namespace plesio::detail::search {

inline int rows_of(Columns const& columns, Options const& options) {
  return options.ghost_rows ? columns.positions.size : columns.owned;
}

/// Without the special bonds of ghosts that have no rows. LAMMPS leaves those unset.
inline Columns as_read(Columns columns, Options const& options) {
  columns.special_counts.rows =
      min<std::int64_t>(columns.special_counts.rows, rows_of(columns, options));
  return columns;
}

/// The arguments of a build.
struct Input {
  /// Null if the rows are the particles' own.
  Columns const* queries;
  Columns const& particles;
  /// Open in a batch.
  Box const& box;
  Systems systems;
  Rules const& rules;
  /// On the host: keeps a pair only if its distance, rounded to a double, is less than its cutoff.
  /// That is ASE's test, and it differs from `Options::strict` in the last bit.
  bool compares_roots = false;
  /// Whether a list with shifts must serve after its particles have been wrapped.
  bool needs_anchors = true;
  /// Unless it is 0, the list only serves to choose from: so many of the nearest, or
  /// `by_predicate`.
  int chooses = 0;
  static constexpr int by_predicate = -1;
  /// See `BinInput::is_repeatable`.
  bool repeats_points = false;
  /// Whether the list serves only loops that apply the third law. `Options::newton` then holds
  /// without `half`, and see `SearchArgs::takes_leaders`.
  bool is_one_sided = false;
  /// Whether `Options::shifts` holds only where a row may have two images of a particle.
  bool spares_shifts = false;

  [[nodiscard]] Input with(Rules const& others) const {
    return {queries,        particles,      box,           systems,
            others,         compares_roots, needs_anchors, chooses,
            repeats_points, is_one_sided,   spares_shifts};
  }
  [[nodiscard]] EdgeSources sources() const {
    return {particles.positions,
            queries != nullptr ? std::optional(queries->positions) : std::nullopt, box, systems};
  }

  /// Those that have rows.
  [[nodiscard]] Columns const& i_columns() const {
    return queries != nullptr ? *queries : particles;
  }

  [[nodiscard]] int rows(Options const& options) const { return rows_of(i_columns(), options); }
};

/// Whether a tree finds each row's nearest, without a list to choose from.
inline bool seeks_nearest(Input const& input, Options const& options) {
  return options.nearest > 0 && input.chooses == 0 &&
         (input.rules.cutoff == no_cutoff || options.algorithm == Algorithm::tree);
}

/// The particles or the queries of some size classes. Unless they are binned, their positions are
/// only checked.
struct PlannedGrid {
  bool queries;
  bool is_binned;
  int first_class;
  int last_class;
  geometry::Search search;
  /// In a batch, each system has its own.
  geometry::Geometry geometry;
};

/// The rows of one grid, extended by the particles of another with the same geometry.
struct PlannedSearch {
  int i_grid;
  int j_grid;
};

struct Plan {
  std::vector<PlannedGrid> grids;
  std::optional<PlannedSearch> all_pairs;
  std::vector<PlannedSearch> cells;
  std::optional<PlannedSearch> tree;

  [[nodiscard]] int searches() const {
    return static_cast<int>(cells.size()) + (all_pairs || tree ? 1 : 0);
  }

  /// Whether a row of `input` may hold two images of a particle.
  [[nodiscard]] bool needs_shifts(Input const& input) const {
    return input.systems.given() || (!grids.empty() && grids.front().geometry.needs_shifts);
  }
  [[nodiscard]] bool is_one_grid() const { return cells.size() == 1 && !tree; }

  /// The grid with the largest cutoff. There must be one.
  [[nodiscard]] std::size_t widest_grid() const;
};

/// Throws `InvalidInput` if the arguments do not suit each other or `options`.
void check_input(Input const& input, Options const& options);

/// Everything but the addresses of the tables, which have a side of `kinds`.
rules::PairRules pair_rules(Input const& input, Options const& options, int kinds);

ListShape shape_of(Input const& input, Options const& options, rules::PairRules const& rules);

/// Each tier is searched in cells of its own cutoff, and against the later ones in cells of the
/// cutoff between them. All other pairs are searched in a tree. Throws what `checked_geometry`
/// throws.
Plan plan_searches(Input const& input, rules::Division const& division, Options const& options);

}  // namespace plesio::detail::search
