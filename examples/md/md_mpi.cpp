// md.cpp on many ranks:
//
//   mpirun plesio_md_mpi FILE [lj|morse] [STEPS]
//
// It has a half list, so each pair is computed once. Inner pairs need no ghost. Half of them are
// computed while the positions travel to the ghosts, and half while the forces travel back.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdio>

#include <plesio/mpi/domain.hpp>
#include <plesio/plesio.hpp>

#include "atoms.hpp"
#include "potentials.hpp"

namespace {

using plesio::Part;
using plesio::mpi::Communicator;

/// Adds the forces of one `part` of the rows from `first` up to `end`.
template <class Potential>
void add_forces(Atoms const& atoms, plesio::NeighborList<> const& list, Potential potential,
                Part part, int first, int end) {
  plesio::sum_per_particle<Share>(
      Space(), list,
      KOKKOS_LAMBDA(int i, plesio::Neighbor const& neighbor, Share& share) {
        if (i < first || i >= end) return;
        plesio::Vector d{};
        for (int k = 0; k < 3; ++k) d[k] = atoms.x(neighbor.index, k) - atoms.x(i, k);
        double const r_squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
        if (r_squared >= potential.cutoff * potential.cutoff) return;
        auto const [energy, scale] = potential(r_squared);
        share += {{-scale * d[0], -scale * d[1], -scale * d[2]}, energy, scale * r_squared};
        for (int k = 0; k < 3; ++k) Kokkos::atomic_add(&atoms.f(neighbor.index, k), scale * d[k]);
      },
      KOKKOS_LAMBDA(int i, Share const& share) {
        if (i < first || i >= end) return;
        for (int k = 0; k < 3; ++k) Kokkos::atomic_add(&atoms.f(i, k), share.force[k]);
        atoms.energy(i) += share.energy;
        atoms.virial(i) += share.virial;
      },
      {part});
}

plesio::Options list_options() {
  plesio::Options options;
  options.half = options.newton = options.split = true;
  return options;
}

template <class Potential>
class Simulation {
 public:
  /// `slice` is any share of the atoms.
  Simulation(Communicator const& ranks, Atoms const& slice)
      : ranks_(ranks), atoms_(slice), domain_(Space(), ranks, slice.box), ids_("ids", count()) {
    // Newton's rule needs an id that a ghost shares with its owner.
    auto const ids = Kokkos::create_mirror_view(ids_);
    for (int i = 0; i < count(); ++i) ids(i) = std::int64_t{i} * ranks.size() + ranks.rank();
    Kokkos::deep_copy(ids_, ids);
    rebuild(count());
  }

  void run(int steps) {
    compute_forces();
    double const atoms = print(0);
    communicating_ = 0;
    double const start = MPI_Wtime();
    for (int step = 1; step <= steps; ++step) {
      kick(atoms_, domain_.owned(), time_step);
      bool due = skin_.needs_rebuild(domain_.owned_rows(atoms_.x), atoms_.box);
      communicate([&] { due = ranks_.any(due); });
      if (due) rebuild(domain_.owned());
      compute_forces();
      kick(atoms_, domain_.owned(), 0);
      if (step % 50 == 0 || step == steps) print(step);
    }
    double const taken = MPI_Wtime() - start;
    sum(&communicating_, 1);
    if (ranks_.rank() > 0) return;
    std::fprintf(stderr, "atom-steps per second: %.4g\nshare of time in communication: %.3g\n",
                 atoms * steps / taken, communicating_ / ranks_.size() / taken);
  }

 private:
  [[nodiscard]] int count() const { return atoms_.x.extent_int(0); }

  /// Times `work`, with its packing and its waiting for other ranks.
  template <class Work>
  void communicate(Work const& work) {
    double const start = MPI_Wtime();
    work();
    communicating_ += MPI_Wtime() - start;
  }

  void rebuild(int owned) {
    communicate([&] { domain_.migrate(owned, atoms_.x, atoms_.v, atoms_.mass, ids_); });
    auto const x = domain_.owned_rows(atoms_.x);
    plesio::permute(Space(), plesio::bin(Space(), x, plesio::Box::open(), reach_), x,
                    domain_.owned_rows(atoms_.v), domain_.owned_rows(atoms_.mass),
                    domain_.owned_rows(ids_));
    skin_.remember(x, atoms_.box);
    communicate([&] { domain_.find_ghosts(reach_, atoms_.x, ids_); });

    auto particles = domain_.particles(atoms_.x);
    particles.ids = domain_.all_rows(ids_);
    builder_.build(list_, particles, domain_.local_box(), reach_);
    if (atoms_.f.extent(0) == atoms_.x.extent(0)) return;
    atoms_.f = Vectors("f", count());
    atoms_.energy = Scalars("energy", count());
    atoms_.virial = Scalars("virial", count());
  }

  void compute_forces() {
    int const owned = domain_.owned();
    // A `begin_` call waits for earlier kernels, whose time is not communication.
    Space().fence();
    communicate([&] { domain_.begin_forward(atoms_.x); });
    Kokkos::deep_copy(Space(), atoms_.f, 0);
    Kokkos::deep_copy(Space(), atoms_.energy, 0);
    Kokkos::deep_copy(Space(), atoms_.virial, 0);
    add_forces(atoms_, list_, potential_, Part::inner, 0, owned / 2);
    communicate([&] { domain_.end_forward(); });
    add_forces(atoms_, list_, potential_, Part::border, 0, owned);
    Space().fence();
    communicate([&] { domain_.begin_reverse(atoms_.f); });
    add_forces(atoms_, list_, potential_, Part::inner, owned / 2, owned);
    communicate([&] { domain_.end_reverse(); });
  }

  void sum(double* values, int size) const {
    ranks_.any();  // Throws if another rank has, where MPI would wait for it.
    MPI_Allreduce(MPI_IN_PLACE, values, size, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }

  /// Returns the number of atoms.
  double print(int step) {
    auto const [atoms, potential, kinetic, virial] = measure(atoms_, domain_.owned());
    double sums[] = {atoms, potential, kinetic, virial};
    sum(sums, 4);
    if (ranks_.rank() == 0) report(step, {sums[0], sums[1], sums[2], sums[3]}, atoms_.box);
    return sums[0];
  }

  Communicator ranks_;
  Atoms atoms_;
  plesio::mpi::Domain<> domain_;
  Kokkos::View<std::int64_t*> ids_;
  Potential potential_;
  double reach_ = potential_.cutoff + skin_width;
  plesio::Skin<> skin_{Space(), potential_.cutoff, skin_width};
  plesio::Builder<> builder_{Space(), list_options()};
  plesio::NeighborList<> list_;
  double communicating_ = 0;
};

void run(Communicator const& ranks, Arguments const& arguments) {
  Atoms const slice = load(plesio::io::read_slice(arguments.file, {ranks.rank(), ranks.size()}));
  if (arguments.morse) {
    Simulation<Morse>(ranks, slice).run(arguments.steps);
  } else {
    Simulation<LennardJones>(ranks, slice).run(arguments.steps);
  }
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
