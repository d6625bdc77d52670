// Cabana's VerletList in each of its settings, and a force pass over it, on the positions that
// Plesio gets.

#include <Cabana_Core.hpp>
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <numeric>

#include <plesio/io/positions_view.hpp>

#include "lennard_jones.hpp"
#include "suite.hpp"

namespace plesio::perf {
namespace {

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

/// The box in which Cabana lays its grid.
struct Bounds {
  explicit Bounds(support::Workload const& workload) {
    for (int a = 0; a < 3; ++a) high[a] = workload.frames.front().box.vector(a)[a];
  }

  double low[3]{};
  double high[3]{};
};

template <class Kind, class Layout, class Tag, class Positions>
void time_builds(benchmark::State& state, Suite& suite, std::string const& name,
                 std::string const& setting, Positions const& x, double ratio) {
  constexpr bool half = std::is_same_v<Kind, Cabana::HalfNeighborTag>;
  auto const& workload = suite.workload(name, support::Order::spatial);
  auto const size = workload.frames.front().positions.size();
  Bounds const box(workload);
  Cabana::VerletList<Memory, Kind, Layout, Tag> list(x, 0, size, workload.cutoff, ratio, box.low,
                                                     box.high);

  auto const counts = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), list._data.counts);
  auto const pairs = std::accumulate(counts.data(), counts.data() + size, std::int64_t{0});
  suite.check_pairs(name + "/open", half ? 2 * pairs : pairs);
  state.counters["pairs"] = static_cast<double>(pairs);
  // Knowing the longest row saves the 2D layout its counting pass.
  int const longest = *std::max_element(counts.data(), counts.data() + size);
  suite.measure_peer(state, "cabana", name + (half ? "/open/half" : "/open"), setting, [&] {
    list.build(Space(), x, 0, size, workload.cutoff, ratio, box.low, box.high, longest);
    Kokkos::fence();
  });
}

template <class Kind, class Layout, class Tag>
void add_settings(Suite& suite, std::string const& name, std::string const& kind) {
  for (bool const as_slice : {false, true}) {
    for (double const ratio : {1.0, 0.5}) {
      auto const setting = kind + (ratio == 1 ? "/1" : "/0.5") + (as_slice ? "/slice" : "/view");
      suite.add((name + "/cabana/").append(setting), [=, &suite](benchmark::State& state) {
        auto const& workload = suite.workload(name, support::Order::spatial);
        auto const x = io::positions_view(Space(), workload.frames.front());
        if (!as_slice) {
          time_builds<Kind, Layout, Tag>(state, suite, name, setting, x, ratio);
          return;
        }
        auto const particles = to_particles(x);
        time_builds<Kind, Layout, Tag>(state, suite, name, setting, Cabana::slice<0>(particles),
                                       ratio);
      });
    }
  }
}

template <class Kind>
void add_layouts(Suite& suite, std::string const& name, std::string const& kind) {
  using namespace Cabana;
  add_settings<Kind, VerletLayout2D, TeamVectorOpTag>(suite, name, kind + "/2d/team-vector");
  add_settings<Kind, VerletLayout2D, TeamOpTag>(suite, name, kind + "/2d/team");
  add_settings<Kind, VerletLayoutCSR, TeamVectorOpTag>(suite, name, kind + "/csr/team-vector");
  add_settings<Kind, VerletLayoutCSR, TeamOpTag>(suite, name, kind + "/csr/team");
}

/// Sums each row in registers, with `lanes` to a row. The functor of `neighbor_parallel_for`
/// would have to add to the forces in memory.
template <class List>
void force_pass(List const& list, LennardJones const& potential, int lanes) {
  using Neighbors = Cabana::NeighborList<List>;
  using Policy = Kokkos::TeamPolicy<Space>;
  int const size = potential.x.extent_int(0);
  if (lanes == 1) {
    Kokkos::parallel_for(
        size, KOKKOS_LAMBDA(int i) {
          Force sum;
          int const count = Neighbors::numNeighbor(list, i);
          for (int k = 0; k < count; ++k) potential.add(i, Neighbors::getNeighbor(list, i, k), sum);
          potential.store(i, sum);
        });
  } else {
    int const rows = 128 / lanes;
    Kokkos::parallel_for(
        Policy((size + rows - 1) / rows, rows, lanes),
        KOKKOS_LAMBDA(Policy::member_type const& team) {
          int const i = team.league_rank() * rows + team.team_rank();
          if (i >= size) return;
          Force sum;
          Kokkos::parallel_reduce(
              Kokkos::ThreadVectorRange(team, static_cast<int>(Neighbors::numNeighbor(list, i))),
              [&](int k, Force& part) {
                potential.add(i, Neighbors::getNeighbor(list, i, k), part);
              },
              sum);
          Kokkos::single(Kokkos::PerThread(team), [&] { potential.store(i, sum); });
        });
  }
  Kokkos::fence();
}

template <class Layout>
void add_force_passes(Suite& suite, std::string const& name, std::string const& layout) {
  for (double const ratio : {1.0, 0.5}) {
    for (int lanes = 1; lanes <= (on_gpu ? 32 : 1); lanes *= 2) {
      auto const setting =
          layout + (ratio == 1 ? "/1/lanes" : "/0.5/lanes") + std::to_string(lanes);
      suite.add((name + "/cabana/forces/").append(setting), [=, &suite](benchmark::State& state) {
        auto const& workload = suite.workload(name, support::Order::spatial);
        LennardJones const potential{io::positions_view(Space(), workload.frames.front())};
        Bounds const box(workload);
        Cabana::VerletList<Memory, Cabana::FullNeighborTag, Layout, Cabana::TeamVectorOpTag> const
            list(potential.x, 0, potential.x.extent(0), workload.cutoff, ratio, box.low, box.high);
        suite.measure_peer(state, "cabana", name + "/forces", setting,
                           [&] { force_pass(list, potential, lanes); });
      });
    }
  }
}

}  // namespace

void add_cabana_builds(Suite& suite, std::string const& workload) {
  add_layouts<Cabana::FullNeighborTag>(suite, workload, "full");
  if constexpr (!on_gpu) add_layouts<Cabana::HalfNeighborTag>(suite, workload, "half");
  add_force_passes<Cabana::VerletLayoutCSR>(suite, workload, "csr");
  add_force_passes<Cabana::VerletLayout2D>(suite, workload, "2d");
}

}  // namespace plesio::perf
