#pragma once

#include <climits>

#include <plesio/detail/list/list_state.hpp>
#include <plesio/schedule.hpp>

namespace plesio::detail {

/// Who works on which rows.
struct RowPlan {
  /// The threads that share a row of up to `longest` entries. A team takes each longer one.
  int lanes = 1;
  int longest = INT_MAX;
};

/// The plan for `list` on a device that runs so many threads at once, or 0 for the host. Unless the
/// schedule asks for it, threads share a row only if they `may_share`. Throws `InvalidInput` if the
/// schedule does not suit the list.
RowPlan plan_rows(ListState const& list, Schedule const& wanted, int device_threads,
                  bool may_share);

/// Throws `InvalidInput` for a half list, which does not suit the `loop`.
void check_is_full(Options const& options, char const* loop);

}  // namespace plesio::detail
