#include "atoms.hpp"

#include <array>
#include <cmath>
#include <cstdio>

#include <plesio/error.hpp>
#include <plesio/io/positions_view.hpp>

Arguments parse_arguments(std::vector<std::string> const& words) {
  std::string const potential = words.size() > 2 ? words[2] : "lj";
  std::string const steps = words.size() > 3 ? words[3] : "100";
  if (words.size() < 2 || words.size() > 4 || (potential != "lj" && potential != "morse") ||
      steps.empty() || steps.size() > 9 ||
      steps.find_first_not_of("0123456789") != std::string::npos) {
    throw plesio::InvalidInput("usage: " + words.at(0) + " FILE [lj|morse] [STEPS]");
  }
  return {words[1], potential == "morse", std::stoi(steps)};
}

Atoms load(plesio::io::Snapshot const& snapshot) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!snapshot.box.is_periodic(axis))
      throw plesio::InvalidInput("a pressure needs a periodic box");
  }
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

void kick(Atoms const& atoms, int count, double drift) {
  Kokkos::parallel_for(
      "kick", count, KOKKOS_LAMBDA(int i) {
        for (int k = 0; k < 3; ++k) {
          atoms.v(i, k) += time_step / 2 * atoms.f(i, k) / atoms.mass(i);
          atoms.x(i, k) += drift * atoms.v(i, k);
        }
      });
}

Thermo measure(Atoms const& atoms, int count) {
  Thermo sums{static_cast<double>(count)};
  Kokkos::parallel_reduce(
      "thermo", count,
      KOKKOS_LAMBDA(int i, double& u, double& t, double& w) {
        u += atoms.energy(i);
        for (int k = 0; k < 3; ++k) t += atoms.mass(i) * atoms.v(i, k) * atoms.v(i, k) / 2;
        w += atoms.virial(i);
      },
      sums.potential, sums.kinetic, sums.virial);
  return sums;
}

void report(int step, Thermo const& sums, plesio::Box const& box) {
  auto const [n, potential, kinetic, virial] = sums;
  if (n == 0) throw plesio::InvalidInput("there are no atoms");
  auto const [a, b, c] = std::array{box.vector(0), box.vector(1), box.vector(2)};
  double const volume =
      std::abs(a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
               a[2] * (b[0] * c[1] - b[1] * c[0]));
  if (step == 0) {
    std::printf("%6s %20s %20s %20s\n", "step", "potential/atom", "energy/atom", "pressure");
  }
  std::printf("%6d %20.14f %20.14f %20.14f\n", step, potential / n, (potential + kinetic) / n,
              (2 * kinetic + virial) / (3 * volume));
}
