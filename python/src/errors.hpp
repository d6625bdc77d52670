#pragma once

// Puts what kernels have found wrong in the words of the Python package. Each throws
// `InvalidInput`.

#include "kernels.hpp"
#include "rules/check_input.hpp"

namespace plesio::detail::python {

[[noreturn]] void throw_findings(Stream const& stream, Structures const& given,
                                 Findings const& findings);

/// Names the system of the particle that `error` is about.
[[noreturn]] void throw_in_system(Stream const& stream, Structures const& given,
                                  BatchArrays const& batch, rules::FoundError const& error);

}  // namespace plesio::detail::python
