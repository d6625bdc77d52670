#include <Kokkos_Core.hpp>
#include <algorithm>
#include <filesystem>
#include <iostream>

#include <plesio/io/list_file.hpp>
#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "commands.hpp"
#include "report.hpp"
#include "support/brute_force.hpp"
#include "support/timing.hpp"

namespace plesio::runner {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

/// Builds once to warm the workspace, and then times whole builds and their phases apart, because
/// timing the phases slows the whole.
template <class Scalar>
NeighborList<> build_and_time(io::Snapshot const& snapshot, BuildRequest const& request,
                              Report& report) {
  constexpr int most_profiles = 5;
  Options options = request.options;
  options.shifts = options.shifts || snapshot.box.needs_shifts(request.cutoff);
  auto const positions = io::positions_view<Scalar>(Space(), snapshot);
  Builder builder(Space(), options);
  NeighborList<> list;
  report.build_seconds = support::median_seconds(
      request.repeat, [&] { builder.build(list, positions, snapshot.box, request.cutoff); });
  for (auto const& phase : support::median_phases(std::min(request.repeat, most_profiles), [&] {
         return builder.profile(list, positions, snapshot.box, request.cutoff);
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

void verify(NeighborList<Kokkos::HostSpace> const& list, io::Snapshot snapshot,
            BuildRequest const& request) {
  if (request.single_precision) support::round_to_float(snapshot);
  auto const difference = support::first_difference(
      support::rows_of(list), support::brute_force(snapshot, request.cutoff, list.options()));
  if (difference) throw Mismatch("the list differs from brute force: " + *difference);
}

}  // namespace

void run(BuildRequest const& request) {
  std::error_code no_such_file;
  if (std::filesystem::equivalent(request.file, request.output, no_such_file)) {
    throw InvalidInput("the output " + request.output + " is the input file: choose another name");
  }
  auto const snapshot = io::read_snapshot(request.file, request.selection);
  Report report;
  report.unit = snapshot.unit;
  auto const list = request.single_precision ? build_and_time<float>(snapshot, request, report)
                                             : build_and_time<double>(snapshot, request, report);
  summarize(list, report);

  if (request.verify || !request.output.empty()) {
    auto const host = host_copy(Space(), list);
    if (request.verify) verify(host, snapshot, request);
    report.verified = request.verify;
    if (!request.output.empty()) {
      io::write_list(request.output, {host, snapshot.box, request.cutoff, snapshot.unit});
    }
  }
  print(std::cout, request, report);
}

}  // namespace plesio::runner
