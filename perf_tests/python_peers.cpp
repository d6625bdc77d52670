// The peers that are Python packages. peers.py says which it can import, and times them.

#include <fstream>
#include <sstream>

#include "program.hpp"
#include "suite.hpp"
#include "support/uneven.hpp"
#include "uneven.hpp"

namespace plesio::perf {
namespace {

std::string run_script(std::string const& arguments) {
  return output_of("OMP_NUM_THREADS=1 python3 " + shell_word(PLESIO_PEERS_SCRIPT) + arguments);
}

/// As doubles: the cutoff, the number of systems, their sizes, their cells, and all positions.
void write_numbers(std::string const& path, support::Workload const& workload) {
  std::vector<double> numbers{workload.cutoff, static_cast<double>(workload.frames.size())};
  auto const append = [&](Vector const& v) { numbers.insert(numbers.end(), {v[0], v[1], v[2]}); };
  for (auto const& frame : workload.frames) {
    numbers.push_back(static_cast<double>(frame.positions.size()));
  }
  for (auto const& frame : workload.frames) {
    for (int a = 0; a < 3; ++a) append(frame.box.vector(a));
  }
  for (auto const& frame : workload.frames) {
    for (auto const& x : frame.positions) append(x);
  }
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<char const*>(numbers.data()),
             static_cast<std::streamsize>(numbers.size() * sizeof(double)));
}

void time_peer(benchmark::State& state, Suite& suite, std::string const& workload,
               support::Workload const& numbers, std::string const& peer) {
  TemporaryFolder const folder;
  write_numbers(folder.path("workload"), numbers);
  std::istringstream lines(
      run_script(' ' + peer + (on_gpu ? " gpu " : " cpu ") + shell_word(folder.path("workload"))));
  std::vector<double> times;
  for (std::string line; std::getline(lines, line);) {
    std::string tag;
    std::string setting;
    std::string list;
    double seconds = 0;
    std::int64_t pairs = 0;
    if (!(std::istringstream(line) >> tag >> setting >> list >> seconds >> pairs)) continue;
    if (tag != "result") continue;
    suite.check_pairs(workload, list == "half" ? 2 * pairs : pairs);
    suite.record_peer(peer, list == "full" ? workload : (workload + '/').append(list), setting,
                      seconds);
    state.counters[list.append(1, '/').append(setting).append("_ms")] = 1e3 * seconds;
    times.push_back(seconds);
  }
  if (times.empty()) throw std::runtime_error("no result in:\n" + lines.str());
  Suite::charge(state, *std::min_element(times.begin(), times.end()));
}

/// The peers that can be imported, and that do `job` on the suite's device.
std::vector<std::string> peers_for(std::string const& job) {
  static std::string const lines = run_script("");
  std::istringstream found(lines);
  std::vector<std::string> peers;
  for (std::string peer, device, own_job; found >> peer >> device >> own_job;) {
    if (device == (on_gpu ? "gpu" : "cpu") && own_job == job) peers.push_back(peer);
  }
  return peers;
}

}  // namespace

void add_python_nearest(Suite& suite, std::string const& name, int count) {
  for (auto const& peer : peers_for("nearest")) {
    suite.add((name + '/').append(peer), [=, &suite](benchmark::State& state) {
      time_peer(state, suite, name, {{support::plummer_sphere(count)}, nearest_count}, peer);
    });
  }
}

void add_python_peers(Suite& suite, std::string const& workload) {
  if (workload != (on_gpu ? "batch-4k" : "lj-1m")) return;
  for (auto const& peer : peers_for("pairs")) {
    suite.add((workload + '/').append(peer), [=, &suite](benchmark::State& state) {
      time_peer(state, suite, workload, suite.workload(workload, support::Order::spatial), peer);
    });
  }
}

}  // namespace plesio::perf
