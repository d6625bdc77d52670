// Molecular dynamics at constant energy, in reduced units:
//
//   plesio_md FILE [lj|morse] [STEPS]
//
// FILE is a periodic snapshot. A LAMMPS data file also gives velocities and masses.

#include <Kokkos_Core.hpp>
#include <chrono>
#include <cstdio>

#include <plesio/plesio.hpp>

#include "atoms.hpp"
#include "potentials.hpp"

namespace {

template <class Potential>
void compute_forces(Atoms const& atoms, plesio::NeighborList<> const& list, Potential potential) {
  plesio::sum_per_particle<Share>(
      Space(), list,
      KOKKOS_LAMBDA(int i, plesio::Neighbor const& neighbor, Share& share) {
        plesio::Vector d = atoms.box.translation(neighbor.shift);
        for (int k = 0; k < 3; ++k) d[k] += atoms.x(neighbor.index, k) - atoms.x(i, k);
        double const r_squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
        if (r_squared >= potential.cutoff * potential.cutoff) return;
        auto const [energy, scale] = potential(r_squared);
        // A full list meets each pair twice.
        share += {{-scale * d[0], -scale * d[1], -scale * d[2]}, energy / 2, scale * r_squared / 2};
      },
      KOKKOS_LAMBDA(int i, Share const& share) {
        for (int k = 0; k < 3; ++k) atoms.f(i, k) = share.force[k];
        atoms.energy(i) = share.energy;
        atoms.virial(i) = share.virial;
      });
}

template <class Potential>
void simulate(Atoms const& atoms, Potential potential, int steps) {
  plesio::Options options;
  options.shifts = true;  // With shifts, positions never need wrapping.
  plesio::Builder builder(Space(), options);
  plesio::Skin skin(Space(), potential.cutoff, skin_width);
  plesio::NeighborList<> list;
  double const reach = potential.cutoff + skin_width;
  int const count = atoms.x.extent_int(0);

  auto start = std::chrono::steady_clock::now();
  for (int step = 0; step <= steps; ++step) {
    // Step 0 is the set-up.
    if (step == 1) start = std::chrono::steady_clock::now();
    if (step > 0) kick(atoms, count, time_step);
    if (skin.needs_rebuild(atoms.x, atoms.box)) {
      auto const cells = plesio::bin(Space(), atoms.x, atoms.box, reach);
      plesio::permute(Space(), cells, atoms.x, atoms.v, atoms.mass);
      builder.build(list, atoms.x, atoms.box, reach);
      skin.remember(atoms.x, atoms.box);
    }
    compute_forces(atoms, list, potential);
    if (step > 0) kick(atoms, count, 0);
    if (step % 50 == 0 || step == steps) report(step, measure(atoms, count), atoms.box);
  }
  std::chrono::duration<double> const taken = std::chrono::steady_clock::now() - start;
  std::fprintf(stderr, "atom-steps per second: %.3g\n",
               static_cast<double>(count) * steps / taken.count());
}

void run(Arguments const& arguments) {
  Atoms const atoms = load(plesio::io::read_snapshot(arguments.file));
  if (arguments.morse) {
    simulate(atoms, Morse{}, arguments.steps);
  } else {
    simulate(atoms, LennardJones{}, arguments.steps);
  }
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  try {
    run(parse_arguments({argv, argv + argc}));
  } catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
