#include "atoms.hpp"

#include <cstdio>

#include <plesio/error.hpp>
#include <plesio/io/positions_view.hpp>

Arguments parse_arguments(std::vector<std::string> const& words) {
  std::string const potential = words.size() > 2 ? words[2] : "lj";
  std::string const steps = words.size() > 3 ? words[3] : "100";
  std::string const precision = words.size() > 4 ? words[4] : "double";
  if (words.size() < 2 || words.size() > 5 || (potential != "lj" && potential != "morse") ||
      (precision != "double" && precision != "mixed") || steps.empty() || steps.size() > 9 ||
      steps.find_first_not_of("0123456789") != std::string::npos) {
    throw plesio::InvalidInput("usage: " + words.at(0) + " FILE [lj|morse] [STEPS] [double|mixed]");
  }
  return {words[1], potential == "morse", std::stoi(steps), precision == "mixed"};
}

Atoms load(plesio::io::Snapshot const& snapshot) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!snapshot.box.is_periodic(axis))
      throw plesio::InvalidInput("a pressure needs a periodic box");
  }
  auto const n = snapshot.positions.size();
  Atoms atoms{snapshot.box, plesio::io::positions_view(Space(), snapshot), Vectors("v", n),
              Scalars("mass", n), Scalars("kinetic", n)};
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

double kinetic_energy(Atoms const& atoms, int count) {
  double total = 0;
  Kokkos::parallel_reduce(
      "kinetic", count, KOKKOS_LAMBDA(int i, double& sum) { sum += atoms.kinetic(i); }, total);
  return total;
}

void report(int step, Thermo const& sums, plesio::Box const& box) {
  auto const [n, potential, kinetic, virial] = sums;
  if (n == 0) throw plesio::InvalidInput("there are no atoms");
  if (step == 0) {
    std::printf("%6s %20s %20s %20s\n", "step", "potential/atom", "energy/atom", "pressure");
  }
  std::printf("%6d %20.14f %20.14f %20.14f\n", step, potential / n, (potential + kinetic) / n,
              (2 * kinetic + virial) / (3 * box.volume()));
  std::fflush(stdout);
}
