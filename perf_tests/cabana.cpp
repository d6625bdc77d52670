// Cabana's full VerletList in each of its settings, on the positions that Plesio gets.

#include <Cabana_Core.hpp>
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <numeric>

#include <plesio/io/positions_view.hpp>

#include "suite.hpp"

namespace plesio::perf {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Memory = Space::memory_space;
using Particles = Cabana::AoSoA<Cabana::MemberTypes<double[3]>, Memory>;

Particles to_particles(Kokkos::View<double* [3]> const& x) {
  Particles particles("particles", x.extent(0));
  auto const slice = Cabana::slice<0>(particles);
  Kokkos::parallel_for(
      x.extent(0), KOKKOS_LAMBDA(int i) {
        for (int k = 0; k < 3; ++k) slice(i, k) = x(i, k);
      });
  return particles;
}

template <class Layout, class Tag, class Positions>
double time_builds(benchmark::State& state, Suite& suite, std::string const& name,
                   support::Workload const& workload, Positions const& x, double ratio) {
  using List = Cabana::VerletList<Memory, Cabana::FullNeighborTag, Layout, Tag>;
  auto const& frame = workload.frames.front();
  auto const size = frame.positions.size();
  double const side = frame.box.vector(0)[0];
  double const low[] = {0, 0, 0};
  double const high[] = {side, side, side};
  List list(x, 0, size, workload.cutoff, ratio, low, high);

  auto const counts = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), list._data.counts);
  auto const pairs = std::accumulate(counts.data(), counts.data() + size, std::int64_t{0});
  suite.check_pairs(name + "/open", pairs);
  state.counters["pairs"] = static_cast<double>(pairs);
  // Knowing the longest row saves the 2D layout its counting pass.
  int const longest = *std::max_element(counts.data(), counts.data() + size);
  return Suite::measure(state, [&] {
    list.build(Space(), x, 0, size, workload.cutoff, ratio, low, high, longest);
    Kokkos::fence();
  });
}

template <class Layout, class Tag>
void add_settings(Suite& suite, std::string const& name, std::string const& kind) {
  for (bool const as_slice : {false, true}) {
    for (double const ratio : {1.0, 0.5}) {
      auto const setting = kind + (ratio == 1 ? "/1" : "/0.5") + (as_slice ? "/slice" : "/view");
      suite.add((name + "/cabana/").append(setting), [=, &suite](benchmark::State& state) {
        auto const& workload = suite.workload(name, support::Order::spatial);
        auto const x = io::positions_view(Space(), workload.frames.front());
        auto const particles = to_particles(x);
        double const seconds =
            as_slice ? time_builds<Layout, Tag>(state, suite, name, workload,
                                                Cabana::slice<0>(particles), ratio)
                     : time_builds<Layout, Tag>(state, suite, name, workload, x, ratio);
        suite.record_peer("cabana", name + "/open", setting, seconds);
      });
    }
  }
}

}  // namespace

void add_cabana_builds(Suite& suite, std::string const& workload) {
  using namespace Cabana;
  add_settings<VerletLayoutCSR, TeamOpTag>(suite, workload, "csr/team");
  add_settings<VerletLayoutCSR, TeamVectorOpTag>(suite, workload, "csr/team-vector");
  add_settings<VerletLayout2D, TeamOpTag>(suite, workload, "2d/team");
  add_settings<VerletLayout2D, TeamVectorOpTag>(suite, workload, "2d/team-vector");
}

}  // namespace plesio::perf
