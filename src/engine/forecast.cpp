#include "engine/forecast.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>

#include "kokkos/spaces.hpp"
#include "kokkos/views.hpp"
#include "search/sampling.hpp"

namespace plesio::detail {
namespace {

constexpr int fewest_groups = 1 << 8;
/// These take one CPU core a fraction of a second.
constexpr int most_groups = 1 << 16;

struct DrawGroups {
  using value_type = Sample;

  Sampler sampler;

  KOKKOS_FUNCTION static void init(Sample& sample) { sample = {}; }
  KOKKOS_FUNCTION static void join(PLESIO_JOINED Sample& sample, PLESIO_JOINED Sample const& more) {
    sample.entries = sample.entries + more.entries;
    sample.variance = sample.variance + more.variance;
    sample.witness = max<std::uint64_t>(sample.witness, more.witness);
  }
  KOKKOS_FUNCTION void operator()(std::int64_t group, Sample& sample) const {
    sampler.draw_group(group, sample);
  }
};

template <class ExecutionSpace>
Sample draw(ExecutionSpace const& exec, Sampler const& sampler) {
  Sample sample{};
  Kokkos::parallel_reduce("plesio::forecast", range(exec, sampler.groups()), DrawGroups{sampler},
                          sample);
  wait_for(exec);
  return sample;
}

/// Draws more pairs until they tell whether there are more than `limit` entries, or until that
/// would take long.
template <class ExecutionSpace>
Sample draw_enough(ExecutionSpace const& exec, Job const& job, int row, double limit, int groups) {
  for (;; groups = std::min(4 * groups, most_groups)) {
    Sample const sample = draw(exec, {job, groups, row});
    // A figure that goes into an error should have a digit that means something.
    bool const too_many = sample.at_least() > std::max(limit, 0.8 * sample.entries);
    if (too_many || sample.at_most() <= limit || groups == most_groups) return sample;
  }
}

}  // namespace

template <class ExecutionSpace>
void forecast(ExecutionSpace const& exec, Job const& job, int further_bytes) {
  Rows const& rows = job.rows;
  double const bytes = entry_bytes(job.rules.shifts) + further_bytes;
  // The further room grows with the list's, so a rebuild holds that already too.
  auto const held = static_cast<double>(rows.capacity * (rows.padded() ? rows.table_rows : 1));
  double const available = free_bytes(exec) + bytes * held;
  double const limit = available / bytes;

  // Enough groups that a list at the limit, or one that is slow to count, shows in 32 pairs.
  double const all = static_cast<double>(rows.size) * job.other.positions.size;
  double const slow = rows.padded() ? 5 * quick_work(runs_on_host<ExecutionSpace>) : limit;
  auto const groups =
      static_cast<int>(std::clamp<double>(all / std::min(limit, slow), fewest_groups, most_groups));
  Sample const sample = draw_enough(exec, job, Sampler::any_row, limit, groups);
  if (rows.padded() && sample.witness != 0) {
    double const widest = limit / rows.size;
    Sample const row = draw_enough(exec, job, sample.witness_row(), widest, groups);
    if (row.at_least() > widest) {
      refuse_bytes<ExecutionSpace>(message("a padded table as wide as row ", sample.witness_row(),
                                           ", which has about ", Rough{row.entries}, " neighbors,"),
                                   bytes * row.entries * rows.size, available);
    }
  }
  if (sample.at_least() > limit) {
    refuse_bytes<ExecutionSpace>(message("a list of about ", Rough{sample.entries}, " pairs"),
                                 bytes * sample.entries, available);
  }
}

#define PLESIO_INSTANTIATE(Space) template void forecast(Space const&, Job const&, int);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
