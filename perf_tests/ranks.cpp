// Weak scaling of examples/md's MPI twin: each rank adds a copy of the crystal.

#include <cmath>
#include <thread>

#include "base/message.hpp"
#include "lammps.hpp"
#include "suite.hpp"

namespace plesio::perf {
namespace {

/// A rank for each GPU, or for each hardware thread.
int ranks_at_hand() {
#ifdef KOKKOS_ENABLE_CUDA
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess ? devices : 0;
#else
  return static_cast<int>(std::thread::hardware_concurrency());
#endif
}

void time_ranks(benchmark::State& state, MdWorkload const& workload, int ranks) {
  int const steps = on_gpu ? 1000 : 200;
  io::Snapshot const atoms = workload.atoms(on_gpu ? 32 * ranks : ranks);
  TemporaryFolder const folder;
  write_data_file(folder.path("atoms.data"), atoms);
  auto const peer =
      on_gpu ? std::nullopt : run_lammps_md(folder, workload, steps, {ranks, 1, true});
  std::vector<double> speeds;
  std::vector<double> ratios;
  for (int round = 0; round < Suite::slow_repeats; ++round) {
    MdRun const own = run_example(folder, workload, steps, "double", ranks);
    speeds.push_back(own.atom_steps_per_second);
    if (peer && std::fabs(own.energies.back() - peer->energies.back()) > 1e-3)
      throw std::runtime_error("the energy differs from that of LAMMPS");
    if (ranks == 1)
      ratios.push_back(speeds.back() /
                       run_example(folder, workload, steps, "double").atom_steps_per_second);
  }
  double const speed = support::median(speeds);
  state.counters["atom_steps_per_second"] = speed;
  if (peer) state.counters["speedup_over_lammps"] = speed / peer->atom_steps_per_second;
  if (ranks == 1) state.counters["speed_over_serial"] = support::median(ratios);
  Suite::charge(state, static_cast<double>(atoms.positions.size()) / speed);
}

}  // namespace

void add_weak_scaling(Suite& suite) {
  for (MdWorkload const& workload : md_workloads()) {
    if (workload.name != "melt" && workload.name != "copper") continue;
    for (int ranks = 1; ranks <= ranks_at_hand(); ranks *= 2) {
      suite.add(detail::message(workload.name, on_gpu ? "-1m" : "-32k", "/ranks/", ranks),
                [=](auto& state) { time_ranks(state, workload, ranks); });
    }
  }
}

}  // namespace plesio::perf
