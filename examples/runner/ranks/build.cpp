#include <Kokkos_Core.hpp>
#include <algorithm>
#include <climits>
#include <iostream>

#include <plesio/host_copy.hpp>
#include <plesio/io/list_file.hpp>

#include "../frame_rules.hpp"
#include "../frames.hpp"
#include "../timed_build.hpp"
#include "support/reference.hpp"
#include "support/upload.hpp"
#include "whole_list.hpp"
#include "world.hpp"

namespace plesio::runner {
namespace {

template <class T>
void reduce(T& value, MPI_Datatype type, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, type, operation, MPI_COMM_WORLD);
}

/// Makes `report` that of the whole frame.
void add_up(mpi::Communicator const& ranks, NeighborList<> const& list, SubDomain const& part,
            Report& report) {
  auto const counts = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), list.counts());
  report.min_neighbors = report.particles > 0 ? INT_MAX : 0;
  for (int i = 0; i < list.size(); ++i) {
    if (!part.is_owned[i]) continue;
    report.pairs += counts(i);
    report.min_neighbors = std::min(report.min_neighbors, counts(i));
    report.max_neighbors = std::max(report.max_neighbors, counts(i));
  }
  ranks.any();
  reduce(report.pairs, MPI_INT64_T, MPI_SUM);
  reduce(report.ghosts, MPI_INT64_T, MPI_SUM);
  reduce(report.min_neighbors, MPI_INT, MPI_MIN);
  reduce(report.max_neighbors, MPI_INT, MPI_MAX);
  reduce(report.exchange_seconds, MPI_DOUBLE, MPI_MAX);
}

/// Gives `report` the build's times and kernels on the slowest rank, whose phases may differ.
void take_slowest(mpi::Communicator const& ranks, Report& report) {
  struct {
    double seconds;
    int rank;
  } slowest{report.build_seconds, ranks.rank()};
  ranks.any();
  reduce(slowest, MPI_DOUBLE_INT, MPI_MAXLOC);
  report.build_seconds = slowest.seconds;
  auto const share = [&](void* bytes, std::size_t size) {
    MPI_Bcast(bytes, static_cast<int>(size), MPI_BYTE, slowest.rank, MPI_COMM_WORLD);
  };
  auto const share_size = [&](auto& values) {
    auto size = values.size();
    share(&size, sizeof(size));
    values.resize(size);
  };
  share(&report.options, sizeof(report.options));
  share_size(report.phase_seconds);
  for (auto& [name, seconds] : report.phase_seconds) {
    share_size(name);
    share(name.data(), name.size());
    share(&seconds, sizeof(seconds));
  }
}

/// Each rank reads the whole frame, and compares its own rows.
void verify_part(HostList const& list, SubDomain const& part, BuildRequest const& request,
                 std::int64_t frame) {
  io::Selection selection = request.selection;
  selection.frame = frame;
  support::System whole = io::read_snapshot(request.file, selection);
  if (request.single_precision) support::round_to_float(whole);
  std::vector<bool> is_owned(whole.size());
  for (std::size_t i = 0; i < part.indices.size(); ++i)
    is_owned[part.indices[i]] = part.is_owned[i];
  verify(rows_in_frame(list, part, whole.size()), whole, rules_for(request, whole), list.options(),
         is_owned);
}

/// Without a cutoff, no row reaches further than it does among the particles of its own rank.
Reach reach_for(BuildRequest const& request) {
  if (request.rules.add_radii) {
    return {request.rules.cutoff, [&](support::System const& owned) {
              rules_for(request, owned);
              return owned.radii;
            }};
  }
  if (request.rules.cutoff != no_cutoff) return {longest_cutoff(request, {}), nullptr};
  return {0, [&](support::System const& owned) {
            Kokkos::DefaultExecutionSpace const exec;
            Options options;
            options.nearest = request.options.nearest;
            options.shifts = true;
            auto const list = build(exec, support::upload(exec, owned), owned.box,
                                    rules_for(request, owned), options);
            auto const distances =
                Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), list.kth_distances());
            return std::vector(distances.data(), distances.data() + distances.size());
          }};
}

Report build_frame(mpi::Communicator const& ranks, TimedBuilder& builder,
                   BuildRequest const& request, std::int64_t frame, io::Snapshot slice) {
  if (request.single_precision) support::round_to_float(slice);
  Options const& options = request.options;
  double longest = longest_cutoff(request, slice);
  ranks.any();
  reduce(longest, MPI_DOUBLE, MPI_MAX);
  if (request.rules.special == Rules().special) slice.bonds.clear();
  Report report;
  report.frame = frame;
  SubDomain const part = distribute(ranks, slice, reach_for(request),
                                    options.half || options.sorted || options.nearest > 0, report);
  auto const& list = builder.build(part.system, rules_for(request, part.system), longest, report);
  add_up(ranks, list, part, report);
  take_slowest(ranks, report);
  if (!request.verify && request.output.empty()) return report;

  auto const host = host_copy(Kokkos::DefaultExecutionSpace(), list);
  if (request.verify) verify_part(host, part, request, frame);
  ranks.any();  // Nothing is written or reported unless every rank has passed.
  report.verified = request.verify;
  if (request.output.empty()) return report;
  auto const whole = gather_list(ranks, host, part, request.rules, report);
  if (ranks.rank() == 0) io::write_list(request.output, {whole, slice.box, longest, slice.unit});
  return report;
}

}  // namespace

void World::build(BuildRequest const& request) const {
  if (leads()) check_output(request, request.output);
  ranks().any();
  // The other cores have ranks of their own.
  BuildRequest own = request;
  own.threads = request.threads.value_or(1);
  TimedBuilder builder(own);
  own.slice = {ranks().rank(), ranks().size()};
  Progress progress;
  for_requested_frames(own, progress, [&](std::int64_t frame, io::Snapshot const& slice) {
    Report const report = build_frame(ranks(), builder, request, frame, slice);
    progress.erase();
    if (leads()) print(std::cout, request, report);
  });
}

}  // namespace plesio::runner
