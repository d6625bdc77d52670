#pragma once

// Whether a list has all the pairs that a loop or a prune asks of it.

#include <functional>
#include <optional>
#include <vector>

#include <plesio/detail/list/list_state.hpp>

namespace plesio::detail::rules {

/// The range of the radii of one type. Without radii, both are zero.
struct TypeSizes {
  int type;
  double smallest;
  double largest;
};

/// Looks at the particles: at all together, or else `by_type`. Gives nothing if it must not wait.
using Survey = std::function<std::optional<std::vector<TypeSizes>>(bool by_type)>;

/// Those of `rules` that are left to apply to the entries of `list`: the cutoffs, and the excluded
/// types if the list has pairs of those. Throws `InvalidInput` if they ask for pairs that the list
/// may lack, or for another exclusion that it has not made.
Rules rules_within(ListState const& list, Rules const& rules, bool has_types, Survey const& survey);

/// The record of a list that is pruned from a `longer` one, with the rules that were left to apply.
ListRecord pruned(ListRecord longer, Rules const& left);

}  // namespace plesio::detail::rules
