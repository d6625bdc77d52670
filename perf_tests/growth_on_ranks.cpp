#include <cstdlib>

#include <plesio/mpi/domain.hpp>

#include "growth.hpp"

namespace plesio::perf {

void add_growth_on_ranks(Suite& suite) {
  // Nothing has used MPI so far, and one rank does all that grows with its particles.
  add_growth_of(suite, "domain", [](Scene const& scene) -> Work {
    static bool const has_started =
        MPI_Init(nullptr, nullptr) == MPI_SUCCESS && std::atexit([] { MPI_Finalize(); }) == 0;
    if (!has_started) throw Error("MPI has not started");
    mpi::DomainOptions options;
    options.ghosts = mpi::Ghosts::images;
    auto const domain = std::make_shared<mpi::Domain<>>(Space(), mpi::Communicator(MPI_COMM_SELF),
                                                        scene.system.box, options);
    return [=, &scene, x = scene.x]() mutable {
      domain->balance(scene.system.size(), x);
      domain->migrate(scene.system.size(), x);
      domain->find_ghosts(1.5, x);
      domain->begin_forward(x);
      domain->end_forward();
      return domain->owned() + domain->ghosts();
    };
  });
}

}  // namespace plesio::perf
