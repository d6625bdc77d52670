// LAMMPS's binned build on one core, on the positions that Plesio gets. The time is that of its own
// Neigh timer, which leaves out making the ghosts.

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <regex>

#include "core/message.hpp"
#include "suite.hpp"

namespace plesio::perf {
namespace {

namespace fs = std::filesystem;
using detail::message;

void write_data(fs::path const& path, io::Snapshot const& frame) {
  std::ofstream out(path);
  out.precision(17);
  out << "Plesio's workload\n\n" << frame.positions.size() << " atoms\n1 atom types\n";
  for (int a = 0; a < 3; ++a) {
    out << "0 " << frame.box.vector(a)[a] << ' ' << "xyz"[a] << "lo "
        << "xyz"[a] << "hi\n";
  }
  out << "\nMasses\n\n1 1\n\nAtoms # atomic\n\n";
  std::int64_t id = 0;
  for (auto const& x : frame.positions) {
    out << ++id << " 1 " << x[0] << ' ' << x[1] << ' ' << x[2] << '\n';
  }
}

/// Each number that follows `pattern` in the log.
std::vector<double> numbers_after(fs::path const& log, char const* pattern) {
  std::regex const expression(message('^', pattern, R"( *([-+.e\d]+))"));
  std::vector<double> numbers;
  std::ifstream in(log);
  std::smatch match;
  for (std::string line; std::getline(in, line);) {
    if (std::regex_search(line, match, expression)) numbers.push_back(std::stod(match[1]));
  }
  if (numbers.empty()) throw std::runtime_error("LAMMPS failed: see " + log.string());
  return numbers;
}

/// Returns the median time of a build, and the pairs of the full list.
std::pair<double, std::int64_t> run_lammps(support::Workload const& workload, bool half,
                                           double ratio) {
  auto const folder = fs::temp_directory_path() / message("plesio-lammps-", getpid());
  fs::create_directory(folder);
  write_data(folder / "atoms.data", workload.frames.front());
  // A three-body potential asks for a full list. Nearly all of the cutoff is skin, to skip forces.
  std::ofstream(folder / "idle.sw") << "X X X 0 0.5 1 0 1 0 0 0 4 0 0\n";
  std::ofstream script(folder / "in");
  script << "atom_modify sort 1 " << ratio * workload.cutoff << "\nread_data atoms.data\n"
         << (half ? "pair_style zero 0.5\npair_coeff * *"
                  : "pair_style sw\npair_coeff * * idle.sw X")
         << "\nneighbor " << workload.cutoff - 0.5 << " bin\n"
         << "neigh_modify every 1 delay 0 check no binsize " << ratio * workload.cutoff
         << "\nrun 0\n";
  for (int n = 0; n < Suite::repeats; ++n) script << "run 1 pre no\n";
  script.close();
  auto const command = message("cd '", folder.string(), "' && OMP_NUM_THREADS=1 '", PLESIO_LAMMPS,
                               "' -in in -log log -screen none");
  // NOLINTNEXTLINE(bugprone-command-processor): linking it would bring MPI into the suite.
  if (std::system(command.c_str()) != 0) throw std::runtime_error("this failed: " + command);
  auto seconds = numbers_after(folder / "log", R"(Neigh +\|)");
  seconds.erase(seconds.begin());
  auto const pairs = numbers_after(folder / "log", "Total # of neighbors =").back();
  fs::remove_all(folder);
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
