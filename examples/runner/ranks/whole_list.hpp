#pragma once

#include <Kokkos_Core.hpp>
#include <vector>

#include <plesio/mpi/communicator.hpp>
#include <plesio/neighbor_list.hpp>

#include "sub_domain.hpp"
#include "support/brute_force.hpp"

namespace plesio::runner {

using HostList = NeighborList<Kokkos::HostSpace>;

/// A row for each of the frame's `particles`, in its indices. Those of other ranks are empty.
std::vector<support::Row> rows_in_frame(HostList const& list, SubDomain const& part, int particles);

/// Collective. Joins the ranks' lists into the frame's, on rank 0.
HostList gather_list(mpi::Communicator const& ranks, HostList const& list, SubDomain const& part,
                     Rules const& rules, Report const& totals);

}  // namespace plesio::runner
