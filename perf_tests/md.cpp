// examples/md on each potential, in turns with LAMMPS. Both check for a rebuild at every
// step.

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include <plesio/detail/kokkos_bridge.hpp>

#include "lammps.hpp"
#include "suite.hpp"

namespace plesio::perf {
namespace {

int steps_for(MdWorkload const& workload, bool is_large) {
  if (on_gpu) return is_large ? 500 : 2000;
  return workload.has_file() ? 100 : 200;
}

/// On several threads it has 32,000 atoms for each, and LAMMPS has a process for each such system.
void time_steps(benchmark::State& state, MdWorkload const& workload, bool is_large) {
  int const threads = on_gpu ? 1 : detail::concurrency(Space());
  int const steps = steps_for(workload, is_large);
  io::Snapshot const atoms = workload.atoms(is_large ? 0 : threads);
  TemporaryFolder const folder;
  TemporaryFolder const peers;
  write_data_file(folder.path("atoms.data"), atoms);
  if (threads > 1) write_data_file(peers.path("atoms.data"), workload.atoms(1));
  std::optional<MdRun> peer;
  std::map<std::string, std::vector<double>> figures;
  for (int round = 0; round < Suite::slow_repeats; ++round) {
    // LAMMPS tries several settings on a GPU, and beside threads it has many runs already.
    if (round == 0 || (!on_gpu && threads == 1))
      peer = run_lammps_md(threads > 1 ? peers : folder, workload, steps, {1, threads, true});
    MdRun const own = run_example(folder, workload, steps, "double");
    double const speed = own.atom_steps_per_second;
    figures["atom_steps_per_second"].push_back(speed);
    figures["mixed_over_double"].push_back(
        run_example(folder, workload, steps, "mixed").atom_steps_per_second / speed);
    if (!peer) continue;
    if (std::fabs(own.energies.back() - peer->energies.back()) > (threads > 1 ? 0.05 : 1e-3))
      throw std::runtime_error("the energy differs from that of LAMMPS");
    figures["speedup_over_lammps"].push_back(speed / peer->atom_steps_per_second);
    if (!on_gpu) continue;
    MdRun const portable = run_example(folder, workload, steps, "double portable");
    if (std::fabs(portable.energies.back() - peer->energies.back()) > 1e-3)
      throw std::runtime_error("the portable kernels' energy differs from that of LAMMPS");
    figures["portable_over_lammps"].push_back(portable.atom_steps_per_second /
                                              peer->atom_steps_per_second);
  }
  for (auto const& [name, values] : figures) state.counters[name] = support::median(values);
  Suite::charge(
      state, static_cast<double>(atoms.positions.size()) / state.counters["atom_steps_per_second"]);
}

/// How much the line that fits evenly spaced `values` best rises from the first to the last.
double drift_of(std::vector<double> const& values) {
  double const middle = static_cast<double>(values.size() - 1) / 2;
  double products = 0;
  double squares = 0;
  for (std::size_t n = 0; n < values.size(); ++n) {
    double const place = static_cast<double>(n) - middle;
    products += place * (values[n] - values.front());
    squares += place * place;
  }
  return 2 * middle * products / squares;
}

/// A run is chaotic, so a GPU takes the mean of several whose first atom starts a little apart.
void measure_drift(benchmark::State& state, MdWorkload const& workload) {
  constexpr int steps = 10000;
  constexpr int runs = on_gpu ? 4 : 1;
  TemporaryFolder const folder;
  io::Snapshot system = workload.atoms(1);
  std::map<std::string, std::vector<double>> drifts;
  auto const run = [&] {
    write_data_file(folder.path("atoms.data"), system);
    for (std::string const precision : {"double", "mixed"}) {
      drifts[precision].push_back(
          drift_of(run_example(folder, workload, steps, precision).energies));
    }
    if (auto const peer = run_lammps_md(folder, workload, steps, {1, 1, false}))
      drifts["lammps"].push_back(drift_of(peer->energies));
    system.positions.front()[0] += 1e-6;
  };
  Suite::charge(state, support::seconds_of([&] {
                  for (int n = 0; n < runs; ++n) run();
                }));
  for (auto const& [program, values] : drifts) {
    double const mean = std::accumulate(values.begin(), values.end(), 0.0) / runs;
    double squares = 0;
    for (double const value : values) squares += (value - mean) * (value - mean);
    state.counters["drift_" + program] = mean;
    if (runs > 1)
      state.counters["drift_error_" + program] = std::sqrt(squares / runs / std::max(runs - 1, 1));
  }
}

}  // namespace

void add_md_runs(Suite& suite) {
  for (MdWorkload const& workload : md_workloads()) {
    suite.add(workload.name + "-32k/md", [=](auto& state) { time_steps(state, workload, false); });
    if (on_gpu)
      suite.add(workload.name + "-1m/md", [=](auto& state) { time_steps(state, workload, true); });
    if (on_gpu || detail::concurrency(Space()) == 1)
      suite.add(workload.name + "-32k/drift", [=](auto& state) { measure_drift(state, workload); });
  }
}

}  // namespace plesio::perf
