#pragma once

// Turns what a kernel has found wrong with its input into an error that shows the value.

#include "engine/build/workspace.hpp"
#include "engine/call.hpp"

namespace plesio::detail::engine {

/// Throws `InvalidInput` for the position of `found`, which `limit` explains if it is finite.
[[noreturn]] void throw_position_error(Vector const& position, rules::FirstError const& found,
                                       std::string const& limit);

/// Throws `InvalidInput` for what a kernel of `request` has `found`.
[[noreturn]] void throw_build_error(Call const& call, Request const& request,
                                    rules::FirstError const& found);

}  // namespace plesio::detail::engine
