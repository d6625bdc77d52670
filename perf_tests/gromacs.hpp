#pragma once

#include "suite.hpp"

namespace plesio::perf {

/// Adds `melt-32k` and a force pass on water, in mixed precision and in turns with GROMACS on one
/// core.
void add_gromacs_runs(Suite& suite);

}  // namespace plesio::perf
