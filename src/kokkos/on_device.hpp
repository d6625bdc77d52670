#pragma once

// Working with values that stay on the device.

#include <Kokkos_Core.hpp>

#include <plesio/detail/kokkos_bridge.hpp>

#include "base/arithmetic.hpp"

namespace plesio::detail {

/// Something in the memory of `ExecutionSpace`, as the result of a reduction that does not wait.
template <class ExecutionSpace, class T>
auto result_at(T* address) {
  return Kokkos::View<T, typename ExecutionSpace::memory_space,
                      Kokkos::MemoryTraits<Kokkos::Unmanaged>>(address);
}

/// How many teams to launch for at most `bound` pieces of work, through which they stride. Where
/// the host can read how many there are, `count()` says so.
template <class ExecutionSpace, class Count>
int league_size(int bound, Count const& count) {
  constexpr int most_teams = 1 << 16;
  return runs_on_host<ExecutionSpace> ? count() : min(bound, most_teams);
}

/// Waits for `exec`, and returns what is at `address` in its memory.
template <class ExecutionSpace, class T>
T read_back(ExecutionSpace const& exec, T const* address) {
  T value{};
  if constexpr (runs_on_host<ExecutionSpace>) {
    wait_for(exec);
    value = *address;
  } else {
    Kokkos::deep_copy(exec, result_at<Kokkos::DefaultHostExecutionSpace>(&value),
                      result_at<ExecutionSpace>(address));
    wait_for(exec);
  }
  return value;
}

}  // namespace plesio::detail
