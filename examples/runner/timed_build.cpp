#include "timed_build.hpp"

#include <algorithm>

#include "commands.hpp"
#include "support/reference.hpp"
#include "support/timing.hpp"
#include "support/upload.hpp"

namespace plesio::runner {

using support::System;
using Space = Kokkos::DefaultExecutionSpace;

/// Builds once to warm the workspace, and then times whole builds and their phases apart, because
/// timing the phases slows the whole. The frames of a trajectory get one build each.
template <class Scalar>
void TimedBuilder::build_and_time(System const& system, Rules const& rules, double longest,
                                  Report& report) {
  constexpr int most_profiles = 5;
  Options options = request_.options;
  options.shifts = options.shifts || system.needs_shifts(longest);
  options.threads = request_.threads.value_or(all_cores);
  auto const particles = support::upload<Scalar>(Space(), system);
  auto& builder = builders_.try_emplace(options.shifts, Space(), options).first->second;
  support::with_box(Space(), system, [&](auto const& box) {
    auto const build = [&] { builder.build(list_, particles, box, rules); };
    auto const profile = [&] { return builder.profile(list_, particles, box, rules); };
    std::vector<Phase> phases;
    if (request_.all_frames && request_.repeat == 1) {
      report.build_seconds = support::seconds_of([&] { phases = profile(); });
    } else {
      report.build_seconds = support::median_seconds(request_.repeat, build);
      phases = support::median_phases(std::min(request_.repeat, most_profiles), profile);
    }
    // A build that makes room has some phases twice.
    auto& totals = report.phase_seconds;
    for (auto const& phase : phases) {
      auto const is_it = [&](auto const& total) { return total.first == phase.name; };
      auto const total = std::find_if(totals.begin(), totals.end(), is_it);
      (total != totals.end() ? *total : totals.emplace_back(phase.name, 0)).second += phase.seconds;
    }
  });
  report.statistics = builder.statistics();
}

NeighborList<> const& TimedBuilder::build(System const& system, Rules const& rules, double longest,
                                          Report& report) {
  request_.single_precision ? build_and_time<float>(system, rules, longest, report)
                            : build_and_time<double>(system, rules, longest, report);
  report.unit = system.unit;
  report.box = system.box;
  report.atom_style = system.atom_style;
  report.species = system.species;
  report.backend = Space::name();
  report.options = list_.options();
  return list_;
}

void verify(std::vector<support::Row> rows, System const& system, Rules const& rules,
            Options const& options, std::vector<bool> const& is_checked) {
  auto expected = support::reference_rows(system, rules, options);
  for (std::size_t i = 0; i < is_checked.size(); ++i) {
    if (!is_checked[i]) expected.at(i).clear();
  }
  auto const difference = support::first_difference(std::move(rows), expected);
  if (difference) throw Mismatch("the list differs from brute force: " + *difference);
}

}  // namespace plesio::runner
