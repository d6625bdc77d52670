#pragma once

// What the commands that read frames share.

#include <cmath>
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

/// The least and the greatest z of a frame's particles.
struct Heights {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;

  explicit Heights(io::Snapshot const& snapshot);
  [[nodiscard]] bool are_equal() const { return lowest == highest; }
};

/// A file in two dimensions may not say so. This warns, once, if so many `particles` lie in a plane
/// and would meet their own images above it.
void warn_if_flat(PairRequest const& request, Box const& box, double longest, int particles,
                  Heights const& heights);

/// Throws unless `output` is empty or can be written, and is not the input.
void check_output(PairRequest const& request, std::string const& output);

}  // namespace plesio::runner
