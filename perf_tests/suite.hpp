#pragma once

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "support/timing.hpp"
#include "support/workloads.hpp"

namespace plesio::perf {

using Space = Kokkos::DefaultExecutionSpace;

inline constexpr bool on_gpu = !std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>;

/// What the benchmarks of one run share.
class Suite {
 public:
  static constexpr int repeats = 21;
  /// For a peer that takes more than half a second.
  static constexpr int slow_repeats = 3;

  /// The fastest of a peer's settings on one system.
  struct Best {
    std::string setting;
    double seconds = std::numeric_limits<double>::infinity();
  };

  /// Registers a benchmark, whose `body` calls `measure` once. An exception fails the run.
  void add(std::string const& name, std::function<void(benchmark::State&)> body) {
    auto const guarded = [this, body = std::move(body)](benchmark::State& state) {
      try {
        body(state);
      } catch (std::exception const& error) {
        failed_ = true;
        state.SkipWithError(error.what());
      }
    };
    benchmark::RegisterBenchmark(name.c_str(), guarded)
        ->Iterations(repeats)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  }

  /// Runs `work` once to warm up and then `repeats` times, and returns the median. Every iteration
  /// is charged that median, so that it is the time that the benchmark reports.
  template <class Work>
  static double measure(benchmark::State& state, Work const& work) {
    double const seconds = support::median_seconds(repeats, work);
    charge(state, seconds);
    return seconds;
  }

  /// Times `work` in turns with a `baseline`, so that both meet the same clock speed and neighbors.
  /// Returns the medians of its times and of their ratios.
  template <class Baseline, class Work>
  static std::pair<double, double> time_in_turns(Baseline const& baseline, Work const& work) {
    std::vector<double> seconds(repeats);
    std::vector<double> ratios(repeats);
    for (int n = 0; n < repeats; ++n) {
      // Each is timed after a run of its own, as in a simulation, unless that takes long.
      bool const is_slow = n > 0 && seconds[0] > 0.2;
      double const base =
          is_slow ? support::seconds_of(baseline) : support::median_seconds(1, baseline);
      seconds[n] = is_slow ? support::seconds_of(work) : support::median_seconds(1, work);
      ratios[n] = seconds[n] / base;
    }
    return {support::median(seconds), support::median(ratios)};
  }

  /// Measures `work` in that way. The `counter` gets the ratio.
  template <class Baseline, class Work>
  static double measure_against(benchmark::State& state, Baseline const& baseline, Work const& work,
                                char const* counter = "time_over_plain") {
    auto const [seconds, ratio] = time_in_turns(baseline, work);
    state.counters[counter] = ratio;
    charge(state, seconds);
    return seconds;
  }

  /// The same for one setting of a peer, which is recorded. If it is slow and far from the peer's
  /// best, it is timed only once.
  template <class Work>
  void measure_peer(benchmark::State& state, std::string const& peer, std::string const& list,
                    std::string const& setting, Work const& work) {
    double seconds = support::median_seconds(1, work);
    if (seconds < 0.5) {
      seconds = support::median_seconds(repeats, work);
    } else if (seconds < 1.25 * peers_[list][peer].seconds) {
      seconds = support::median_seconds(slow_repeats, work);
    }
    charge(state, seconds);
    record_peer(peer, list, setting, seconds);
  }

  /// Adds the speed-up over each peer's best on `list`.
  void compare(benchmark::State& state, std::string const& list, double seconds) {
    for (auto const& [peer, best] : peers_[list]) {
      state.counters["speedup_over_" + peer] = best.seconds / seconds;
    }
  }

  static void charge(benchmark::State& state, double seconds) {
    while (state.KeepRunning()) state.SetIterationTime(seconds);
  }

  /// Generates a workload, or returns the last one again.
  support::Workload const& workload(std::string const& name, support::Order order) {
    if (std::pair(name, order) != generated_) {
      workload_ = support::make_workload(name, order);
      generated_ = {name, order};
    }
    return workload_;
  }

  /// Throws unless `pairs` is what every earlier build of `system` found.
  void check_pairs(std::string const& system, std::int64_t pairs) {
    auto const first = pairs_.emplace(system, pairs).first->second;
    if (pairs == first) return;
    throw std::runtime_error("found " + std::to_string(pairs) + " pairs, but another build found " +
                             std::to_string(first));
  }

  /// `list` names a workload and the traits that change its pairs, such as "lj-1m/open/half".
  void record_peer(std::string const& peer, std::string const& list, std::string const& setting,
                   double seconds) {
    auto& best = peers_[list][peer];
    if (seconds < best.seconds) best = {setting, seconds};
  }

  /// For each list, each peer's best so far.
  std::map<std::string, std::map<std::string, Best>>& peers() { return peers_; }

  [[nodiscard]] bool failed() const { return failed_; }

 private:
  std::pair<std::string, support::Order> generated_;
  support::Workload workload_;
  std::map<std::string, std::int64_t> pairs_;
  std::map<std::string, std::map<std::string, Best>> peers_;
  bool failed_ = false;
};

/// Adds the median time of each phase that `profile` returns.
template <class Profile>
void count_phases(benchmark::State& state, Profile const& profile) {
  for (auto const& phase : support::median_phases(5, profile)) {
    state.counters[phase.name + "_ms"] = 1e3 * phase.seconds;
  }
}

/// The workloads on which peers run: Cabana needs a grid over the whole box, and has no
/// periodicity. On a CPU, `water-500k` would take them too long.
inline bool has_peers(std::string const& workload) {
  return workload == "lj-32k" || workload == "lj-1m" || (on_gpu && workload == "water-500k");
}

void add_arborx_builds(Suite& suite, std::string const& workload);
void add_bonded_rebuilds(Suite& suite, std::string const& name);
void add_cabana_builds(Suite& suite, std::string const& workload);
void add_charged_passes(Suite& suite, std::string const& name);
void add_grain_steps(Suite& suite, std::string const& name, int count);
void add_index_queries(Suite& suite);
void add_lammps_builds(Suite& suite, std::string const& name);
void add_md_lists(Suite& suite, std::string const& name);
void add_md_runs(Suite& suite);
void add_pair_loops(Suite& suite, std::string const& name);
void add_plesio_builds(Suite& suite, std::string const& workload);
void add_python_peers(Suite& suite, std::string const& workload);
void add_rule_builds(Suite& suite, std::string const& workload);
void add_thread_builds(Suite& suite, std::string const& name);
void add_traversals(Suite& suite, std::string const& workload);
void add_weak_scaling(Suite& suite);

}  // namespace plesio::perf
