// md.cpp on many ranks:
//
//   mpirun plesio_md_mpi FILE [lj|morse] [STEPS] [double|mixed]
//
// Both ranks that see a pair with a ghost compute it, so only positions travel.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdio>

#include <plesio/mpi/domain.hpp>

#include "step.hpp"

namespace {

using plesio::mpi::Communicator;

plesio::mpi::DomainOptions domain_options() {
  plesio::mpi::DomainOptions options;
  options.checks_exchanges = false;
  return options;
}

class Simulation {
 public:
  /// `slice` is any share of the atoms.
  Simulation(Communicator const& ranks, Atoms const& slice)
      : ranks_(ranks), atoms_(slice), domain_(Space(), ranks, slice.box, domain_options()) {}

  template <class Pairs, class Potential>
  void run(Pairs& pairs, Potential potential, int steps) {
    double start = MPI_Wtime();
    double atoms = 0;
    for (int step = 0; step <= steps; ++step) {
      // Step 0 is the set-up.
      if (step == 1) {
        start = MPI_Wtime();
        communicating_ = 0;
      }
      if (step > 0 && !move_ghosts(pairs)) {
        pairs.move(domain_.particles(atoms_.x), domain_.local_box());
      } else {
        migrate(step == 0 ? atoms_.x.extent_int(0) : domain_.owned());
        pairs.rebuild(domain_.particles(atoms_.x), domain_.local_box());
      }
      bool const is_printed = step % 50 == 0 || step == steps;
      advance(atoms_, pairs, potential, step == 0, is_printed);
      if (is_printed) atoms = print(step, measure(atoms_, domain_.owned(), pairs, potential));
    }
    double const taken = MPI_Wtime() - start;
    sum(&communicating_, 1);
    if (ranks_.rank() > 0) return;
    std::fprintf(stderr, "atom-steps per second: %.4g\nshare of time in communication: %.3g\n",
                 atoms * steps / taken, communicating_ / ranks_.size() / taken);
  }

 private:
  /// Its time includes packing, and waiting for other ranks.
  template <class Call>
  void communicate(Call const& call) {
    double const start = MPI_Wtime();
    call();
    communicating_ += MPI_Wtime() - start;
  }

  /// Returns whether any rank has used up its skin.
  template <class Pairs>
  bool move_ghosts(Pairs& pairs) {
    communicate([&] {
      domain_.begin_forward(atoms_.x);
      domain_.end_forward();
    });
    bool is_due = pairs.due(domain_.particles(atoms_.x), domain_.local_box());
    communicate([&] { is_due = ranks_.any(is_due); });
    return is_due;
  }

  void migrate(int owned) {
    communicate([&] {
      domain_.migrate(owned, atoms_.x, atoms_.v, atoms_.mass, atoms_.kinetic);
      domain_.find_ghosts(cutoff + skin_width, atoms_.x);
    });
  }

  void sum(double* values, int size) const {
    ranks_.any();  // Throws if another rank has, where MPI would wait for it.
    MPI_Allreduce(MPI_IN_PLACE, values, size, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }

  /// Returns the number of atoms.
  [[nodiscard]] double print(int step, Thermo const& own) const {
    double sums[] = {own.atoms, own.potential, own.kinetic, own.virial};
    sum(sums, 4);
    if (ranks_.rank() == 0) report(step, {sums[0], sums[1], sums[2], sums[3]}, atoms_.box);
    return sums[0];
  }

  Communicator ranks_;
  Atoms atoms_;
  plesio::mpi::Domain<> domain_;
  double communicating_ = 0;
};

void run(Communicator const& ranks, Arguments const& arguments) {
  Atoms const slice = load(plesio::io::read_slice(arguments.file, {ranks.rank(), ranks.size()}));
  dispatch(arguments, [&](auto& pairs, auto potential) {
    Simulation(ranks, slice).run(pairs, potential, arguments.steps);
  });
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
