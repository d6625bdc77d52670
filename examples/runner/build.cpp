#include <Kokkos_Core.hpp>
#include <algorithm>
#include <iostream>
#include <numeric>

#include <plesio/io/list_file.hpp>
#include <plesio/plesio.hpp>

#include "commands.hpp"
#include "frames.hpp"
#include "report.hpp"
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
  auto const particles = io::particles_of<Scalar>(Space(), system);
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
  return list;
}

void summarize(NeighborList<> const& list, System const& system, Report& report) {
  report.backend = Space::name();
  report.options = list.options();
  report.particles = list.size();
  report.pairs = list.pairs();
  report.max_neighbors = list.max_count();
  auto const counts = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), list.counts());
  if (list.size() > 0) {
    report.min_neighbors = *std::min_element(counts.data(), counts.data() + list.size());
  }
  int const* first = counts.data();
  for (int const size : system.sizes) {
    report.system_pairs.push_back(std::accumulate(first, first + size, std::int64_t{0}));
    first += size;
  }
}

void verify(NeighborList<Kokkos::HostSpace> const& list, System system, Rules const& rules,
            BuildRequest const& request) {
  if (request.single_precision) support::round_to_float(system);
  auto const difference = support::first_difference(
      support::rows_of(list), support::reference_rows(system, rules, list.options()));
  if (difference) throw Mismatch("the list differs from brute force: " + *difference);
}

Report build_system(System const& system, BuildRequest const& request) {
  Rules const rules = rules_for(request, system);
  Report report;
  report.unit = system.unit;
  auto const list = request.single_precision
                        ? build_and_time<float>(system, rules, request, report)
                        : build_and_time<double>(system, rules, request, report);
  summarize(list, system, report);
  if (!request.verify && request.output.empty()) return report;

  auto const host = host_copy(Space(), list);
  if (request.verify) verify(host, system, rules, request);
  report.verified = request.verify;
  if (!request.output.empty()) {
    io::write_list(request.output, {host, system.box, support::largest_cutoff(rules), system.unit,
                                    system.sizes, system.boxes});
  }
  return report;
}

}  // namespace

void run(BuildRequest const& request) {
  check_not_input(request, request.output);
  Progress progress;
  if (request.batch) {
    Report const report = build_system(read_batch(request, progress), request);
    print(std::cout, request, report);
    return;
  }
  for_requested_frames(request, progress, [&](std::int64_t frame, io::Snapshot const& snapshot) {
    Report report = build_system(snapshot, request);
    report.frame = frame;
    progress.erase();
    print(std::cout, request, report);
  });
}

}  // namespace plesio::runner
