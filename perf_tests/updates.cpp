// A `VerletList` of uneven sizes, and one with special bonds. Each is timed in turns with a plainer
// one.

#include <Kokkos_Core.hpp>
#include <optional>

#include <plesio/plesio.hpp>

#include "md_systems.hpp"
#include "peak_memory.hpp"
#include "suite.hpp"
#include "support/uneven.hpp"
#include "support/upload.hpp"

namespace plesio::perf {
namespace {

using support::System;

struct Springs {
  Kokkos::View<double*> radii;
  Kokkos::View<double* [3]> f;

  KOKKOS_FUNCTION void operator()(Pair<> const& pair, Vector& on_i, Vector& on_j) const {
    double const r = std::sqrt(pair.squared_distance);
    Vector const force = (radii(pair.i) + radii(pair.j) - r) / r * pair.vector;
    on_i -= force;
    on_j += force;
  }

  KOKKOS_FUNCTION void operator()(int i, Vector const& force) const {
    for (int k = 0; k < 3; ++k) f(i, k) = force[k];
  }
};

struct CountContact {
  KOKKOS_FUNCTION void operator()(Pair<> const& /*pair*/, std::int64_t& count) const { ++count; }
};

class Grains {
 public:
  explicit Grains(System const& system)
      : particles_(support::upload(Space(), system)),
        box_(system.box),
        springs_{support::copy_to(Space(), "radii", system.radii),
                 Kokkos::View<double* [3]>("f", system.size())},
        pairs_(Space(), touching(), support::grain_rules().cutoff) {}

  void step(bool rebuilds) {
    if (rebuilds) {
      pairs_.rebuild(particles_, box_);
    } else {
      pairs_.update(particles_, box_);
    }
    sum_interactions<Vector>(pairs_, springs_, springs_);
    detail::wait_for(Space());
  }

  [[nodiscard]] VerletList<> const& pairs() const { return pairs_; }

 private:
  static Rules touching() {
    Rules rules = support::grain_rules();
    rules.cutoff = 0;
    return rules;
  }

  Particles<> particles_;
  Box box_;
  Springs springs_;
  VerletList<> pairs_;
};

void time_steps(benchmark::State& state, System const& system) {
  Grains even(System(support::grains(system.size(), 1.5)));
  Grains grains(system);
  auto const peak = peak_bytes([&] { grains.step(false); });
  state.counters["peak_bytes_per_particle"] = static_cast<double>(peak) / system.size();
  state.counters["contacts"] =
      static_cast<double>(sum_pairs<std::int64_t>(grains.pairs(), CountContact{}));
  auto const [seconds, ratio] =
      Suite::time_in_turns([&] { even.step(true); }, [&] { grains.step(true); });
  state.counters["rebuild_ms"] = 1e3 * seconds;
  state.counters["rebuild_over_plain"] = ratio;
  Suite::measure_against(
      state, [&] { even.step(false); }, [&] { grains.step(false); });
}

}  // namespace

void add_grain_steps(Suite& suite, std::string const& name, int count) {
  for (std::string const ratio : {"1.5", "100"}) {
    suite.add((name + "/steps/").append(ratio), [=](benchmark::State& state) {
      time_steps(state, System(support::grains(count, std::stod(ratio))));
    });
  }
  suite.add(name + "/steps/boulders",
            [=](auto& state) { time_steps(state, System(support::grains_with_boulders(count))); });
}

void add_bonded_rebuilds(Suite& suite, std::string const& name) {
  if (name.rfind("rhodo", 0) != 0) return;
  suite.add(name + "/verlet_list", [=, &suite](benchmark::State& state) {
    constexpr double skin = 2;
    MdSystem const& md = md_system(name);
    auto const particles = support::upload(Space(), md.system);
    Rules rules = md.rules;
    rules.cutoff -= skin;
    VerletList bonded(Space(), rules, skin);
    VerletList plain(Space(), rules.cutoff, skin);
    Suite::measure_against(
        state, [&] { plain.rebuild(particles, md.system.box); },
        [&] { bonded.rebuild(particles, md.system.box); });
    suite.check_pairs(name, bonded.entries());
  });
}

}  // namespace plesio::perf
