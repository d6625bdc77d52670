// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// What in a run decides how the library serves a style, and whether it can.

#include <string>

#include "parameters.hpp"

namespace plesio::lammps {

/// Whether the list must have LAMMPS's ghosts. One rank can do without, in a periodic box.
bool needs_ghosts(LAMMPS_NS::LAMMPS const& host);

/// Whether a barostat wants the virial at every step, and would take it from the forces on atoms
/// and ghosts.
bool gains_by_virial_of_forces(LAMMPS_NS::LAMMPS const& host);

/// The setting that keeps the library from serving a style of this `kind`, or nothing. It is the
/// same on all ranks.
std::string obstacle_in(LAMMPS_NS::LAMMPS const& host, Parameters::Kind kind);

}  // namespace plesio::lammps
