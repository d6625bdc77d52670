// LAMMPS's binned builds of the MD systems: its plain ones on one core, and those of its KOKKOS
// package if the program has that for the suite's device. The time is that of its own Neigh timer,
// which leaves out making the ghosts. And its whole runs, for md.cpp.

#include "lammps.hpp"

#include <filesystem>
#include <fstream>
#include <regex>

#include "base/message.hpp"
#include "md_systems.hpp"
#include "program.hpp"
#include "suite.hpp"

namespace plesio::perf {
namespace {

using detail::message;

struct Setting {
  bool half;
  bool kokkos;
  /// The size of a bin, over the cutoff.
  double bin;
};

bool has_kokkos() {
  static bool const has =
      std::filesystem::exists(PLESIO_LAMMPS) &&
      std::regex_search(output_of(message("OMP_NUM_THREADS=1 ", shell_word(PLESIO_LAMMPS), " -h")),
                        std::regex(on_gpu ? "KOKKOS package API:.*CUDA"
                                          : "KOKKOS package API: *(OpenMP|Serial)"));
  return has;
}

std::string read_atoms(std::string const& name, TemporaryFolder const& folder) {
  if (name.rfind("melt", 0) == 0) {
    write_data_file(folder.path("atoms.data"), md_system(name).system);
    return "read_data atoms.data\n";
  }
  std::filesystem::copy_file(rhodo_path(), folder.path("atoms.data"));
  Triple<int> const copies = rhodo_copies(name);
  // A factor between 0 and 1 makes LAMMPS keep a special pair, and flag it.
  return message("units real\natom_style full\nspecial_bonds lj/coul 0 0 0.5\n",
                 "read_data atoms.data nocoeff\nreplicate ", copies[0], ' ', copies[1], ' ',
                 copies[2], '\n');
}

/// Returns the median time of a build, and the pairs of the full list.
std::pair<double, std::int64_t> run_lammps(std::string const& name, Setting const& setting) {
  TemporaryFolder const folder;
  double const cutoff = md_system(name).rules.cutoff;
  int const steps = on_gpu ? 10 : 1;
  std::ofstream script(folder.path("in"));
  // Nearly all of the cutoff is skin, to skip forces. No fix moves the atoms.
  script << "atom_modify sort 1 " << setting.bin * cutoff << '\n' << read_atoms(name, folder);
  if (setting.half || setting.kokkos) {
    script << "pair_style lj/cut 0.5\npair_coeff * * 0 0.1\n";
  } else {
    // A three-body potential asks for a full list.
    std::ofstream(folder.path("idle.sw")) << "X X X 0 0.5 1 0 1 0 0 0 4 0 0\n";
    script << "pair_style sw\npair_coeff * * idle.sw";
    auto const& types = md_system(name).system.types;
    int const count = types.empty() ? 1 : *std::max_element(types.begin(), types.end());
    for (int n = 0; n < count; ++n) script << " X";
  }
  script << "\nneighbor " << cutoff - 0.5 << " bin\n"
         << "neigh_modify every 1 delay 0 check no binsize " << setting.bin * cutoff << "\nrun 0\n";
  for (int n = 0; n < Suite::slow_repeats; ++n) script << "run " << steps << " pre no\n";
  script.close();
  std::string flags;
  if (setting.kokkos) {
    flags = message(on_gpu ? " -k on g 1" : " -k on", " -sf kk -pk kokkos neigh ",
                    setting.half ? "half newton on" : "full newton off",
                    on_gpu ? " neigh/transpose on" : "");
  }
  auto const log = output_of(message("cd ", shell_word(folder.path()), " && OMP_NUM_THREADS=1 ",
                                     shell_word(PLESIO_LAMMPS), flags, " -in in -log none"));
  auto seconds = numbers_after(log, R"(Neigh +\|)");
  seconds.erase(seconds.begin());
  auto const pairs = numbers_after(log, "Total # of neighbors =").back();
  return {support::median(seconds) / steps,
          static_cast<std::int64_t>(setting.half ? 2 * pairs : pairs)};
}

void add_build(Suite& suite, std::string const& name, Setting const& setting) {
  auto const words =
      message(setting.kokkos ? "kokkos/" : "", setting.half ? "half/" : "full/", setting.bin);
  suite.add(message(name, "/lammps/", words), [=, &suite](benchmark::State& state) {
    auto const [seconds, pairs] = run_lammps(name, setting);
    suite.check_pairs(name, pairs);
    Suite::charge(state, seconds);
    suite.record_peer("lammps", name + (setting.half ? "/half" : ""), words, seconds);
  });
}

}  // namespace

std::optional<MdRun> run_lammps_md(TemporaryFolder const& folder, int steps) {
  if (on_gpu && !has_kokkos()) return std::nullopt;
  std::ofstream(folder.path("in"))
      << "read_data atoms.data\npair_style lj/cut 2.5\npair_coeff * * 1 1\nneighbor 0.3 bin\n"
      << "neigh_modify every 1 delay 0 check yes\nfix move all nve\n"
      << "thermo_style custom step etotal\nthermo_modify format 1 'energy%d' format 2 %.14f\n"
      << "thermo 50\nrun " << steps << '\n';
  auto const log = output_of(message(
      "cd ", shell_word(folder.path()), " && OMP_NUM_THREADS=1 ", shell_word(PLESIO_LAMMPS),
      on_gpu ? " -k on g 1 -sf kk -pk kokkos neigh full newton off neigh/transpose on" : " -sf opt",
      " -in in -log none"));
  double const atoms = numbers_after(log, "Loop time.* steps with").back();
  return MdRun{atoms * steps / numbers_after(log, "Loop time of").back(),
               numbers_after(log, R"( *energy\d+ )")};
}

void add_lammps_builds(Suite& suite, std::string const& name) {
  for (bool const half : {false, true}) {
    for (double const bin : {0.5, 1.0}) {
      if (!on_gpu) add_build(suite, name, {half, false, bin});
      if (has_kokkos()) add_build(suite, name, {half, true, bin});
    }
  }
}

}  // namespace plesio::perf
