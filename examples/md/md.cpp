// Molecular dynamics at constant energy:
//
//   plesio_md FILE [POTENTIAL] [STEPS] [double|mixed] [portable]
//
// FILE is a periodic snapshot. A LAMMPS data file also gives velocities and masses. POTENTIAL is
// lj, morse or mixture in reduced units, or a potential file of LAMMPS in metal units. With
// `portable` it takes the portable kernels, even where there are native ones.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>

#include <plesio/permute.hpp>

#include "force_field.hpp"
#include "replay.hpp"

namespace {

constexpr int print_interval = 50;
constexpr int sort_interval = 3 * print_interval;
/// So few atoms stay in the cache as they mix, and are sorted only once.
constexpr int few_atoms = 100000;

template <class Real>
void simulate(plesio::io::Snapshot snapshot, Arguments const& arguments) {
  auto const field = force_field<Real>(arguments.potential, snapshot, types_in(snapshot));
  Atoms const atoms = load(snapshot, field.units);
  int const count = atoms.x.extent_int(0);
  plesio::PairOptions options = field.options;
  options.kernels = arguments.kernels;
  // The list of a crystal grows as that warms up, and a graph cannot allocate. For few
  // atoms it costs less to repeat some steps than to keep room.
  if (count > few_atoms) options.headroom = 0.25;
  plesio::VerletList<Space, Real> pairs(Space(), field.rules, field.units.skin, options);
  plesio::Particles particles(atoms.x);
  particles.types = atoms.type;
  // The list takes this for a large move, and rebuilds.
  auto const sort = [&] {
    plesio::permute(Space(), pairs.order(), atoms.x, atoms.v, atoms.mass, atoms.type);
  };
  // Only the last of some steps is measured.
  auto const run = [&](int some, bool is_first) {
    for (int step = 1; step <= some; ++step) {
      pairs.update(particles, atoms.box);
      field.advance(atoms, pairs, is_first, step == some);
    }
  };
  pairs.update(particles, atoms.box);
  sort();
  run(1, true);
  report(0, measure(atoms, count), atoms.box, field.units);
  // NOLINTNEXTLINE(misc-const-correctness): with CUDA it changes.
  Replay replay(
      atoms, pairs, [&](int some) { run(some, false); }, print_interval);

  auto const start = std::chrono::steady_clock::now();
  for (int step = 0; step < arguments.steps;) {
    if (step > 0 && step % sort_interval == 0 && count > few_atoms) sort();
    int const some = std::min(arguments.steps - step, print_interval);
    if (some < print_interval || !replay()) run(some, false);
    step += some;
    report(step, measure(atoms, count), atoms.box, field.units);
  }
  std::chrono::duration<double> const taken = std::chrono::steady_clock::now() - start;
  std::fprintf(stderr, "atom-steps per second: %.3g\n",
               static_cast<double>(count) * arguments.steps / taken.count());
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  try {
    Arguments const arguments = parse_arguments({argv, argv + argc});
    (arguments.mixed ? simulate<float>
                     : simulate<double>)(plesio::io::read_snapshot(arguments.file), arguments);
  } catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
