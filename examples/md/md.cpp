// Molecular dynamics at constant energy, in reduced units:
//
//   plesio_md FILE [lj|morse] [STEPS]
//
// FILE is a periodic snapshot. A LAMMPS data file also gives velocities and masses.

#include <Kokkos_Core.hpp>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "potentials.hpp"

namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Vectors = Kokkos::View<double* [3]>;
using Scalars = Kokkos::View<double*>;

constexpr double time_step = 0.005;
constexpr double skin_width = 0.3;

struct Atoms {
  plesio::Box box;
  Vectors x, v, f;
  Scalars mass, energy, virial;
};

/// One particle's share of its pairs.
struct Share {
  plesio::Vector force{};
  double energy = 0;
  double virial = 0;

  KOKKOS_FUNCTION Share& operator+=(Share const& more) {
    for (int k = 0; k < 3; ++k) force[k] += more.force[k];
    energy += more.energy;
    virial += more.virial;
    return *this;
  }
};

Atoms load(plesio::io::Snapshot const& snapshot) {
  auto const n = snapshot.positions.size();
  Atoms atoms{snapshot.box,        plesio::io::positions_view(Space(), snapshot),
              Vectors("v", n),     Vectors("f", n),
              Scalars("mass", n),  Scalars("energy", n),
              Scalars("virial", n)};
  auto const v = Kokkos::create_mirror_view(atoms.v);
  auto const mass = Kokkos::create_mirror_view(atoms.mass);
  for (std::size_t i = 0; i < n; ++i) {
    mass(i) = snapshot.masses.empty() ? 1 : snapshot.masses[i];
    for (int k = 0; k < 3 && !snapshot.velocities.empty(); ++k) v(i, k) = snapshot.velocities[i][k];
  }
  Kokkos::deep_copy(atoms.v, v);
  Kokkos::deep_copy(atoms.mass, mass);
  return atoms;
}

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

/// Half a step of the velocities, and then `drift` of the positions.
void kick(Atoms const& atoms, double drift) {
  Kokkos::parallel_for(
      "kick", atoms.x.extent(0), KOKKOS_LAMBDA(int i) {
        for (int k = 0; k < 3; ++k) {
          atoms.v(i, k) += time_step / 2 * atoms.f(i, k) / atoms.mass(i);
          atoms.x(i, k) += drift * atoms.v(i, k);
        }
      });
}

void report(int step, Atoms const& atoms) {
  double potential = 0;
  double kinetic = 0;
  double virial = 0;
  Kokkos::parallel_reduce(
      "thermo", atoms.x.extent(0),
      KOKKOS_LAMBDA(int i, double& u, double& t, double& w) {
        u += atoms.energy(i);
        for (int k = 0; k < 3; ++k) t += atoms.mass(i) * atoms.v(i, k) * atoms.v(i, k) / 2;
        w += atoms.virial(i);
      },
      potential, kinetic, virial);
  auto const& [a, b, c] = std::array{atoms.box.vector(0), atoms.box.vector(1), atoms.box.vector(2)};
  double const volume =
      std::abs(a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
               a[2] * (b[0] * c[1] - b[1] * c[0]));
  auto const n = static_cast<double>(atoms.x.extent(0));
  std::printf("%6d %20.14f %20.14f %20.14f\n", step, potential / n, (potential + kinetic) / n,
              (2 * kinetic + virial) / (3 * volume));
}

template <class Potential>
void simulate(Atoms const& atoms, Potential potential, int steps) {
  plesio::Options options;
  options.shifts = true;  // With shifts, positions never need wrapping.
  plesio::Builder builder(Space(), options);
  plesio::Skin skin(Space(), potential.cutoff, skin_width);
  plesio::NeighborList<> list;
  double const reach = potential.cutoff + skin_width;

  std::printf("%6s %20s %20s %20s\n", "step", "potential/atom", "energy/atom", "pressure");
  auto start = std::chrono::steady_clock::now();
  for (int step = 0; step <= steps; ++step) {
    // Step 0 is the set-up.
    if (step == 1) start = std::chrono::steady_clock::now();
    if (step > 0) kick(atoms, time_step);
    if (skin.needs_rebuild(atoms.x, atoms.box)) {
      auto const cells = plesio::bin(Space(), atoms.x, atoms.box, reach);
      plesio::permute(Space(), cells, atoms.x, atoms.v, atoms.mass);
      builder.build(list, atoms.x, atoms.box, reach);
      skin.remember(atoms.x, atoms.box);
    }
    compute_forces(atoms, list, potential);
    if (step > 0) kick(atoms, 0);
    if (step % 50 == 0 || step == steps) report(step, atoms);
  }
  std::chrono::duration<double> const taken = std::chrono::steady_clock::now() - start;
  std::fprintf(stderr, "atom-steps per second: %.3g\n",
               static_cast<double>(atoms.x.extent(0)) * steps / taken.count());
}

void run(std::vector<std::string> const& words) {
  std::string const potential = words.size() > 2 ? words[2] : "lj";
  std::string const steps = words.size() > 3 ? words[3] : "100";
  if (words.size() < 2 || words.size() > 4 || (potential != "lj" && potential != "morse") ||
      steps.empty() || steps.size() > 9 ||
      steps.find_first_not_of("0123456789") != std::string::npos) {
    throw plesio::InvalidInput("usage: plesio_md FILE [lj|morse] [STEPS]");
  }
  auto const snapshot = plesio::io::read_snapshot(words[1]);
  for (int axis = 0; axis < 3; ++axis) {
    if (snapshot.box.is_periodic(axis) && !snapshot.positions.empty()) continue;
    throw plesio::InvalidInput("a pressure needs particles in a periodic box");
  }
  if (potential == "lj") {
    simulate(load(snapshot), LennardJones{}, std::stoi(steps));
  } else {
    simulate(load(snapshot), Morse{}, std::stoi(steps));
  }
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  try {
    run({argv, argv + argc});
  } catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
