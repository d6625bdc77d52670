// A Lennard-Jones force pass under each schedule, as a ratio to the automatic one.

#include <Kokkos_Core.hpp>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "lennard_jones.hpp"
#include "suite.hpp"
#include "support/names.hpp"

namespace plesio::perf {
namespace {

void force_pass(NeighborList<> const& list, LennardJones const& potential,
                Schedule const& schedule) {
  sum_per_particle<Force>(
      Space(), list,
      KOKKOS_LAMBDA(int i, Neighbor const& neighbor, Force& sum) {
        potential.add(i, neighbor.index, sum);
      },
      KOKKOS_LAMBDA(int i, Force const& sum) { potential.store(i, sum); }, schedule);
  detail::wait_for(Space());
}

void time_schedules(benchmark::State& state, Suite& suite, std::string const& name, Layout layout) {
  auto const& workload = suite.workload(name, support::Order::spatial);
  LennardJones const potential{io::positions_view(Space(), workload.frames.front())};
  Options options;
  options.layout = layout;
  auto const list = build(Space(), potential.x, Box::open(), workload.cutoff, options);
  double const automatic = Suite::measure(state, [&] { force_pass(list, potential, {}); });
  suite.compare(state, name + "/forces", automatic);
  if (!on_gpu) return;
  auto const ratio = [&](Schedule const& schedule) {
    auto const pass = [&] { force_pass(list, potential, schedule); };
    return support::median_seconds(Suite::repeats, pass) / automatic;
  };
  for (int lanes = 1; lanes <= 32; lanes *= 2) {
    state.counters["lanes" + std::to_string(lanes) + "_over_auto"] =
        ratio({Part::all, Workers::lanes, lanes});
  }
  state.counters["team_over_auto"] = ratio({Part::all, Workers::team, 0});
}

}  // namespace

void add_traversals(Suite& suite, std::string const& workload) {
  for (auto const layout : {Layout::csr, Layout::padded}) {
    suite.add(workload + "/forces/" + support::name_of(layout),
              [=, &suite](auto& state) { time_schedules(state, suite, workload, layout); });
  }
}

}  // namespace plesio::perf
