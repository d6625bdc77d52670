#include <Kokkos_Core.hpp>
#include <algorithm>
#include <iostream>

#include <plesio/io/list_file.hpp>
#include <plesio/io/particles_of.hpp>
#include <plesio/plesio.hpp>

#include "commands.hpp"
#include "frames.hpp"
#include "report.hpp"
#include "support/reference.hpp"
#include "support/timing.hpp"

namespace plesio::runner {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

/// Builds once to warm the workspace, and then times whole builds and their phases apart, because
/// timing the phases slows the whole.
template <class Scalar>
NeighborList<> build_and_time(io::Snapshot const& snapshot, Rules const& rules,
                              BuildRequest const& request, Report& report) {
  constexpr int most_profiles = 5;
  Options options = request.options;
  options.shifts = options.shifts || snapshot.box.needs_shifts(support::largest_cutoff(rules));
  auto const particles = io::particles_of<Scalar>(Space(), snapshot);
  Builder builder(Space(), options);
  NeighborList<> list;
  report.build_seconds = support::median_seconds(
      request.repeat, [&] { builder.build(list, particles, snapshot.box, rules); });
  for (auto const& phase : support::median_phases(std::min(request.repeat, most_profiles), [&] {
         return builder.profile(list, particles, snapshot.box, rules);
       })) {
    report.phase_seconds.emplace_back(phase.name, phase.seconds);
  }
  return list;
}

void summarize(NeighborList<> const& list, Report& report) {
  report.backend = Space::name();
  report.options = list.options();
  report.particles = list.size();
  report.pairs = list.pairs();
  report.max_neighbors = list.max_count();
  auto const counts = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), list.counts());
  if (list.size() > 0) {
    report.min_neighbors = *std::min_element(counts.data(), counts.data() + list.size());
  }
}

void verify(NeighborList<Kokkos::HostSpace> const& list, io::Snapshot snapshot, Rules const& rules,
            BuildRequest const& request) {
  if (request.single_precision) support::round_to_float(snapshot);
  auto const difference = support::first_difference(
      support::rows_of(list), support::reference_rows(snapshot, rules, list.options()));
  if (difference) throw Mismatch("the list differs from brute force: " + *difference);
}

Report build_frame(io::Snapshot const& snapshot, BuildRequest const& request) {
  Rules const rules = rules_for(request, snapshot);
  Report report;
  report.unit = snapshot.unit;
  auto const list = request.single_precision
                        ? build_and_time<float>(snapshot, rules, request, report)
                        : build_and_time<double>(snapshot, rules, request, report);
  summarize(list, report);
  if (!request.verify && request.output.empty()) return report;

  auto const host = host_copy(Space(), list);
  if (request.verify) verify(host, snapshot, rules, request);
  report.verified = request.verify;
  if (!request.output.empty()) {
    io::write_list(request.output,
                   {host, snapshot.box, support::largest_cutoff(rules), snapshot.unit});
  }
  return report;
}

}  // namespace

void run(BuildRequest const& request) {
  check_not_input(request, request.output);
  Progress progress;
  for_requested_frames(request, progress, [&](std::int64_t frame, io::Snapshot const& snapshot) {
    Report report = build_frame(snapshot, request);
    report.frame = frame;
    progress.erase();
    print(std::cout, request, report);
  });
}

}  // namespace plesio::runner
