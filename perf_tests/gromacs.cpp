// GROMACS as a peer. It gets our skin and rebuild interval, so that it misses no more pairs than we
// do, and neither side measures energies in the steps that count.

#include "gromacs.hpp"

#include <cmath>
#include <fstream>
#include <iomanip>

#include <plesio/plesio.hpp>
#include <plesio/potentials/pair_potential.hpp>

#include "base/message.hpp"
#include "md_workloads.hpp"
#include "support/random.hpp"
#include "support/upload.hpp"

namespace plesio::perf {
namespace {

using detail::message;

/// Writes the input of a run in nm, ps and kJ/mol, and returns the command that prints its log.
std::string prepare(TemporaryFolder const& folder, io::Snapshot const& atoms,
                    std::string const& topology, std::string const& settings) {
  std::ofstream file(folder.path("atoms.g96"));
  file << std::fixed << std::setprecision(9) << "TITLE\nPlesio's workload\nEND\n";
  auto const section = [&](char const* name, std::vector<Vector> const& rows) {
    file << name << '\n';
    for (Vector const& x : rows)
      file << std::setw(15) << x[0] << std::setw(15) << x[1] << std::setw(15) << x[2] << '\n';
    file << "END\n";
  };
  section("POSITIONRED", atoms.positions);
  if (!atoms.velocities.empty()) section("VELOCITYRED", atoms.velocities);
  section("BOX", {{atoms.box.vector(0)[0], atoms.box.vector(1)[1], atoms.box.vector(2)[2]}});
  file.close();
  std::ofstream(folder.path("topol.top")) << "[ defaults ]\n1 2\n" << topology;
  std::ofstream(folder.path("grompp.mdp"))
      << "verlet-buffer-tolerance = -1\nvdw-modifier = none\ncoulomb-modifier = none\n"
      << "comm-mode = none\ncontinuation = yes\nnstcalcenergy = 1000\n"
      << settings;
  std::string const gmx =
      message("cd ", shell_word(folder.path()), " && GMX_MAXBACKUP=-1 OMP_NUM_THREADS=1 ",
              shell_word(PLESIO_GROMACS));
  output_of(gmx + " grompp -c atoms.g96 -maxwarn 9");
  return gmx + " mdrun -nt 1 -nb cpu -noconfout -notunepme && cat md.log";
}

void time_melt(benchmark::State& state) {
  constexpr int steps = 200;
  MdWorkload const melt = md_workloads().front();
  io::Snapshot const atoms = melt.atoms(1);
  auto const size = static_cast<double>(atoms.positions.size());
  TemporaryFolder const folder;
  write_data_file(folder.path("atoms.data"), atoms);
  auto const command = prepare(folder, atoms,
                               message("[ atomtypes ]\nA 1 0 A 1 1\n[ moleculetype ]\nA 1\n[ atoms "
                                       "]\n1 A 1 A A 1 0 1\n[ system ]\nA\n[ molecules ]\nA ",
                                       atoms.positions.size(), '\n'),
                               message("dt = 0.005\nnsteps = ", steps,
                                       "\nnstlist = 7\nrlist = 2.8\nrvdw = 2.5\nrcoulomb = 2.5\n"));
  std::vector<double> speeds;
  std::vector<double> ratios;
  for (int round = 0; round < 5; ++round) {
    double const peer =
        size * (steps + 1) / numbers_after(output_of(command), R"( *Time: +\S+ )").back();
    speeds.push_back(run_example(folder, melt, steps, "mixed").atom_steps_per_second);
    ratios.push_back(speeds.back() / peer);
  }
  state.counters["speedup_over_gromacs"] = support::median(ratios);
  Suite::charge(state, size / support::median(speeds));
}

/// SPC water on a lattice, with each molecule turned at random.
support::System water(int side) {
  constexpr double spacing = 0.3104;
  support::Random random(1);
  auto const any = [&] {
    return Vector{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
  };
  support::System system(
      io::Snapshot{{}, Box::periodic(side * spacing, side * spacing, side * spacing), {}});
  for (int n = 0; n < side * side * side; ++n) {
    Vector const oxygen =
        spacing * triple_cast<double>(Triple<int>{n % side, n / side % side, n / side / side}) +
        0.04 * any();
    Vector const axis = any();
    Vector const across = cross(axis, any());
    for (int const sign : {0, -1, 1}) {
      system.positions.push_back(oxygen + 0.0577 * sign * sign / norm(axis) * axis +
                                 0.0816 * sign / norm(across) * across);
      system.types.push_back(sign == 0 ? 1 : 2);
      system.ids.push_back(system.size());
      if (sign != 0) system.bonds.push_back({3 * n + 1, system.size()});
    }
  }
  return system;
}

struct KeepForce {
  Kokkos::View<Triple<float>*> forces;

  KOKKOS_FUNCTION void operator()(int i, Triple<float> const& force) const { forces(i) = force; }
};

void time_water(benchmark::State& state) {
  using namespace potentials;
  constexpr int side = 22;
  constexpr int steps = 20;
  support::System const system = water(side);
  TemporaryFolder const folder;
  auto const command =
      prepare(folder, system,
              message("[ atomtypes ]\nO 16 0 A 0.3166 0.65\nH 1 0 A 0 0\n[ moleculetype ]\nW 2\n[ "
                      "atoms ]\n1 O 1 W O 1 -0.82 16\n2 H 1 W H 1 0.41 1\n3 H 1 W H 1 0.41 1\n",
                      "[ bonds ]\n1 2 5\n1 3 5\n[ system ]\nW\n[ molecules ]\nW ",
                      side * side * side, '\n'),
              message("dt = 1e-9\nnsteps = ", steps,
                      "\nnstlist = 10\nrlist = 1.1\nrvdw = 1\nrcoulomb = 1\ncoulombtype = "
                      "PME\nfourierspacing = 0.5\n"));

  PairPotential<LennardJones, Ewald, Space, float> const potential(
      Space(), {{1, 1, {0.65, 0.3166}, 1}, {1, 2, {0, 0}, 0}, {2, 2, {0, 0}, 0}},
      {{1, 138.935, 3.12}, false, {0, 0, 0}, {0, 0, 0}});
  std::vector<double> charges;
  charges.reserve(system.types.size());
  for (int const type : system.types) charges.push_back(type == 1 ? -0.82 : 0.41);
  VerletList<Space, float> pairs(Space(), potential.rules(), 0.1, {true});
  pairs.update(support::upload(Space(), system), system.box);
  auto const types = support::copy_to(Space(), "types", system.types);
  auto const charge = support::copy_to(Space(), "charges", charges);
  KeepForce const store{Kokkos::View<Triple<float>*>("forces", system.size())};
  std::vector<double> seconds;
  std::vector<double> ratios;
  for (int round = 0; round < 5; ++round) {
    double const peer =
        numbers_after(output_of(command), R"( Force +\d+ +\d+ +\d+ )").back() / (steps + 1);
    seconds.push_back(support::median_seconds(
        steps + 1, [&] { potential.compute<Triple<float>>(pairs, types, charge, store); }));
    ratios.push_back(peer / seconds.back());
  }
  state.counters["speedup_over_gromacs"] = support::median(ratios);
  Suite::charge(state, support::median(seconds));
}

}  // namespace

void add_gromacs_runs(Suite& suite) {
  suite.add("melt-32k/gromacs", time_melt);
  suite.add("water-32k/gromacs", time_water);
}

}  // namespace plesio::perf
