#pragma once

// What LAMMPS's data files and dumps have in common.

#include <plesio/io/snapshot.hpp>

namespace plesio::detail {

/// Orders the particles by id, if they have ids, and refuses an id that two of them have.
/// Velocities and masses must not be there yet.
void sort_by_id(io::Snapshot& snapshot);

}  // namespace plesio::detail
