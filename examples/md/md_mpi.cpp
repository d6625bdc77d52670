// md.cpp on many ranks:
//
//   mpirun plesio_md_mpi FILE [POTENTIAL] [STEPS] [double|mixed] [portable]

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdio>

#include <plesio/mpi/verlet_list.hpp>

#include "force_field.hpp"

namespace {

using plesio::mpi::Communicator;

template <class T>
void merge(Communicator const& ranks, T* values, int size, MPI_Datatype type, MPI_Op operation) {
  ranks.any();  // Throws if another rank has, where MPI would wait for it.
  MPI_Allreduce(MPI_IN_PLACE, values, size, type, operation, MPI_COMM_WORLD);
}

TypeRange types_on(Communicator const& ranks, plesio::io::Snapshot const& slice) {
  TypeRange const own = types_in(slice);
  int ends[] = {-own.first, own.second};
  merge(ranks, ends, 2, MPI_INT, MPI_MAX);
  return {-ends[0], ends[1]};
}

/// `slice` is any share of the atoms.
template <class Real>
void simulate(Communicator const& ranks, plesio::io::Snapshot slice, Arguments const& arguments) {
  auto field = force_field<Real>(arguments.potential, slice, types_on(ranks, slice));
  field.options.kernels = arguments.kernels;
  Atoms atoms = load(slice, field.units);
  plesio::mpi::DomainOptions options;
  options.checks_exchanges = false;
  plesio::mpi::Domain<> domain(Space(), ranks, atoms.box, options);
  plesio::mpi::VerletList<Space, Real> pairs(
      domain, atoms.x.extent_int(0), field.rules, field.units.skin, field.options,
      [&](auto& particles) { particles.types = atoms.type; });
  // The second rebuild also sorts the atoms.
  for (int n = 0; n < 2; ++n) pairs.rebuild(atoms.x, atoms.v, atoms.mass, atoms.type);

  double start = 0;
  double count = 0;
  for (int step = 0; step <= arguments.steps; ++step) {
    pairs.update(atoms.x, atoms.v, atoms.mass, atoms.type);
    bool const is_printed = step % 50 == 0 || step == arguments.steps;
    if (is_printed && atoms.thermo.extent_int(0) < domain.owned())
      Kokkos::realloc(atoms.thermo, atoms.x.extent(0));
    field.advance(atoms, pairs, step == 0, is_printed);
    if (!is_printed) continue;
    Thermo const own = measure(atoms, domain.owned());
    double sums[] = {own.atoms, own.potential, own.kinetic, own.virial};
    merge(ranks, sums, 4, MPI_DOUBLE, MPI_SUM);
    if (ranks.rank() == 0)
      report(step, {sums[0], sums[1], sums[2], sums[3]}, atoms.box, field.units);
    count = sums[0];
    // Step 0 is the set-up.
    if (step == 0) start = MPI_Wtime();
  }
  if (ranks.rank() == 0)
    std::fprintf(stderr, "atom-steps per second: %.4g\n",
                 count * arguments.steps / (MPI_Wtime() - start));
}

void run(Communicator const& ranks, Arguments const& arguments) {
  (arguments.mixed
       ? simulate<float>
       : simulate<double>)(ranks,
                           plesio::io::read_slice(arguments.file, {ranks.rank(), ranks.size()}),
                           arguments);
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int status = 0;
  try {
    Kokkos::ScopeGuard const kokkos(argc, argv);
    Communicator const ranks(MPI_COMM_WORLD);
    ranks.together([&] { run(ranks, parse_arguments({argv, argv + argc})); });
  } catch (std::exception const& error) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  MPI_Finalize();
  return status;
}
