#pragma once

// The kernels that start a build.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "geometry/plan_geometry.hpp"
#include "search/common_kernels.hpp"
#include "spaces/dispatch.hpp"

namespace plesio::detail::portable {

/// Everything but the geometries of a batch, whose code would take many registers from all threads.
struct Prepare {
  search::Preparation args;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    if (n < args.rows) args.counts[n] = 0;
    if (n < args.start_count) args.starts[n] = 0;
    if (n > 0) return;
    if (args.report != nullptr) *args.report = {};
    if (args.stats != nullptr) {
      *args.stats = {};
      args.stats->range = args.range;
    }
    if (args.geometries == nullptr || args.systems.given()) return;
    *args.geometries = args.geometry;
    args.geometries->origin =
        origin_for(args.geometry.grid, args.origin_samples, 0, args.origin_samples.size);
  }
};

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
