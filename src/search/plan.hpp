#pragma once

// What the host decides before the first kernel of a build.

#include <optional>
#include <vector>

#include <plesio/detail/columns.hpp>
#include <plesio/detail/list_state.hpp>
#include <plesio/options.hpp>
#include <plesio/rules.hpp>

#include "geometry/geometry.hpp"
#include "rules/attributes.hpp"
#include "rules/division.hpp"

namespace plesio::detail::search {

/// The arguments of a build.
struct Input {
  /// Null if the rows are the particles' own.
  Columns const* queries;
  Columns const& particles;
  /// Open in a batch.
  Box const& box;
  Systems systems;
  Rules const& rules;

  /// Those that have rows.
  [[nodiscard]] Columns const& i_columns() const {
    return queries != nullptr ? *queries : particles;
  }

  [[nodiscard]] int rows(Options const& options) const {
    return options.ghost_rows ? i_columns().positions.size : i_columns().owned;
  }
};

/// The particles or the queries of the first so many size `classes`. Unless they are binned, their
/// positions are only checked.
struct PlannedGrid {
  bool queries;
  bool is_binned;
  int classes;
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
  /// The last has the largest cutoff.
  std::vector<PlannedGrid> grids;
  std::optional<PlannedSearch> all_pairs;
  std::optional<PlannedSearch> cells;
  std::optional<PlannedSearch> tree;

  [[nodiscard]] int searches() const { return (all_pairs || cells ? 1 : 0) + (tree ? 1 : 0); }
};

/// Throws `InvalidInput` if the arguments do not suit each other or `options`.
void check_input(Input const& input, Options const& options);

/// Everything but the addresses of the tables, which have a side of `kinds`.
rules::PairRules pair_rules(Input const& input, Options const& options, int kinds);

ListShape shape_of(Input const& input, Options const& options, rules::PairRules const& rules);

/// The bulk is searched in cells, and all other pairs in a tree. Throws what `checked_geometry`
/// throws.
Plan plan_searches(Input const& input, rules::Division const& division, Options const& options);

}  // namespace plesio::detail::search
