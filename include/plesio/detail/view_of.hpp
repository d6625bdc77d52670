#pragma once

#include <Kokkos_Core.hpp>
#include <vector>

#include <plesio/detail/kokkos_bridge.hpp>

namespace plesio::detail {

/// Copies `values` into `view`, which is as long. Waits for `exec`.
template <class ExecutionSpace, class View, class T>
void copy_from_host(ExecutionSpace const& exec, View const& view, std::vector<T> const& values) {
  using Host = Kokkos::View<T const*, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  Kokkos::deep_copy(exec, view, Host(values.data(), values.size()));
  wait_for(exec);
}

/// A copy of `values` in the memory of `exec`. Waits for `exec`.
template <class ExecutionSpace, class T>
auto view_of(ExecutionSpace const& exec, char const* label, std::vector<T> const& values) {
  auto view =
      allocate<Kokkos::View<T*, typename ExecutionSpace::memory_space>>(exec, label, values.size());
  copy_from_host(exec, view, values);
  return view;
}

}  // namespace plesio::detail
