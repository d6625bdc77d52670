#pragma once

// What `plesio build` does on one rank and on many.

#include <Kokkos_Core.hpp>
#include <vector>

#include <plesio/neighbor_list.hpp>

#include "report.hpp"
#include "support/brute_force.hpp"
#include "support/system.hpp"

namespace plesio::runner {

/// Builds the list that `request` asks for, and notes in `report` what ran and how long it took.
NeighborList<> timed_build(support::System const& system, Rules const& rules,
                           BuildRequest const& request, Report& report);

/// Throws `Mismatch` unless `rows` are those of brute force. It compares only the rows that
/// `is_checked` marks, or all if that is empty.
void verify(std::vector<support::Row> rows, support::System const& system, Rules const& rules,
            Options const& options, std::vector<bool> const& is_checked = {});

}  // namespace plesio::runner
