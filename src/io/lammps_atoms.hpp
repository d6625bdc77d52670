#pragma once

// What LAMMPS's data files and dumps have in common.

#include <plesio/io/snapshot.hpp>

namespace plesio::detail::io {

using plesio::io::Snapshot;

/// Orders the particles by id, if they have ids, and refuses an id that two of them have.
/// `line_numbers` says where each was read. Velocities and masses must not be there yet.
void sort_by_id(Snapshot& snapshot, std::vector<std::int64_t> const& line_numbers);

}  // namespace plesio::detail::io
