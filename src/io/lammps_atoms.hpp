#pragma once

// What LAMMPS's data files and dumps have in common.

#include <plesio/io/snapshot.hpp>

#include "io/text.hpp"

namespace plesio::detail {

/// Orders the particles by id, if they have ids, and refuses an id that two of them have.
/// Velocities and masses must not be there yet.
void sort_by_id(io::Snapshot& snapshot);

/// Refuses, at the current line, vectors that make no box.
Box make_box(LineReader const& lines, Triple<Vector> const& vectors, Triple<bool> const& periodic);

}  // namespace plesio::detail
