#pragma once

#include <plesio/batch.hpp>
#include <plesio/io/particles_of.hpp>

#include "support/system.hpp"

namespace plesio::support {

/// A copy of `values` in the memory of `exec`.
template <class ExecutionSpace, class T>
auto copy_to(ExecutionSpace const& /*exec*/, char const* label, std::vector<T> const& values) {
  Kokkos::View<T*, typename ExecutionSpace::memory_space> view(std::string(label), values.size());
  Kokkos::deep_copy(view, Kokkos::View<T const*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

template <class Scalar = double, class ExecutionSpace>
auto upload(ExecutionSpace const& exec, System const& system) {
  auto particles = io::particles_of<Scalar>(exec, system);
  auto const has = [&](auto const& values) { return system.size() == 0 || !values.empty(); };
  particles.owned = system.owned();
  if (system.active) particles.active = copy_to(exec, "plesio::active", *system.active);
  if (has(system.groups)) particles.groups = copy_to(exec, "plesio::groups", system.groups);
  return particles;
}

/// Calls `use` with the box of `system`, or with its batch.
template <class ExecutionSpace, class Use>
void with_box(ExecutionSpace const& exec, System const& system, Use const& use) {
  Batch<typename ExecutionSpace::memory_space> batch;
  if (system.is_batch()) batch = {exec, system.sizes, system.boxes};
  using Boxes = BoxOrBatch<ExecutionSpace>;
  use(system.is_batch() ? Boxes(batch) : Boxes(system.box));
  exec.fence();
}

}  // namespace plesio::support
