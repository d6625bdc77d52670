#pragma once

#include <optional>
#include <string>

#include "md_workloads.hpp"

namespace plesio::perf {

struct LammpsLaunch {
  int ranks;
  /// So many runs share the machine, and their speeds are added.
  int copies;
  /// Whether it tries each setting for the suite's device, and counts with the best.
  bool is_timed;
};

/// Runs what examples/md does with the folder's atoms.data. Nothing if LAMMPS is missing or lacks
/// the suite's device.
std::optional<MdRun> run_lammps_md(TemporaryFolder const& folder, MdWorkload const& workload,
                                   int steps, LammpsLaunch const& launch);

#ifndef PLESIO_LAMMPS
inline std::optional<MdRun> run_lammps_md(TemporaryFolder const& /*folder*/,
                                          MdWorkload const& /*workload*/, int /*steps*/,
                                          LammpsLaunch const& /*launch*/) {
  return std::nullopt;
}
#endif

}  // namespace plesio::perf
