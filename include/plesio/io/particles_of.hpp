#pragma once

#include <Kokkos_Core.hpp>
#include <vector>

#include <plesio/io/positions_view.hpp>
#include <plesio/particles.hpp>
#include <plesio/special_bonds.hpp>

namespace plesio {
namespace detail {

/// A copy of `values` in the memory of `exec`. Waits for `exec`.
template <class ExecutionSpace, class T>
auto view_of(ExecutionSpace const& exec, char const* label, std::vector<T> const& values) {
  using Host = Kokkos::View<T const*, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  auto view =
      allocate<Kokkos::View<T*, typename ExecutionSpace::memory_space>>(exec, label, values.size());
  Kokkos::deep_copy(exec, view, Host(values.data(), values.size()));
  wait_for(exec);
  return view;
}

}  // namespace detail

namespace io {

/// A snapshot in new views in the memory of `exec`: its positions, rounded to `Scalar`, and those
/// it has of types, ids, molecules and, from the bonds, special partners. Waits for `exec`.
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
  if (!has(snapshot.ids)) return particles;
  particles.ids = detail::view_of(exec, "plesio::ids", snapshot.ids);
  auto const special = find_special_bonds(exec, snapshot.ids, snapshot.bonds);
  particles.special_counts = special.counts;
  particles.special_partners = special.partners;
  return particles;
}

}  // namespace io
}  // namespace plesio
