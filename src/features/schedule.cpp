#include <plesio/detail/loops/choose_schedule.hpp>
#include <plesio/error.hpp>

#include "base/message.hpp"

namespace plesio::detail {
namespace {

constexpr int most_lanes = 32;

std::int64_t mean_count(Workload const& workload) {
  return workload.rows > 0 ? workload.pairs / workload.rows : 0;
}

/// Whether `lanes` for each row would leave much of the device idle.
bool starves(Workload const& workload, int lanes) {
  return std::int64_t{workload.rows} * lanes < workload.device_threads / 4;
}

int choose_lanes(Workload const& workload) {
  if (workload.device_threads == 0) return 1;
  // Each lane should keep enough entries to pay for the sum across the lanes. A CSR row is
  // contiguous and gains from lanes early; a column-major table suits a thread per row for longer.
  int const entries_per_lane = workload.options.layout == Layout::csr ? 32 : 200;
  auto const mean = mean_count(workload);
  int lanes = 1;
  while (lanes < most_lanes && 2 * std::int64_t{lanes} <= mean &&
         (starves(workload, lanes) || std::int64_t{lanes} * entries_per_lane < mean)) {
    lanes *= 2;
  }
  return lanes;
}

}  // namespace

Schedule choose_schedule(Schedule wanted, Workload const& workload) {
  if (wanted.part != Part::all && !workload.options.split) {
    throw InvalidInput("a list has an inner and a border part only if it was built with split");
  }
  if (wanted.lanes < 0 || wanted.lanes > most_lanes ||
      (wanted.lanes > 0 && most_lanes % wanted.lanes != 0)) {
    throw InvalidInput(message("lanes must be a power of two up to 32, but is ", wanted.lanes));
  }
  if (wanted.workers == Workers::automatic) {
    bool const team =
        wanted.lanes == 0 && starves(workload, most_lanes) && mean_count(workload) >= 256;
    wanted.workers = team ? Workers::team : Workers::lanes;
  }
  if (wanted.workers != Workers::lanes) {
    wanted.lanes = 1;
  } else if (wanted.lanes == 0) {
    wanted.lanes = choose_lanes(workload);
  }
  return wanted;
}

void check_has_triplets(Options const& options) {
  if (options.half) throw InvalidInput("triplets need a full list, but this one is half");
}

}  // namespace plesio::detail
