// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// LAMMPS's atoms, box and exclusions in the library's terms. Arrays are used in place: on the host,
// or where the KOKKOS package has them.

#include <lammps.h>

#include <plesio/particles.hpp>

#include "potential.hpp"

namespace plesio::lammps {

struct Atoms {
  Particles<> particles;
  /// Without its `terms` and `to_ghosts`.
  Step step;
};

Atoms atoms_of(LAMMPS_NS::LAMMPS const& host, bool with_ghosts);

/// That of the whole system.
Box box_of(LAMMPS_NS::LAMMPS const& host);

/// Adds those of `neigh_modify exclude`.
void add_exclusions(LAMMPS_NS::LAMMPS const& host, Rules& rules);

}  // namespace plesio::lammps
