#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/io/snapshot.hpp>

namespace plesio::io {

/// A snapshot's positions as a new view in the memory of `exec`, rounded to `Scalar`.
/// Waits for `exec`.
template <class Scalar = double, class ExecutionSpace>
[[nodiscard]] auto positions_view(ExecutionSpace const& exec, Snapshot const& snapshot) {
  using View = Kokkos::View<Scalar* [3], typename ExecutionSpace::memory_space>;
  auto view = detail::allocate<View>(exec, "plesio::positions", snapshot.positions.size());
  auto const host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < snapshot.positions.size(); ++i) {
    for (int k = 0; k < 3; ++k) host(i, k) = static_cast<Scalar>(snapshot.positions[i][k]);
  }
  Kokkos::deep_copy(exec, view, host);
  detail::wait_for(exec);
  return view;
}

}  // namespace plesio::io
