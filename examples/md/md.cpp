// Molecular dynamics at constant energy, in reduced units:
//
//   plesio_md FILE [lj|morse] [STEPS] [double|mixed]
//
// FILE is a periodic snapshot. A LAMMPS data file also gives velocities and masses.

#include <Kokkos_Core.hpp>
#include <chrono>
#include <cstdio>

#include "step.hpp"

namespace {

template <class Pairs, class Potential>
void simulate(Atoms const& atoms, Pairs& pairs, Potential potential, int steps) {
  int const count = atoms.x.extent_int(0);
  auto start = std::chrono::steady_clock::now();
  for (int step = 0; step <= steps; ++step) {
    // Step 0 is the set-up.
    if (step == 1) start = std::chrono::steady_clock::now();
    bool const is_printed = step % 50 == 0 || step == steps;
    pairs.update(atoms.x, atoms.box);
    advance(atoms, pairs, potential, step == 0, is_printed);
    if (is_printed) report(step, measure(atoms, count, pairs, potential), atoms.box);
  }
  std::chrono::duration<double> const taken = std::chrono::steady_clock::now() - start;
  std::fprintf(stderr, "atom-steps per second: %.3g\n",
               static_cast<double>(count) * steps / taken.count());
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  try {
    Arguments const arguments = parse_arguments({argv, argv + argc});
    Atoms const atoms = load(plesio::io::read_snapshot(arguments.file));
    dispatch(arguments, [&](auto& pairs, auto potential) {
      simulate(atoms, pairs, potential, arguments.steps);
    });
  } catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
