#pragma once

#include <optional>
#include <string>

#include "md_workloads.hpp"

namespace plesio::perf {

/// Runs what examples/md does with the folder's atoms.data, at the best of LAMMPS's settings for
/// the suite's device. With `copies`, so many runs share the machine, and their speeds are added.
/// Nothing if LAMMPS is missing or lacks that device.
std::optional<MdRun> run_lammps_md(TemporaryFolder const& folder, MdWorkload const& workload,
                                   int steps, int ranks = 1, int copies = 1);

#ifndef PLESIO_LAMMPS
inline std::optional<MdRun> run_lammps_md(TemporaryFolder const& /*folder*/,
                                          MdWorkload const& /*workload*/, int /*steps*/,
                                          int /*ranks*/, int /*copies*/) {
  return std::nullopt;
}
#endif

}  // namespace plesio::perf
