// Weak scaling of examples/md's MPI twin: each rank adds a copy of the melting crystal.

#include <memory>
#include <thread>

#include "base/message.hpp"
#include "program.hpp"
#include "suite.hpp"

namespace plesio::perf {
namespace {

/// A rank for each GPU, or for each hardware thread.
int ranks_at_hand() {
#ifdef KOKKOS_ENABLE_CUDA
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess ? devices : 0;
#else
  return static_cast<int>(std::thread::hardware_concurrency());
#endif
}

/// Doubles an orthogonal `crystal` along x, y and z in turn, until there are so many `copies`.
io::Snapshot replicate(io::Snapshot crystal, int copies) {
  for (int axis = 0; copies > 1; copies /= 2, axis = (axis + 1) % 3) {
    Vector sides{crystal.box.vector(0)[0], crystal.box.vector(1)[1], crystal.box.vector(2)[2]};
    io::Snapshot const half = crystal;
    for (Vector x : half.positions) {
      x[axis] += sides[axis];
      crystal.positions.push_back(x);
    }
    crystal.velocities.insert(crystal.velocities.end(), half.velocities.begin(),
                              half.velocities.end());
    sides[axis] *= 2;
    crystal.box = Box::periodic(sides[0], sides[1], sides[2]);
  }
  return crystal;
}

}  // namespace

void add_weak_scaling(Suite& suite, std::string const& workload) {
  if (workload != (on_gpu ? "lj-1m" : "lj-32k")) return;
  auto const alone = std::make_shared<double>(0);
  for (int ranks = 1; ranks <= ranks_at_hand(); ranks *= 2) {
    suite.add(detail::message(workload, "/ranks/", ranks), [=](benchmark::State& state) {
      auto const crystal = replicate(support::hot_crystal(on_gpu ? 64 : 20), ranks);
      TemporaryFolder const folder;
      write_data_file(folder.path("atoms.data"), crystal);
      auto const output = output_of(
          detail::message(shell_word(PLESIO_MPIEXEC), ' ', ranks, ' ', shell_word(PLESIO_MD_MPI),
                          ' ', shell_word(folder.path("atoms.data")), " lj 100"));
      double const speed = numbers_after(output, "atom-steps per second:").back();
      if (ranks == 1) *alone = speed;
      state.counters["atom_steps_per_second"] = speed;
      state.counters["communication_share"] =
          numbers_after(output, "share of time in communication:").back();
      if (*alone > 0) state.counters["weak_efficiency"] = speed / ranks / *alone;
      Suite::charge(state, static_cast<double>(crystal.positions.size()) / speed);
    });
  }
}

}  // namespace plesio::perf
