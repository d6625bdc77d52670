#pragma once

// The systems whose lists an MD code builds, which docs/performance.md describes.

#include <string>
#include <vector>

#include <plesio/rules.hpp>

#include "support/system.hpp"

namespace plesio::perf {

struct MdSystem {
  /// Periodic and sorted in space, with its positions inside the box, which starts at the origin.
  support::System system;
  Rules rules;
};

std::vector<std::string> md_system_names();

/// The data file of LAMMPS's rhodopsin benchmark, which PLESIO_RHODO names. Empty if it does not.
std::string rhodo_path();

/// How often the system repeats that file along each axis.
Triple<int> rhodo_copies(std::string const& name);

support::System rhodo_in_file_order(std::string const& name);

/// Makes a system, or returns the last one again.
MdSystem const& md_system(std::string const& name);

/// The same particles in an open box, followed by their images within `cutoff` of the box.
support::System with_ghosts(support::System system, double cutoff);

}  // namespace plesio::perf
