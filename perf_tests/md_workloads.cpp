#include "md_workloads.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/message.hpp"
#include "support/random.hpp"

namespace plesio::perf {

using detail::message;

std::string MdWorkload::argument() const {
  return has_file() ? PLESIO_POTENTIALS "/" + potential : potential;
}

io::Snapshot MdWorkload::atoms(int copies) const {
  Triple<int> cells{20, 20, is_diamond ? 10 : 20};
  if (copies == 0) cells = is_diamond ? Triple<int>{50, 50, 50} : Triple<int>{64, 64, 64};
  for (int axis = 2; copies > 1; copies /= 2, axis = (axis + 1) % 3) cells[axis] *= 2;
  std::vector<Vector> basis{{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
  for (int n = 0; n < 4 && is_diamond; ++n) basis.push_back(basis[n] + Vector{0.25, 0.25, 0.25});

  // Boltzmann's constant in metal units, over their unit of mass.
  double const boltzmann = has_file() ? 8.617343e-5 / 1.0364269e-4 : 1;
  double const fastest = std::sqrt(3 * boltzmann * temperature / mass);
  support::Random random(1);
  io::Snapshot all{{}, Box::periodic(cell * cells[0], cell * cells[1], cell * cells[2]), {}};
  for (int n = 0; n < cells[0] * cells[1] * cells[2]; ++n) {
    Triple<int> const corner{n % cells[0], n / cells[0] % cells[1], n / cells[0] / cells[1]};
    for (Vector const& site : basis) {
      all.positions.push_back(cell * (triple_cast<double>(corner) + site));
      all.velocities.push_back(fastest *
                               Vector{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)});
      all.types.push_back(potential == "mixture" && all.types.size() % 5 == 0 ? 2 : 1);
    }
  }
  random.shuffle(all.types);
  all.masses.assign(all.positions.size(), mass);
  return all;
}

std::vector<MdWorkload> md_workloads() {
  std::vector<MdWorkload> all{
      {"melt", "lj", "pair_style lj/cut 2.5\npair_coeff * * 1 1", false, std::cbrt(4 / 0.8442), 1,
       1.44},
      {"mixture", "mixture",
       "pair_style lj/cut 2.5\npair_coeff 1 1 1 1\npair_coeff 1 2 1.5 0.8 2\npair_coeff 2 2 0.5 "
       "0.88 2.2",
       false, std::cbrt(4 / 1.2), 1, 1.3},
      {"copper", "Cu_u3.eam", "pair_style eam\npair_coeff * * ${file}", false, 3.615, 63.55, 1600},
      {"silicon-sw", "Si.sw", "pair_style sw\npair_coeff * * ${file} Si", true, 5.431, 28.06, 1000},
      {"silicon-tersoff", "Si.tersoff", "pair_style tersoff\npair_coeff * * ${file} Si", true,
       5.431, 28.06, 1000}};
  auto const is_missing = [](MdWorkload const& each) {
    return each.has_file() && !std::filesystem::exists(each.argument());
  };
  all.erase(std::remove_if(all.begin(), all.end(), is_missing), all.end());
  return all;
}

std::string on_ranks(int ranks) { return message(shell_word(PLESIO_MPIEXEC), ' ', ranks, ' '); }

MdRun run_example(TemporaryFolder const& folder, MdWorkload const& workload, int steps,
                  std::string const& settings, int ranks) {
  std::string const program =
      ranks > 0 ? on_ranks(ranks) + shell_word(PLESIO_MD "_mpi") : shell_word(PLESIO_MD);
  auto const output =
      output_of(message(program, ' ', shell_word(folder.path("atoms.data")), ' ',
                        shell_word(workload.argument()), ' ', steps, ' ', settings));
  return {numbers_after(output, "atom-steps per second:").back(),
          numbers_after(output, R"( *\d+ +\S+ )")};
}

}  // namespace plesio::perf
