#pragma once

// The brute-force reference under any rules. Like brute_force.hpp it shares no code with the
// library, and spells each rule out again, pair by pair on the host.

#include <plesio/rules.hpp>

#include "support/brute_force.hpp"
#include "support/system.hpp"

namespace plesio::support {

/// Each row, sorted, of `particles` or of `queries` against them, in the box of `particles`.
std::vector<Row> reference_rows(System const& particles, Rules const& rules, Options const& options,
                                System const* queries = nullptr);

/// An upper bound on any pair's cutoff.
double largest_cutoff(Rules const& rules, std::vector<double> const& radii = {});

}  // namespace plesio::support
