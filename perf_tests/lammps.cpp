// LAMMPS's binned build on one core, on the positions that Plesio gets. The time is that of its own
// Neigh timer, which leaves out making the ghosts.

#include <fstream>

#include "base/message.hpp"
#include "program.hpp"
#include "suite.hpp"

namespace plesio::perf {
namespace {

using detail::message;

/// Returns the median time of a build, and the pairs of the full list.
std::pair<double, std::int64_t> run_lammps(support::Workload const& workload, bool half,
                                           double ratio) {
  TemporaryFolder const folder;
  write_data_file(folder.path("atoms.data"), workload.frames.front());
  // A three-body potential asks for a full list. Nearly all of the cutoff is skin, to skip forces.
  std::ofstream(folder.path("idle.sw")) << "X X X 0 0.5 1 0 1 0 0 0 4 0 0\n";
  std::ofstream script(folder.path("in"));
  script << "atom_modify sort 1 " << ratio * workload.cutoff << "\nread_data atoms.data\n"
         << (half ? "pair_style zero 0.5\npair_coeff * *"
                  : "pair_style sw\npair_coeff * * idle.sw X")
         << "\nneighbor " << workload.cutoff - 0.5 << " bin\n"
         << "neigh_modify every 1 delay 0 check no binsize " << ratio * workload.cutoff
         << "\nrun 0\n";
  for (int n = 0; n < Suite::slow_repeats; ++n) script << "run 1 pre no\n";
  script.close();
  auto const log = output_of(message("cd ", shell_word(folder.path()), " && OMP_NUM_THREADS=1 ",
                                     shell_word(PLESIO_LAMMPS), " -in in -log none"));
  auto seconds = numbers_after(log, R"(Neigh +\|)");
  seconds.erase(seconds.begin());
  auto const pairs = numbers_after(log, "Total # of neighbors =").back();
  return {support::median(seconds), static_cast<std::int64_t>(half ? 2 * pairs : pairs)};
}

}  // namespace

void add_lammps_builds(Suite& suite, std::string const& workload) {
  for (bool const half : {false, true}) {
    for (double const ratio : {0.5, 1.0}) {
      auto const setting = message(half ? "half/" : "full/", ratio);
      suite.add(message(workload, "/lammps/", setting), [=, &suite](benchmark::State& state) {
        auto const [seconds, pairs] =
            run_lammps(suite.workload(workload, support::Order::spatial), half, ratio);
        suite.check_pairs(workload, pairs);
        Suite::charge(state, seconds);
        suite.record_peer("lammps", workload + (half ? "/half" : ""), setting, seconds);
      });
    }
  }
}

}  // namespace plesio::perf
