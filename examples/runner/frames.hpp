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

/// Throws unless `output` is empty or can be written, and is not the input.
void check_output(PairRequest const& request, std::string const& output);

}  // namespace plesio::runner
