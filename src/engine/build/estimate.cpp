#include "engine/build/estimate.hpp"

#include <algorithm>

#include "base/message.hpp"

namespace plesio::detail::engine {
namespace {

using search::Sample;
using search::Sampler;

constexpr int fewest_groups = 1 << 8;
/// These take one CPU core a fraction of a second.
constexpr int most_groups = 1 << 16;

/// Draws more pairs until they tell whether there are more than `limit` entries, or until that
/// would take long.
Sample draw_enough(Call const& call, Prospect const& prospect, int row, double limit, int groups) {
  for (;; groups = std::min(4 * groups, most_groups)) {
    Sample const sample = call.common.draw(
        call.stream(),
        {prospect.pairs.test, prospect.pairs.geometries.all, prospect.systems, groups, row});
    // A figure that goes into an error should have a digit that means something.
    bool const too_many = sample.at_least() > std::max(limit, 0.8 * sample.entries);
    if (too_many || sample.at_most() <= limit || groups == most_groups) return sample;
  }
}

}  // namespace

double estimate_entries(Call const& call, Prospect const& prospect) {
  Rows const& rows = prospect.pairs.rows;
  double const bytes = prospect.entry_bytes;
  // The list and the masks of the last build would give way to this one.
  auto const held = static_cast<double>(rows.capacity * (rows.padded() ? rows.table_rows : 1));
  double const available = call.allocator.free_bytes() + bytes * held +
                           static_cast<double>(call.backend.mask_cache().bytes());
  double const limit = available / bytes;

  // Enough groups that a list at the limit, or one that is slow to count, shows in 32 pairs.
  double const all = static_cast<double>(rows.size) * prospect.pairs.test.j_set.positions.size;
  double const slow = prospect.is_table ? 5 * quick_work(call.on_gpu()) : limit;
  auto const groups =
      static_cast<int>(std::clamp<double>(all / std::min(limit, slow), fewest_groups, most_groups));
  Sample const sample = draw_enough(call, prospect, Sampler::any_row, limit, groups);
  if (prospect.is_table && sample.witness != 0) {
    double const widest = limit / rows.size;
    Sample const row = draw_enough(call, prospect, sample.witness_row(), widest, groups);
    if (row.at_least() > widest) {
      throw OutOfMemory(call.allocator,
                        message("a padded table as wide as row ", sample.witness_row(),
                                ", which has about ", Rough{row.entries}, " neighbors,"),
                        bytes * row.entries * rows.size, available);
    }
  }
  if (sample.at_least() > limit) {
    throw OutOfMemory(call.allocator, message("a list of about ", Rough{sample.entries}, " pairs"),
                      bytes * sample.entries, available);
  }
  return sample.at_most();
}

}  // namespace plesio::detail::engine
