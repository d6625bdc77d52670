#pragma once

// The brute-force reference under any rules. Like brute_force.hpp it shares no code with the
// library, and spells each rule out again, pair by pair on the host.

#include <functional>

#include <plesio/rules.hpp>

#include "support/brute_force.hpp"
#include "support/system.hpp"

namespace plesio::support {

/// A build's predicate, of a row's index and an entry.
using Keep = std::function<bool(int, Entry const&)>;

/// Each row, sorted, of `particles` or of `queries` against them, in the box of `particles`.
std::vector<Row> reference_rows(System const& particles, Rules const& rules, Options const& options,
                                System const* queries = nullptr, Keep const& keep = {});

/// The box of each of so many `rows`.
std::vector<Box const*> row_boxes(System const& particles, std::size_t rows);

/// The vector from `from` to the image of `to` in `entry`, by the definition.
Vector vector_between(Vector const& from, Vector const& to, Entry const& entry, Box const& box);

/// An upper bound on any pair's cutoff.
double largest_cutoff(Rules const& rules, std::vector<double> const& radii = {});

}  // namespace plesio::support
