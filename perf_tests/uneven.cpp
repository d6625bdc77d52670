// Builds for particles of very different sizes, and of the nearest without a cutoff.

#include "uneven.hpp"

#include <Kokkos_Core.hpp>

#include <plesio/plesio.hpp>

#include "support/random.hpp"
#include "support/uneven.hpp"
#include "support/upload.hpp"

namespace plesio::perf {
namespace {

using support::System;

/// One system, with a builder and a list of its own.
class Job {
 public:
  Job(System const& system, Rules rules, Options const& options)
      : particles_(support::upload(Space(), system)),
        box_(system.box),
        rules_(std::move(rules)),
        builder_(Space(), options) {}

  void operator()() const { builder_.build(list_, particles_, box_, rules_); }

  [[nodiscard]] std::int64_t pairs() const { return list_.pairs(); }

  void count(benchmark::State& state) const {
    state.counters["particles"] = list_.size();
    state.counters["pairs"] = static_cast<double>(list_.pairs());
    state.counters["workspace_bytes"] = static_cast<double>(builder_.statistics().workspace_bytes);
    count_phases(state, [&] { return builder_.profile(list_, particles_, box_, rules_); });
  }

 private:
  Particles<> particles_;
  Box box_;
  Rules rules_;
  mutable Builder<> builder_;
  mutable NeighborList<> list_;
};

Job contacts(System const& system, Algorithm algorithm = Algorithm::automatic) {
  Options options;
  options.algorithm = algorithm;
  options.half = true;
  double const largest = *std::max_element(system.radii.begin(), system.radii.end());
  options.shifts = system.box.needs_shifts(2 * largest + support::grain_rules().cutoff);
  return {system, support::grain_rules(), options};
}

Job nearest(int count) {
  Options options;
  options.nearest = nearest_count;
  return {support::plummer_sphere(count), no_cutoff, options};
}

/// Times `job` in turns with the same for a tenth of the particles.
void time_with_growth(benchmark::State& state, Suite& suite, std::string const& list,
                      Job const& job, Job const& tenth) {
  suite.compare(state, list, Suite::measure_against(state, tenth, job, "growth"));
  state.counters["growth"].value /= 10;
  job.count(state);
}

void time_against_even(benchmark::State& state, Job const& even, Job const& job) {
  Suite::measure_against(state, even, job);
  state.counters["pairs_over_plain"] =
      static_cast<double>(job.pairs()) / static_cast<double>(even.pairs());
  job.count(state);
}

void boulders(benchmark::State& state, int count) {
  time_against_even(state, contacts(support::grains(count, 1.5)),
                    contacts(support::grains_with_boulders(count)));
}

/// Ten particles of a liquid have five times its cutoff with all others.
void solutes(benchmark::State& state, int count) {
  constexpr double cutoff = 2.8;
  System system(support::grains(count, 1));
  system.types.assign(count, 0);
  support::Random random(1);
  for (int n = 0; n < 10; ++n) system.types[random.integer(0, count - 1)] = 1;
  Rules rules(cutoff);
  rules.types = 2;
  rules.type_cutoffs = {{0, 1, 5 * cutoff}};
  time_against_even(state, {system, cutoff, {}}, {system, rules, {}});
}

void add_grains(Suite& suite, std::string const& name, int count) {
  for (std::string const ratio : {"1.5", "100", "10000"}) {
    std::string const list = (name + '/').append(ratio);
#ifdef PLESIO_LAMMPS
    if (!on_gpu && count < 1000000 && ratio != "10000")
      add_lammps_grains(suite, name, count, ratio);
#endif
    suite.add((name + "/plesio/").append(ratio), [=, &suite](benchmark::State& state) {
      Job const job = contacts(support::grains(count, std::stod(ratio)));
      time_with_growth(state, suite, list, job,
                       contacts(support::grains(count / 10, std::stod(ratio))));
      suite.check_pairs(list, job.pairs());
    });
  }
  suite.add(name + "/tree", [=](benchmark::State& state) {
    System const system(support::grains(count, 1.5));
    time_against_even(state, contacts(system), contacts(system, Algorithm::tree));
  });
  suite.add(name + "/boulders", [=](benchmark::State& state) { boulders(state, count); });
  suite.add(name + "/solutes", [=](benchmark::State& state) { solutes(state, count); });
  add_grain_steps(suite, name, count);
}

void add_plummer(Suite& suite, std::string const& name, int count) {
#ifdef PLESIO_HAVE_ARBORX
  if (on_gpu) add_arborx_nearest(suite, name, count);
#endif
#ifdef PLESIO_PEERS_SCRIPT
  if (!on_gpu && count < 1000000) add_python_nearest(suite, name, count);
#endif
  suite.add(name + "/plesio/nearest", [=, &suite](benchmark::State& state) {
    Job const job = nearest(count);
    time_with_growth(state, suite, name + "/nearest", job, nearest(count / 10));
    suite.check_pairs(name, job.pairs());
  });
}

}  // namespace

void add_uneven_builds(Suite& suite) {
  add_grains(suite, "grains-100k", 100000);
  add_grains(suite, "grains-1m", 1 << 20);
  add_plummer(suite, "plummer-100k", 100000);
  add_plummer(suite, "plummer-1m", 1 << 20);
}

}  // namespace plesio::perf
