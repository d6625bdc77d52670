#pragma once

// What comes before and after the entries of a list, whether a search or a selection writes those.

#include "engine/call.hpp"
#include "engine/list/list_memory.hpp"

namespace plesio::detail::engine {

/// Gives `list` a shape, options and a record, and room for all but entries beyond its fixed
/// capacity.
Rows start_list(Call const& call, ListMemory& list, ListShape const& shape, Options const& options,
                ListRecord record);

/// Ends a list of fixed capacity on the device, whose `totals` lie there. `source` is the outcome
/// of the list that it was selected from, or null.
void record_outcome(Call const& call, ListMemory& list, ListTotals const* totals,
                    Outcome const* source);

/// Sorts the rows if they `need_sorting`, and splits them if the options say so. Unless the
/// capacity is fixed, it waits for all kernels that are `queued`, and for its own.
void complete_list(Call const& call, ListMemory& list, bool need_sorting, bool queued);

}  // namespace plesio::detail::engine
