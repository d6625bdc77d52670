#include "timed_build.hpp"

#include <algorithm>

#include <plesio/builder.hpp>

#include "commands.hpp"
#include "support/reference.hpp"
#include "support/timing.hpp"
#include "support/upload.hpp"

namespace plesio::runner {
namespace {

using support::System;
using Space = Kokkos::DefaultExecutionSpace;

/// Builds once to warm the workspace, and then times whole builds and their phases apart, because
/// timing the phases slows the whole.
template <class Scalar>
NeighborList<> build_and_time(System const& system, Rules const& rules, BuildRequest const& request,
                              Report& report) {
  constexpr int most_profiles = 5;
  Options options = request.options;
  options.shifts = options.shifts || system.needs_shifts(support::largest_cutoff(rules));
  auto const particles = support::upload<Scalar>(Space(), system);
  Builder builder(Space(), options);
  NeighborList<> list;
  support::with_box(Space(), system, [&](auto const& box) {
    auto const build = [&] { builder.build(list, particles, box, rules); };
    auto const profile = [&] { return builder.profile(list, particles, box, rules); };
    report.build_seconds = support::median_seconds(request.repeat, build);
    for (auto const& phase :
         support::median_phases(std::min(request.repeat, most_profiles), profile)) {
      report.phase_seconds.emplace_back(phase.name, phase.seconds);
    }
  });
  report.statistics = builder.statistics();
  return list;
}

}  // namespace

NeighborList<> timed_build(System const& system, Rules const& rules, BuildRequest const& request,
                           Report& report) {
  auto list = request.single_precision ? build_and_time<float>(system, rules, request, report)
                                       : build_and_time<double>(system, rules, request, report);
  report.unit = system.unit;
  report.backend = Space::name();
  report.options = list.options();
  return list;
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
