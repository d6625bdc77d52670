#pragma once

// The one place that knows whether the host's totals of a list are current. Those of a list with a
// fixed capacity never are for certain, because a CUDA graph may rebuild it behind the host's back.

#include "engine/list/list_memory.hpp"

namespace plesio::detail::engine {

/// The totals of `list` as they are now. With a fixed capacity this waits for `stream`, and throws
/// `InvalidInput` if the list's overflow flag is set, since its empty rows would pass for a result.
Totals current_totals(Stream const& stream, ListSnapshot const& list);

/// The same, but it also throws for a list that is empty after a failure that `finish` reported.
Totals totals_of_whole_list(Stream const& stream, ListSnapshot const& list);

/// `recorded` without the lengths of those lists of rows that a list in `state` does not have.
Totals applicable_totals(ListState const& state, Totals recorded);

/// What stands for the totals of a list that the host has not waited for.
Totals upper_bounds(ListSnapshot const& list);

}  // namespace plesio::detail::engine
