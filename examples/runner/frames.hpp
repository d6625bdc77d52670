#pragma once

// What the commands that read frames share.

#include <functional>
#include <string>

#include "arguments.hpp"
#include "progress.hpp"
#include "support/system.hpp"

namespace plesio::runner {

/// Calls `visit(number, snapshot)` for the frame that `request` selects, or for all with
/// `progress`.
void for_requested_frames(PairRequest const& request, Progress& progress,
                          std::function<void(std::int64_t, io::Snapshot const&)> const& visit);

/// Every frame of the file, as one batch.
support::System read_batch(PairRequest request, Progress& progress);

/// Throws `InvalidInput`, naming `flag`, unless each particle has a number as its type.
void check_has_types(io::Snapshot const& snapshot, char const* flag);

/// The request's rules for one frame. Throws `InvalidInput` if the frame lacks what they are about.
Rules rules_for(PairRequest const& request, io::Snapshot const& snapshot);

/// Throws `InvalidInput` if writing `output` would replace the input.
void check_not_input(PairRequest const& request, std::string const& output);

}  // namespace plesio::runner
