#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/io/positions_view.hpp>
#include <plesio/particles.hpp>
#include <plesio/special_bonds.hpp>

namespace plesio::io {

/// A snapshot in new views in the memory of `exec`: its positions, rounded to `Scalar`, and those
/// it has of types, ids, molecules, radii and, from the bonds, special partners. Waits for `exec`.
template <class Scalar = double, class ExecutionSpace>
[[nodiscard]] auto particles_of(ExecutionSpace const& exec, Snapshot const& snapshot) {
  Particles<typename ExecutionSpace::memory_space> particles(
      positions_view<Scalar>(exec, snapshot));
  auto const size = snapshot.positions.size();
  auto const has = [&](auto const& values) { return size == 0 || !values.empty(); };
  if (has(snapshot.types)) particles.types = detail::view_of(exec, "plesio::types", snapshot.types);
  if (has(snapshot.molecules)) {
    particles.molecules = detail::view_of(exec, "plesio::molecules", snapshot.molecules);
  }
  if (has(snapshot.radii)) particles.radii = detail::view_of(exec, "plesio::radii", snapshot.radii);
  if (!has(snapshot.ids)) return particles;
  particles.ids = detail::view_of(exec, "plesio::ids", snapshot.ids);
  auto const special = find_special_bonds(exec, snapshot.ids, snapshot.bonds);
  particles.special_counts = special.counts;
  particles.special_partners = special.partners;
  return particles;
}

}  // namespace plesio::io
