#pragma once

// What the flags about types, molecules and bonds mean for one frame.

#include <string>
#include <vector>

#include "arguments.hpp"

namespace plesio::runner {

/// Throws `InvalidInput`, naming `flag`, unless each particle has a number as its type.
void check_has_types(io::Snapshot const& snapshot, char const* flag);

/// The types that a number or a name stands for. A name that the frame lacks stands for none.
std::vector<int> types_named(std::string const& word, io::Snapshot const& snapshot);

/// Throws `InvalidInput` if a flag has a name that is in no frame of the file. It reads the other
/// frames only if this one lacks a name.
void check_names(PairRequest const& request, io::Snapshot const& snapshot);

/// The request's rules for one frame. Throws `InvalidInput` if the frame lacks what they are about.
Rules rules_for(PairRequest const& request, io::Snapshot const& snapshot);

/// The rules for `snapshot` reach no further.
double longest_cutoff(PairRequest const& request, io::Snapshot const& snapshot);

}  // namespace plesio::runner
