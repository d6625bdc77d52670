#pragma once

// The kernels that start a build.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>

#include "geometry/plan_geometry.hpp"
#include "search/common_kernels.hpp"

namespace plesio::detail::portable {

struct PlanSystem {
  Systems systems;
  geometry::Search search;
  Positions origin_samples;
  geometry::Geometry* geometries;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    int const size = systems.size_of(static_cast<int>(n));
    geometry::Geometry planned = plan_geometry(systems.boxes[n], size, search);
    planned.origin = origin_for(planned.grid, origin_samples, systems.starts[n], size);
    geometries[n] = planned;
  }
};

struct CheckBox {
  geometry::Geometry const* geometries;
  search::Report* report;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    if (geometries[n].usable) return;
    report->errors.record<spaces::Atomics>({rules::InputError::box, false, static_cast<int>(n)});
  }
};

}  // namespace plesio::detail::portable
