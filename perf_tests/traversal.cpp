// A Lennard-Jones force pass under each schedule, as a ratio to the automatic one.

#include <Kokkos_Core.hpp>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "suite.hpp"
#include "support/names.hpp"

namespace plesio::perf {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

struct Force {
  Vector value{};

  KOKKOS_FUNCTION Force& operator+=(Force const& more) {
    for (int k = 0; k < 3; ++k) value[k] += more.value[k];
    return *this;
  }
};

void force_pass(NeighborList<> const& list, Kokkos::View<double* [3]> const& x,
                Kokkos::View<double* [3]> const& f, Schedule const& schedule) {
  sum_per_particle<Force>(
      Space(), list,
      KOKKOS_LAMBDA(int i, Neighbor const& neighbor, Force& sum) {
        Vector d{};
        for (int k = 0; k < 3; ++k) d[k] = x(neighbor.index, k) - x(i, k);
        double const r2 = 1 / (d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
        double const r6 = r2 * r2 * r2;
        for (int k = 0; k < 3; ++k) sum.value[k] -= d[k] * r2 * r6 * (48 * r6 - 24);
      },
      KOKKOS_LAMBDA(int i, Force const& sum) {
        for (int k = 0; k < 3; ++k) f(i, k) = sum.value[k];
      },
      schedule);
  detail::wait_for(Space());
}

void time_schedules(benchmark::State& state, support::Workload const& workload, Layout layout) {
  auto const x = io::positions_view(Space(), workload.frames.front());
  Kokkos::View<double* [3]> const f("f", x.extent(0));
  Options options;
  options.layout = layout;
  auto const list = build(Space(), x, Box::open(), workload.cutoff, options);
  double const automatic = Suite::measure(state, [&] { force_pass(list, x, f, {}); });
  if (detail::runs_on_host<Space>) return;
  auto const ratio = [&](Schedule const& schedule) {
    auto const pass = [&] { force_pass(list, x, f, schedule); };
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
    suite.add(workload + "/forces/" + support::name_of(layout), [=, &suite](auto& state) {
      time_schedules(state, suite.workload(workload, support::Order::spatial), layout);
    });
  }
}

}  // namespace plesio::perf
