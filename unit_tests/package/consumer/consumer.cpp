// Counts pairs with each component that it is built with: those of a file, or of a cubic crystal.

#include <Kokkos_Core.hpp>
#include <iostream>

#include <plesio/plesio.hpp>

#ifdef WITH_IO
#include <plesio/io/positions_view.hpp>
#endif
#ifdef WITH_MPI
#include <plesio/mpi/domain.hpp>
#endif

namespace {

using Space = Kokkos::DefaultExecutionSpace;

struct System {
  Kokkos::View<double* [3]> x;
  plesio::Box box;
  double cutoff;
};

System make_system([[maybe_unused]] char const* file) {
#ifdef WITH_IO
  auto const snapshot = plesio::io::read_snapshot(file);
  return {plesio::io::positions_view(Space(), snapshot), snapshot.box, 2.8};
#else
  Kokkos::View<double* [3]> const x("x", 8000);
  Kokkos::parallel_for(
      x.extent(0), KOKKOS_LAMBDA(int i) {
        for (int axis = 0, rest = i; axis < 3; ++axis, rest /= 20) x(i, axis) = rest % 20;
      });
  return {x, plesio::Box::periodic(20, 20, 20), 1.2};
#endif
}

void print_pairs(System system) {
#ifdef WITH_MPI
  plesio::mpi::Communicator const ranks(MPI_COMM_WORLD);
  plesio::mpi::Domain domain(Space(), ranks, system.box);
  domain.migrate(ranks.rank() == 0 ? system.x.extent_int(0) : 0, system.x);
  domain.find_ghosts(system.cutoff, system.x);
  auto pairs =
      plesio::build(Space(), domain.particles(system.x), domain.local_box(), system.cutoff).pairs();
  MPI_Allreduce(MPI_IN_PLACE, &pairs, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (ranks.rank() > 0) return;
#else
  auto const pairs = plesio::build(Space(), system.x, system.box, system.cutoff).pairs();
#endif
  std::cout << pairs << " pairs on " << Space::name() << '\n';
}

}  // namespace

int main(int argc, char** argv) {
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
#endif
  try {
    Kokkos::ScopeGuard const kokkos(argc, argv);
    print_pairs(make_system(argv[argc - 1]));
  } catch (std::exception const& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
#ifdef WITH_MPI
  MPI_Finalize();
#endif
}
