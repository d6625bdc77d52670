#include <Kokkos_Core.hpp>
#include <algorithm>
#include <iostream>
#include <numeric>

#include <plesio/host_copy.hpp>
#include <plesio/io/list_file.hpp>

#include "commands.hpp"
#include "frame_rules.hpp"
#include "frames.hpp"
#include "support/reference.hpp"
#include "timed_build.hpp"

namespace plesio::runner {
namespace {

using support::System;
using Space = Kokkos::DefaultExecutionSpace;

void summarize(NeighborList<> const& list, System const& system, Report& report) {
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

Report build_system(TimedBuilder& builder, System system, BuildRequest const& request) {
  if (request.single_precision) support::round_to_float(system);
  Rules const rules = rules_for(request, system);
  // Finding the special partners may take more memory than the list.
  if (rules.special == Rules().special) system.bonds.clear();
  Report report;
  double const longest = support::largest_cutoff(rules, system.radii);
  auto const& list = builder.build(system, rules, longest, report);
  summarize(list, system, report);
  if (!request.verify && request.output.empty()) return report;

  auto const host = host_copy(Space(), list);
  if (request.verify) verify(support::rows_of(host), system, rules, list.options());
  report.verified = request.verify;
  if (!request.output.empty()) {
    io::write_list(request.output,
                   {host, system.box, longest, system.unit, system.sizes, system.boxes});
  }
  return report;
}

}  // namespace

void run(BuildRequest const& request) {
  check_output(request, request.output);
  TimedBuilder builder(request);
  Progress progress;
  if (request.batch) {
    Report const report = build_system(builder, read_batch(request, progress), request);
    print(std::cout, request, report);
    return;
  }
  for_requested_frames(request, progress, [&](std::int64_t frame, io::Snapshot const& snapshot) {
    Report report = build_system(builder, snapshot, request);
    report.frame = frame;
    progress.erase();
    print(std::cout, request, report);
  });
}

}  // namespace plesio::runner
