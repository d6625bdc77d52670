#pragma once

// What the host checks and derives for a `VerletList` or `CellPairs`. Each throws `InvalidInput`.

#include <plesio/detail/input/columns.hpp>
#include <plesio/rules.hpp>

namespace plesio::detail::features {

/// Throws `InvalidInput` unless `PairOptions::headroom` may have this value.
double checked_headroom(double headroom);

/// `rules` with `skin` added to each cutoff that makes pairs.
Rules with_skin(Rules rules, double skin);

/// The `compact::List::unit` for a list whose longest cutoff, with the skin, is `reach`.
double unit_for(double reach);

/// Checks that a pair depends on nothing but positions, types and radii.
void check_for_cells(Columns const& particles, Rules const& rules);

}  // namespace plesio::detail::features
