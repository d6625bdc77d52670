#pragma once

#include <optional>
#include <vector>

#include "program.hpp"

namespace plesio::perf {

struct MdRun {
  double atom_steps_per_second;
  /// Per atom, at every 50th step.
  std::vector<double> energies;
};

/// Runs what examples/md does with the folder's atoms.data, unless LAMMPS lacks the suite's device.
std::optional<MdRun> run_lammps_md(TemporaryFolder const& folder, int steps);

}  // namespace plesio::perf
