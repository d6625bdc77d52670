#pragma once

#include <plesio/batch.hpp>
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

/// Calls `use` with the box of `system`, or with its batch.
template <class ExecutionSpace, class Use>
void with_box(ExecutionSpace const& exec, System const& system, Use const& use) {
  Batch<typename ExecutionSpace::memory_space> batch;
  if (system.is_batch()) batch = {exec, system.sizes, system.boxes};
  using Boxes = detail::Boxes<ExecutionSpace>;
  use(system.is_batch() ? Boxes(batch) : Boxes(system.box));
  detail::wait_for(exec);
}

}  // namespace plesio::support
