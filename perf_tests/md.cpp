// examples/md on the Lennard-Jones melt, in turns with LAMMPS. Both check for a rebuild at every
// step.

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include <plesio/detail/kokkos_bridge.hpp>

#include "lammps.hpp"
#include "md_systems.hpp"
#include "program.hpp"
#include "suite.hpp"

namespace plesio::perf {
namespace {

MdRun run_example(TemporaryFolder const& folder, int steps, std::string const& precision) {
  auto const output =
      output_of(shell_word(PLESIO_MD) + ' ' + shell_word(folder.path("atoms.data")) + " lj " +
                std::to_string(steps) + ' ' + precision);
  return {numbers_after(output, "atom-steps per second:").back(),
          numbers_after(output, R"( *\d+ +\S+ )")};
}

std::optional<MdRun> run_peer([[maybe_unused]] TemporaryFolder const& folder,
                              [[maybe_unused]] int steps) {
#ifdef PLESIO_LAMMPS
  if (on_gpu || detail::concurrency(Space()) == 1) return run_lammps_md(folder, steps);
#endif
  return std::nullopt;
}

void time_steps(benchmark::State& state, std::string const& name, std::string const& precision) {
  constexpr int rounds = on_gpu ? 3 : 5;
  int const steps = on_gpu ? 1000 : 100;
  TemporaryFolder const folder;
  write_data_file(folder.path("atoms.data"), md_system(name).system);
  std::vector<double> speeds;
  std::vector<double> ratios;
  for (int round = 0; round < rounds; ++round) {
    auto const peer = run_peer(folder, steps);
    MdRun const own = run_example(folder, steps, precision);
    speeds.push_back(own.atom_steps_per_second);
    if (!peer) continue;
    if (std::fabs(own.energies.back() - peer->energies.back()) > 1e-3) {
      throw std::runtime_error("the energy differs from that of LAMMPS");
    }
    ratios.push_back(own.atom_steps_per_second / peer->atom_steps_per_second);
  }
  state.counters["atom_steps_per_second"] = support::median(speeds);
  if (!ratios.empty()) state.counters["speedup_over_lammps"] = support::median(ratios);
  Suite::charge(state, md_system(name).system.size() / support::median(speeds));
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
void measure_drift(benchmark::State& state, std::string const& name) {
  constexpr int steps = 10000;
  constexpr int runs = on_gpu ? 8 : 1;
  TemporaryFolder const folder;
  support::System system = md_system(name).system;
  std::map<std::string, std::vector<double>> drifts;
  auto const run = [&] {
    write_data_file(folder.path("atoms.data"), system);
    for (std::string const precision : {"double", "mixed"}) {
      drifts[precision].push_back(drift_of(run_example(folder, steps, precision).energies));
    }
    if (auto const peer = run_peer(folder, steps))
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

void add_md_runs(Suite& suite, std::string const& name) {
  if (name != "melt-32k" && (name != "melt-1m" || !on_gpu)) return;
  for (std::string const precision : {"double", "mixed"}) {
    suite.add((name + "/md/").append(precision),
              [=](auto& state) { time_steps(state, name, precision); });
  }
  if (name == "melt-32k")
    suite.add(name + "/drift", [=](auto& state) { measure_drift(state, name); });
}

}  // namespace plesio::perf
