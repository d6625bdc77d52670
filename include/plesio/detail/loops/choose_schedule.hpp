#pragma once

#include <cstdint>

#include <plesio/options.hpp>
#include <plesio/schedule.hpp>

namespace plesio::detail {

/// What the choice of workers depends on.
struct Workload {
  int rows;
  std::int64_t pairs;
  Options options;
  /// The threads that the device runs at once; 0 on the host.
  int device_threads;
};

/// `wanted` with nothing left automatic, and `lanes` set to the threads that share a row.
/// Throws `InvalidInput` if it does not suit the list.
Schedule choose_schedule(Schedule wanted, Workload const& workload);

/// Throws `InvalidInput` for a half list.
void check_has_triplets(Options const& options);

}  // namespace plesio::detail
