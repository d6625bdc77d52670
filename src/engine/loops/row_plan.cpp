#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/loops/portable/row_walk.hpp>
#include <plesio/error.hpp>

#include "base/message.hpp"

namespace plesio::detail {

RowPlan plan_rows(ListState const& list, Schedule const& wanted, int device_threads,
                  bool may_share) {
  constexpr int most_lanes = 32;
  if (wanted.part != Part::all && !list.options.split) {
    throw InvalidInput("a list has an inner and a border part only if it was built with split");
  }
  if (wanted.lanes < 0 || wanted.lanes > most_lanes ||
      (wanted.lanes > 0 && most_lanes % wanted.lanes != 0)) {
    throw InvalidInput(message("lanes must be a power of two up to 32, but is ", wanted.lanes));
  }
  if (wanted.workers == Workers::team) return {1, -1};
  if (wanted.workers == Workers::thread) return {};
  if (wanted.lanes > 0) return {wanted.lanes};
  bool const is_automatic = wanted.workers == Workers::automatic;
  if (device_threads == 0 || (is_automatic && !may_share)) return {};

  std::int64_t const rows = list.shape.rows;
  std::int64_t const mean = rows > 0 ? list.totals.pairs / rows : 0;
  auto const starves = [&](int lanes) { return rows * lanes < device_threads / 4; };
  if (is_automatic && starves(most_lanes) && mean >= 256) return {1, -1};
  // Each lane should keep enough entries to pay for the sum across the lanes. A CSR row is
  // contiguous and gains from lanes early; a column-major table suits a thread per row for longer.
  std::int64_t const entries_per_lane = list.options.layout == Layout::csr ? 32 : 200;
  int lanes = 1;
  while (lanes < most_lanes && 2 * std::int64_t{lanes} <= mean &&
         (starves(lanes) || lanes * entries_per_lane < mean)) {
    lanes *= 2;
  }
  // The rest of the device would wait for the lanes of a much longer row.
  std::int64_t const longest = max(2 * entries_per_lane * lanes, 4 * mean);
  bool const has_long_rows = is_automatic && list.totals.max_count > 2 * longest;
  return {lanes, has_long_rows ? static_cast<int>(longest) : INT_MAX};
}

void check_is_full(Options const& options, char const* loop) {
  if (options.half) throw InvalidInput(message(loop, " needs a full list, but this one is half"));
}

}  // namespace plesio::detail
