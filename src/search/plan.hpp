#pragma once

// What the host decides before the first kernel of a build.

#include <vector>

#include <plesio/detail/columns.hpp>
#include <plesio/detail/scope.hpp>
#include <plesio/options.hpp>
#include <plesio/rules.hpp>

#include "rules/cutoffs.hpp"
#include "search/cell_grid.hpp"

namespace plesio::detail {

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
  [[nodiscard]] Columns const& own() const { return queries != nullptr ? *queries : particles; }

  /// Whether any pair can have a shift.
  [[nodiscard]] bool is_periodic() const {
    return systems.given() || periodic_vectors(box) != Triple<Vector>{};
  }

  [[nodiscard]] int rows(Options const& options) const {
    return options.ghost_rows ? own().positions.size : own().owned;
  }
};

/// Particles that are sorted into one grid.
struct PlannedSet {
  bool queries;
  int first_class;
  int last_class;
  Reach reach;
  /// In a batch, each system has its own.
  Geometry geometry;
};

/// One set's rows, extended by another set's particles. The two have the same grid.
struct PlannedSearch {
  int own;
  int other;
};

struct Plan {
  std::vector<PlannedSet> sets;
  std::vector<PlannedSearch> searches;

  /// The set with the largest cutoff. There must be one.
  [[nodiscard]] std::size_t widest_set() const;
};

/// Throws `InvalidInput` if the arguments do not suit each other or `options`.
void check_input(Input const& input, Options const& options);

/// Everything but the addresses of the tables, and what a `Geometry` has.
ExtraRules extra_rules(Input const& input, Options const& options, Cutoffs const& cutoffs);

Scope scope_of(Input const& input, Options const& options, ExtraRules const& extra);

/// Those of `rules` that are about distances.
Rules cutoffs_of(Rules const& rules);

/// Each size class is searched in cells of its own cutoff, and against all smaller classes in cells
/// of the cutoff between them. All pairs needs one search. Throws what `checked_geometry`
/// throws.
void plan_searches(Plan& plan, Input const& input, Cutoffs const& cutoffs, Options const& options);

}  // namespace plesio::detail
