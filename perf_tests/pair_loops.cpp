// A Lennard-Jones force pass over each source of pairs, in the periodic box and with a skin.

#include <Kokkos_Core.hpp>
#include <memory>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "peak_memory.hpp"
#include "suite.hpp"

namespace plesio::perf {
namespace {

template <class Real>
struct ForcePass {
  using Force = Triple<Real>;

  Kokkos::View<double* [3]> f;

  KOKKOS_FUNCTION void operator()(Pair<Real> const& pair, Force& on_i, Force& on_j) const {
    Real const r2 = 1 / pair.squared_distance;
    Real const r6 = r2 * r2 * r2;
    Force const force = r2 * r6 * (48 * r6 - 24) * pair.vector;
    on_i -= force;
    on_j += force;
  }

  KOKKOS_FUNCTION void operator()(int i, Force const& force) const {
    for (int k = 0; k < 3; ++k) f(i, k) = force[k];
  }

  template <class Pairs>
  void run(Pairs const& pairs) const {
    sum_interactions<Force>(pairs, *this, *this);
    detail::wait_for(Space());
  }
};

struct CountPair {
  KOKKOS_FUNCTION void operator()(Pair<> const& /*pair*/, std::int64_t& count) const { ++count; }
};

struct Setup {
  Setup(Suite& suite, std::string const& name)
      : workload(suite.workload(name, support::Order::spatial)),
        box(workload.frames.front().box),
        x(io::positions_view(Space(), workload.frames.front())),
        skin(name == "water-500k" ? 2 : 0.3),
        cutoff(workload.cutoff - skin) {}

  support::Workload const& workload;
  Box box;
  Kokkos::View<double* [3]> x;
  double skin;
  double cutoff;
};

/// `make()` returns the pairs, ready for a loop.
template <class Real, class Make>
auto time_pass(benchmark::State& state, Suite& suite, std::string const& name, Setup const& setup,
               Make const& make) {
  ForcePass<Real> const pass{Kokkos::View<double* [3]>("f", setup.x.extent(0))};
  std::unique_ptr<decltype(make())> pairs;
  auto const loop = [&] { pass.run(*pairs); };
  auto const peak = peak_bytes([&] {
    pairs = std::make_unique<decltype(make())>(make());
    loop();
  });
  state.counters["peak_bytes_per_particle"] = static_cast<double>(peak) / setup.x.extent(0);
  Suite::measure(state, loop);
  if constexpr (std::is_same_v<Real, double>) {
    suite.check_pairs(name + "/pairs", sum_pairs<std::int64_t>(*pairs, CountPair{}));
  }
  return std::move(*pairs);
}

template <class Real>
void time_verlet_list(benchmark::State& state, Suite& suite, std::string const& name) {
  Setup const setup(suite, name);
  auto pairs = time_pass<Real>(state, suite, name, setup, [&] {
    VerletList<Space, Real> list(Space(), setup.cutoff, setup.skin);
    list.update(setup.x, setup.box);
    return list;
  });
  state.counters["bytes_per_entry"] = static_cast<double>(pairs.bytes()) / pairs.entries();
  state.counters["update_ms"] =
      1e3 * support::median_seconds(5, [&] { pairs.update(setup.x, setup.box); });
  state.counters["rebuild_ms"] =
      1e3 * support::median_seconds(5, [&] { pairs.rebuild(setup.x, setup.box); });
}

}  // namespace

void add_pair_loops(Suite& suite, std::string const& name) {
  if (!has_peers(name)) return;
  suite.add(name + "/pairs/double",
            [=, &suite](auto& state) { time_verlet_list<double>(state, suite, name); });
  suite.add(name + "/pairs/mixed",
            [=, &suite](auto& state) { time_verlet_list<float>(state, suite, name); });
  suite.add(name + "/pairs/list", [=, &suite](benchmark::State& state) {
    Setup const setup(suite, name);
    auto const listed = time_pass<double>(state, suite, name, setup, [&] {
      auto const list = build(Space(), setup.x, setup.box, setup.workload.cutoff);
      return ListPairs(Space(), list, setup.x, setup.box, setup.cutoff);
    });
    VerletList verlet(Space(), setup.cutoff, setup.skin);
    verlet.update(setup.x, setup.box);
    ForcePass<double> const pass{Kokkos::View<double* [3]>("f", setup.x.extent(0))};
    state.counters["time_over_verlet_list"] =
        Suite::time_in_turns([&] { pass.run(verlet); }, [&] { pass.run(listed); }).second;
  });
  suite.add(name + "/pairs/cells", [=, &suite](benchmark::State& state) {
    Setup const setup(suite, name);
    time_pass<double>(state, suite, name, setup,
                      [&] { return CellPairs(Space(), setup.x, setup.box, setup.cutoff); });
  });
}

}  // namespace plesio::perf
