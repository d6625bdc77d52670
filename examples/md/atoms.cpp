#include "atoms.hpp"

#include <cstdio>

#include <plesio/error.hpp>
#include <plesio/io/positions_view.hpp>

Arguments parse_arguments(std::vector<std::string> const& words) {
  std::string const steps = words.size() > 3 ? words[3] : "100";
  std::string const precision = words.size() > 4 ? words[4] : "double";
  bool const portable = words.size() == 6 && words[5] == "portable";
  if (words.size() < 2 || (words.size() > 5 && !portable) ||
      (precision != "double" && precision != "mixed") || steps.empty() || steps.size() > 9 ||
      steps.find_first_not_of("0123456789") != std::string::npos) {
    throw plesio::InvalidInput(
        "usage: " + words.at(0) +
        " FILE [lj|morse|mixture|POTENTIAL_FILE] [STEPS] [double|mixed] [portable]");
  }
  return {words[1], words.size() > 2 ? words[2] : "lj", std::stoi(steps), precision == "mixed",
          portable ? plesio::Kernels::portable : plesio::Kernels::automatic};
}

Atoms load(plesio::io::Snapshot const& snapshot, Units const& units) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!snapshot.box.is_periodic(axis))
      throw plesio::InvalidInput("a pressure needs a periodic box");
  }
  auto const n = snapshot.positions.size();
  Atoms atoms{snapshot.box,
              plesio::io::positions_view(Space(), snapshot),
              Vectors("v", n),
              Scalars("mass", n),
              Kokkos::View<int*>("type", n),
              Kokkos::View<Thermo*>("thermo", n)};
  auto const v = Kokkos::create_mirror_view(atoms.v);
  auto const mass = Kokkos::create_mirror_view(atoms.mass);
  auto const type = Kokkos::create_mirror_view(atoms.type);
  for (std::size_t i = 0; i < n; ++i) {
    mass(i) = units.energy * (snapshot.masses.empty() ? 1 : snapshot.masses[i]);
    type(i) = snapshot.types.empty() ? 1 : snapshot.types[i];
    for (int k = 0; k < 3 && !snapshot.velocities.empty(); ++k) v(i, k) = snapshot.velocities[i][k];
  }
  Kokkos::deep_copy(atoms.v, v);
  Kokkos::deep_copy(atoms.mass, mass);
  Kokkos::deep_copy(atoms.type, type);
  return atoms;
}

Thermo measure(Atoms const& atoms, int count) {
  auto const thermo = atoms.thermo;
  Thermo total;
  Kokkos::parallel_reduce(
      "measure", count,
      KOKKOS_LAMBDA(int i, double& potential, double& kinetic, double& virial) {
        potential += thermo(i).potential;
        kinetic += thermo(i).kinetic;
        virial += thermo(i).virial;
      },
      total.potential, total.kinetic, total.virial);
  total.atoms = count;
  return total;
}

void report(int step, Thermo const& sums, plesio::Box const& box, Units const& units) {
  auto const [n, potential, kinetic, virial] = sums;
  if (n == 0) throw plesio::InvalidInput("there are no atoms");
  if (step == 0) {
    std::printf("%6s %20s %20s %20s\n", "step", "potential/atom", "energy/atom", "pressure");
  }
  std::printf("%6d %20.14f %20.14f %20.14f\n", step, potential / n, (potential + kinetic) / n,
              units.pressure * (2 * kinetic + virial) / (3 * box.volume()));
  std::fflush(stdout);
}
