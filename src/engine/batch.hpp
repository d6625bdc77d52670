#pragma once

#include <plesio/detail/systems.hpp>

#include "geometry/geometry.hpp"
#include "search/report.hpp"

namespace plesio::detail {

/// Queues a kernel that works out each system's geometry, and reports the first that is not usable.
template <class ExecutionSpace>
void plan_systems(ExecutionSpace const& exec, Systems const& systems, Reach const& reach,
                  Geometry* geometries, Status* status);

/// One system's geometry on the host. Waits, and throws `InvalidInput` if it is not usable.
template <class ExecutionSpace>
Geometry checked_geometry(ExecutionSpace const& exec, Systems const& systems, int system,
                          Reach const& reach);

}  // namespace plesio::detail
