#include "small_systems.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace plesio::detail::python {
namespace {

bool suits(Settings const& settings, Structures const& given) {
  constexpr double most_particles = 1 << 14;
  constexpr double most_candidates = 1 << 22;
  double const particles = given.particles.positions.size;
  double const cutoff = settings->cutoff.value_or(0);
  return cutoff > 1e-10 && cutoff < 1e10 && !given.particles.radii.given() &&
         !given.particles.types.given() && settings->type_cutoffs.empty() && settings->skin == 0 &&
         settings->nearest == 0 && settings->max_edges == 0 && particles > 0 &&
         particles <= most_particles && particles * particles <= most_candidates * given.systems;
}

}  // namespace

SmallSystems::SmallSystems(int device, Context context, Settings settings)
    : launcher_(cuda::Launcher::of(device)),
      context_(std::move(context)),
      settings_(std::move(settings)) {}

std::optional<std::int64_t> SmallSystems::count(Structures const& given) {
  if (!suits(settings_, given) || context_.stream->is_capturing()) return std::nullopt;
  int const rows = given.particles.positions.size;
  auto const tuning = cuda::toolkit::tuning_for(launcher_.architecture());
  std::vector<int> counts(divide_up(rows, tuning.bin_block_size / tuning.warp_size));
  search_ = {given, {}, nullptr, nullptr, {}};
  search_.test.rules.cutoff = settings_->cutoff.value_or(0);
  search_.test.rules.half = settings_->half;
  search_.test.rules.strict = settings_->strict;
  search_.counts = memory_.reserve<int>(*context_.allocator, std::int64_t{2} * rows);
  search_.block_counts = search_.counts + rows;
  launch(count_small_systems);
  context_.stream->copy_to_host(counts.data(), search_.block_counts, counts.size() * sizeof(int));
  if (*std::min_element(counts.begin(), counts.end()) < 0) return std::nullopt;
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

void SmallSystems::write(features::EdgeColumns const& edges) {
  search_.edges = edges;
  launch(write_small_systems);
}

void SmallSystems::launch(cuda::Kernel<SmallSearch> const& kernel) const {
  std::int64_t const rows = search_.given.particles.positions.size;
  launcher_.launch(kernel, cuda::Grid::covering, rows * launcher_.properties().warpSize,
                   {*context_.stream, nullptr}, search_);
}

}  // namespace plesio::detail::python
