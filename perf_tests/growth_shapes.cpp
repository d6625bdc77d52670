#include <algorithm>
#include <cmath>

#include <plesio/io/positions_view.hpp>

#include "growth.hpp"
#include "peak_memory.hpp"
#include "support/random.hpp"
#include "support/text.hpp"
#include "support/upload.hpp"

namespace plesio::perf {
namespace {

/// Puts the particles into clumps of 100, which are far apart and differ in density.
void cluster(support::System& system, double side, support::Random& random) {
  for (int first = 0; first < system.size(); first += 100) {
    Vector const center = 100 * system.positions[first];
    double const scale = random.real(2, 8) / side;
    for (int i = first; i < first + 100; ++i)
      system.positions[i] = center + scale * system.positions[i];
  }
  system.box = Box::open();
}

/// In random order, ten times the particles would show the sizes of the caches and little else.
void sort_in_space(support::System& system) {
  auto const cells = bin(Space(), io::positions_view(Space(), system), system.box, 1.5);
  auto const order = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), cells.permutation());
  support::System const old = system;
  for (int i = 0; i < system.size(); ++i) {
    system.positions[i] = old.positions[order(i)];
    if (!old.radii.empty()) system.radii[i] = old.radii[order(i)];
  }
}

/// Each particle has about 14 neighbors.
Scene make_scene(std::string const& shape, int count) {
  support::Random random(1);
  double const side = shape == "flat" ? std::sqrt(count / 2.0) : std::cbrt(count);
  support::System system(io::Snapshot{{}, Box::periodic(side, side, side), {}});
  Rules rules(1.5);
  double skin = 0.3;
  for (int i = 0; i < count; ++i) {
    system.positions.push_back({random.real(0, side), random.real(0, side), random.real(0, side)});
    system.ids.push_back(i + 1);
  }
  if (shape == "clustered") cluster(system, side, random);
  if (shape == "flat") {
    for (Vector& x : system.positions) x[2] = 0;
    system.box = Box({side, 0, 0}, {0, side, 0}, {}, {true, true, false});
  }
  if (shape == "coincident" || shape == "giant") {
    rules.cutoff = 0;
    rules.add_radii = true;
    system.radii.assign(count, 0.75);
  }
  if (shape == "giant") system.radii[count / 2] = side / 5;
  if (shape == "coincident") {
    // Half of them are parked at one place, and make no pair unless they get a skin.
    for (int i = 0; i < count; i += 2) {
      system.positions[i] = {-2, -2, -2};
      system.radii[i] = 0;
    }
    system.box = Box::open();
    skin = 0;
  }
  sort_in_space(system);
  return {system,
          rules,
          skin,
          side,
          io::positions_view(Space(), system),
          support::upload(Space(), system)};
}

struct Cost {
  double seconds = HUGE_VAL;
  double bytes = 0;
  double result = 0;
};

void measure_growth(benchmark::State& state, std::string const& shape,
                    std::function<Work(Scene const&)> const& prepare) {
  constexpr int count = on_gpu ? 200000 : 100000;
  Scene const scenes[2] = {make_scene(shape, count), make_scene(shape, 10 * count)};
  Work works[2];
  Cost costs[2];
  for (int n = 0; n < 2; ++n) {
    costs[n].bytes = static_cast<double>(peak_bytes([&] {
      works[n] = prepare(scenes[n]);
      costs[n].result = static_cast<double>(works[n]());
    }));
  }
  for (int turn = 0; turn < 2 * 5; ++turn) {
    costs[turn % 2].seconds = std::min(costs[turn % 2].seconds, support::seconds_of([&] {
                                         works[turn % 2]();
                                         Space().fence();
                                       }));
  }
  auto const& [small, large] = costs;
  double const time = large.seconds / small.seconds;
  double const memory = large.bytes / std::max(small.bytes, 1.0);
  double const result = large.result / std::max(small.result, 1.0);
  if (std::max(time, memory) > 1.5 * std::max(result, 10.0)) {
    throw Error(support::text_of("the time grows ", time, "-fold to ", large.seconds,
                                 " s, and the memory ", memory, "-fold, but the result ", result,
                                 "-fold"));
  }
  state.counters["time_growth"] = time;
  state.counters["memory_growth"] = memory;
  state.counters["bytes_per_particle"] = large.bytes / (10 * count);
  Suite::charge(state, large.seconds);
}

}  // namespace

void add_growth_of(Suite& suite, std::string const& call,
                   std::function<Work(Scene const&)> const& prepare) {
  for (std::string const shape : {"uniform", "clustered", "flat", "coincident", "giant"}) {
    suite.add(support::text_of("growth/", call, '/', shape),
              [=](benchmark::State& state) { measure_growth(state, shape, prepare); });
  }
}

}  // namespace plesio::perf
