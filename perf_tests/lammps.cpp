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
#include "support/uneven.hpp"
#include "uneven.hpp"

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

/// The median time of a half list's build, and its pairs. Sizes go into so many `collections`.
std::pair<double, std::int64_t> run_lammps_grains(io::Snapshot const& grains, int collections) {
  TemporaryFolder const folder;
  write_data_file(folder.path("atoms.data"), grains);
  std::ofstream script(folder.path("in"));
  script << "atom_style sphere\natom_modify sort 0 0\nread_data atoms.data\n"
         << "pair_style gran/hooke 0 0 0 0 0 0\npair_coeff * *\nneighbor "
         << support::grain_rules().cutoff << (collections > 1 ? " multi\n" : " bin\n")
         << "neigh_modify every 1 delay 0 check no one 200000 page 2000000";
  double const ratio = 2.0001 * *std::max_element(grains.radii.begin(), grains.radii.end());
  if (collections > 1) script << " collection/interval " << collections;
  for (int n = 1; n <= collections && collections > 1; ++n)
    script << ' ' << std::pow(ratio, 1.0 * n / collections);
  script << "\ncomm_modify vel yes" << (collections > 1 ? " mode multi reduce/multi" : "")
         << "\nrun 0\n";
  for (int n = 0; n < 5; ++n) script << "run 1 pre no\n";
  script.close();
  auto const log = output_of(message("cd ", shell_word(folder.path()), " && OMP_NUM_THREADS=1 ",
                                     shell_word(PLESIO_LAMMPS), " -in in -log none"));
  auto seconds = numbers_after(log, R"(Neigh +\|)");
  seconds.erase(seconds.begin());
  return {support::median(seconds),
          static_cast<std::int64_t>(numbers_after(log, "Total # of neighbors =").back())};
}

}  // namespace

void add_lammps_grains(Suite& suite, std::string const& name, int count, std::string const& ratio) {
  for (int const collections : std::stod(ratio) < 2 ? std::vector{1, 2} : std::vector{2, 3, 4, 6}) {
    auto const setting = collections > 1 ? message("multi/", collections) : "bin";
    suite.add(message(name, "/lammps/", ratio, '/', setting), [=, &suite](benchmark::State& state) {
      auto const [seconds, pairs] =
          run_lammps_grains(support::grains(count, std::stod(ratio)), collections);
      suite.check_pairs(message(name, '/', ratio), pairs);
      Suite::charge(state, seconds);
      suite.record_peer("lammps", message(name, '/', ratio), setting, seconds);
    });
  }
}

std::optional<MdRun> run_lammps_md(TemporaryFolder const& folder, MdWorkload const& workload,
                                   int steps, LammpsLaunch const& launch) {
  auto const [ranks, copies, is_timed] = launch;
  if (on_gpu && !has_kokkos()) return std::nullopt;
  std::ofstream(folder.path("in"))
      << (workload.has_file() ? "units metal\nneighbor 1 bin\n" : "neighbor 0.3 bin\n")
      << "read_data atoms.data\n"
      << workload.commands << "\nneigh_modify every 1 delay 0 check yes\nfix move all nve\n"
      << "thermo_style custom step etotal\nthermo_modify norm yes format 1 'energy%d' format 2 "
         "%.14f\n"
      << "thermo 50\nrun " << steps << '\n';
  // Three-body potentials take no other list than the first.
  std::vector<std::string> settings{on_gpu ? "half newton on" : ""};
  if (on_gpu)
    settings.emplace_back(workload.is_diamond ? "half newton on neigh/transpose on"
                                              : "full newton off neigh/transpose on");
  if (on_gpu && !workload.is_diamond) settings.emplace_back("full newton off");
  if (!is_timed) settings.resize(1);
  MdRun best{0, {}};
  for (std::string const& setting : settings) {
    // OpenMP would bind each copy to the first core.
    auto const run = message("OMP_NUM_THREADS=1 OMP_PROC_BIND=false ",
                             ranks > 1 ? on_ranks(ranks) : "", shell_word(PLESIO_LAMMPS),
                             on_gpu ? " -k on g 1 -sf kk -pk kokkos neigh " + setting : " -sf opt",
                             " -var file ", shell_word(workload.argument()),
                             " -in in -log none -screen screen.$n");
    auto const log =
        output_of(message("cd ", shell_word(folder.path()), " || exit; for n in $(seq ", copies,
                          "); do ", run, " & done; wait; cat screen.*"));
    double const atoms = numbers_after(log, "Loop time.* steps with").back();
    double speed = 0;
    for (double const seconds : numbers_after(log, "Loop time of"))
      speed += atoms * steps / seconds;
    if (speed > best.atom_steps_per_second) best = {speed, numbers_after(log, R"( *energy\d+ )")};
  }
  return best;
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
