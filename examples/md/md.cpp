// Molecular dynamics at constant energy, in reduced units:
//
//   plesio_md FILE [lj|morse] [STEPS] [double|mixed]
//
// FILE is a periodic snapshot. A LAMMPS data file also gives velocities and masses.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>

#include "replay.hpp"
#include "step.hpp"

namespace {

constexpr int print_interval = 50;
constexpr int sort_interval = 3 * print_interval;
/// So few atoms stay in the cache as they mix, and are sorted only once.
constexpr int few_atoms = 100000;

template <class Pairs, class Potential>
void simulate(Atoms const& atoms, Pairs& pairs, Potential potential, int steps) {
  int const count = atoms.x.extent_int(0);
  // Only the last of some steps is measured.
  auto const run = [&](int some, bool is_first) {
    for (int step = 1; step <= some; ++step) {
      pairs.update(atoms.x, atoms.box);
      advance(atoms, pairs, potential, is_first, step == some);
    }
  };
  run(1, true);
  report(0, measure(atoms, count, pairs, potential), atoms.box);
  // NOLINTNEXTLINE(misc-const-correctness): with CUDA it changes.
  Replay replay(atoms, pairs, [&] { run(print_interval, false); });

  auto const start = std::chrono::steady_clock::now();
  for (int step = 0; step < steps;) {
    // The list takes this for a large move, and rebuilds.
    if (step == 0 || (step % sort_interval == 0 && count > few_atoms))
      plesio::permute(Space(), pairs.order(), atoms.x, atoms.v, atoms.mass);
    int const some = std::min(steps - step, print_interval);
    if (some < print_interval || !replay()) run(some, false);
    step += some;
    report(step, measure(atoms, count, pairs, potential), atoms.box);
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
