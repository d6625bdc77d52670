#pragma once

#include <plesio/io/particles_of.hpp>

#include "support/system.hpp"

namespace plesio::support {

template <class Scalar = double, class ExecutionSpace>
auto upload(ExecutionSpace const& exec, System const& system) {
  auto particles = io::particles_of<Scalar>(exec, system);
  auto const has = [&](auto const& values) { return system.size() == 0 || !values.empty(); };
  particles.owned = system.owned();
  if (system.active) particles.active = detail::view_of(exec, "plesio::active", *system.active);
  if (has(system.groups)) particles.groups = detail::view_of(exec, "plesio::groups", system.groups);
  if (has(system.radii)) particles.radii = detail::view_of(exec, "plesio::radii", system.radii);
  return particles;
}

}  // namespace plesio::support
