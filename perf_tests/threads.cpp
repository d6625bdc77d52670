// How a build on the host scales with OpenMP threads, also where the default space is a GPU.

#include <Kokkos_Core.hpp>

#include <plesio/builder.hpp>
#include <plesio/io/positions_view.hpp>

#include "suite.hpp"

namespace plesio::perf {

#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION >= 40000

void add_thread_builds(Suite& suite, std::string const& name) {
  for (int const threads : {2, 4, 8}) {
    if (threads > Kokkos::OpenMP().concurrency()) break;
    suite.add(name + "/threads/" + std::to_string(threads), [=, &suite](benchmark::State& state) {
      auto const& workload = suite.workload(name, support::Order::spatial);
      auto const& frame = workload.frames.front();
      auto const time_on = [&](Kokkos::OpenMP const& exec) {
        auto const x = io::positions_view(exec, frame);
        Builder builder(exec);
        NeighborList<Kokkos::HostSpace> list;
        auto const build = [&] { builder.build(list, x, frame.box, workload.cutoff); };
        double const seconds = support::median_seconds(Suite::repeats, build);
        suite.check_pairs(name, list.pairs());
        for (auto const& phase : builder.profile(list, x, frame.box, workload.cutoff)) {
          state.counters[phase.name + "_ms"] = 1e3 * phase.seconds;
        }
        return seconds;
      };
      double const alone = time_on(Kokkos::OpenMP(1));
      double const together = time_on(Kokkos::OpenMP(threads));
      Suite::charge(state, together);
      state.counters["one_thread_ms"] = 1e3 * alone;
      state.counters["parallel_efficiency"] = alone / together / threads;
    });
  }
}

#else

void add_thread_builds(Suite& /*suite*/, std::string const& /*name*/) {}

#endif

}  // namespace plesio::perf
