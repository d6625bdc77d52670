#pragma once

#include <functional>
#include <vector>

#include <plesio/mpi/communicator.hpp>

#include "../report.hpp"
#include "support/system.hpp"

namespace plesio::runner {

/// One rank's particles and their ghosts, with their positions as in the file.
struct SubDomain {
  support::System system;
  /// For each of them, its index in the whole frame, and whether this rank owns it.
  std::vector<int> indices;
  std::vector<bool> is_owned;
};

/// Ghosts lie within a `length` of the owned particles, and within the sum of two `radii` more if
/// that function is set. It gets the owned particles.
struct Reach {
  double length;
  std::function<std::vector<double>(support::System const&)> radii;
};

/// Collective. Turns the ranks' slices of a frame into sub-domains, and notes in `report` the
/// particles of the frame, the grid, and this rank's ghosts and time.
///
/// `in_file_order` mixes the ghosts with the owned particles, and gives them rows too. Then a rule
/// that compares two indices decides as it does on one rank.
SubDomain distribute(mpi::Communicator const& ranks, io::Snapshot const& slice, Reach const& reach,
                     bool in_file_order, Report& report);

}  // namespace plesio::runner
