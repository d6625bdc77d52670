#pragma once

// How the library and its loops launch Kokkos kernels. Reductions, and on the host teams too, work
// in scratch memory that belongs to the execution-space instance. That has two consequences:
//
// - Two threads must not use it at once, so those launches take a lock.
// - Kokkos frees it when any later kernel needs more. So a kernel that a CUDA graph may capture is
//   never a `parallel_reduce` or a `parallel_scan`.
//
// On `Kokkos::Serial`, ranges go to the calling thread's `threads::Crew`, and take no lock.
//
// Kernels are functors, because nvcc ties a lambda to one file, and a program crashes if several of
// its files instantiate the same one.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <mutex>

#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/kokkos_bridge.hpp>

namespace plesio::detail::spaces {

std::recursive_mutex& scratch_mutex();

/// Holds the lock, if a kernel that `shares_work` on this execution space needs it.
template <class ExecutionSpace>
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_for_teams(bool shares_work = true) {
  if (!shares_work || !runs_on_host<ExecutionSpace> || host_instances_lock_themselves) return {};
  return std::unique_lock(scratch_mutex());
}

/// The threads of a team on a device.
inline constexpr int device_team_size = 128;

/// For a kernel whose rare cases would take the registers that its common one needs for more
/// threads.
using FewRegisters = Kokkos::LaunchBounds<device_team_size, 8>;

template <class Bounds = Kokkos::LaunchBounds<>, class ExecutionSpace, class Kernel>
void for_each(char const* label, ExecutionSpace const& exec, std::int64_t size,
              Kernel const& kernel) {
  if (size <= 0) return;
  if constexpr (is_serial<ExecutionSpace>) {
    ProfiledKernel const profiled(label, exec);
    threads::Crew::share(size, [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t n = first; n < last; ++n) kernel(n);
    });
  } else {
    Kokkos::parallel_for(label, range<Bounds>(exec, size), kernel);
  }
}

template <class Policy, class Kernel>
void for_teams(char const* label, Policy const& policy, Kernel const& kernel) {
  if (policy.league_size() == 0) return;
  auto const lock = lock_for_teams<typename Policy::execution_space>();
  Kokkos::parallel_for(label, lightweight(policy), kernel);
}

/// Gives each team of `policy` scratch memory for `count` of `T`, which it gets by `take_scratch`.
template <class T, class Policy>
Policy with_scratch(Policy policy, int count = 1) {
  return policy.set_scratch_size(0, Kokkos::PerTeam(sizeof(T) * count + alignof(T)));
}

template <class T, class Policy>
bool fits_scratch() {
  return sizeof(T) + alignof(T) <= static_cast<std::size_t>(Policy::scratch_size_max(0));
}

template <class T, class Team>
KOKKOS_FUNCTION T* take_scratch(Team const& team, int count = 1) {
  void* const memory = team.team_scratch(0).get_shmem_aligned(sizeof(T) * count, alignof(T));
  return static_cast<T*>(memory);
}

template <class ExecutionSpace, class Body>
struct LaneGroups {
  using Team = typename Kokkos::TeamPolicy<ExecutionSpace>::member_type;

  Body body;
  int rows;
  int rows_per_team;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    int const first = team.league_rank() * rows_per_team;
    for (int n = team.team_rank(); n < rows_per_team && first + n < rows; n += team.team_size()) {
      body(team, first + n);
    }
  }
};

/// Calls `body(team, row)` for each of `rows` in a group of `lanes`, which shares the work through
/// `Kokkos::ThreadVectorRange`.
template <class ExecutionSpace, class Body>
void for_rows(char const* label, ExecutionSpace const& exec, int rows, int lanes,
              Body const& body) {
  static_assert(has_own_lanes<ExecutionSpace>);
  int const rows_per_team = device_team_size / lanes;
  Kokkos::TeamPolicy<ExecutionSpace> const policy(exec, divide_up(rows, rows_per_team),
                                                  rows_per_team, lanes);
  for_teams(label, policy, LaneGroups<ExecutionSpace, Body>{body, rows, rows_per_team});
}

/// On the host: calls `work(first, last)` for shares of `size` items, and waits.
template <class ExecutionSpace, class Work>
void in_shares(char const* label, ExecutionSpace const& exec, int size, int share,
               Work const& work) {
  auto const take = [&](std::int64_t task) {
    auto const first = static_cast<int>(task) * share;
    work(first, min(first + share, size));
  };
  if constexpr (is_serial<ExecutionSpace>) {
    for_each(label, exec, divide_up(size, share), take);
  } else {
    using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>;
    auto const lock = lock_for_teams<ExecutionSpace>(concurrency(exec) > 1);
    Kokkos::parallel_for(label, Policy(exec, 0, divide_up(size, share)), take);
    wait_for(exec);
  }
}

/// The base of a reduction for any type of which `Sum{}` is zero and `+=` adds.
template <class Sum>
struct SumOf {
  using value_type = Sum;

  KOKKOS_FUNCTION void init(Sum& total) const { total = Sum{}; }
  KOKKOS_FUNCTION void join(PLESIO_JOINED Sum& total, PLESIO_JOINED Sum const& more) const {
    const_cast<Sum&>(total) += const_cast<Sum const&>(more);
  }
};

/// Waits for the result. `Kernel` is a `SumOf`, or has a number as its `value_type`.
template <class ExecutionSpace, class Kernel>
auto reduce(char const* label, ExecutionSpace const& exec, std::int64_t size,
            Kernel const& kernel) {
  std::scoped_lock const lock(scratch_mutex());
  typename Kernel::value_type result{};
  if (size > 0) Kokkos::parallel_reduce(label, range(exec, size), kernel, result);
  wait_for(exec);
  return result;
}

struct KokkosAtomics {
  template <class T>
  KOKKOS_FUNCTION static T add(T* address, T value) {
    return Kokkos::atomic_fetch_add(address, value);
  }
  template <class T>
  KOKKOS_FUNCTION static void max(T* address, T value) {
    Kokkos::atomic_fetch_max(address, value);
  }
  template <class T>
  KOKKOS_FUNCTION static T exchange(T* address, T value) {
    return Kokkos::atomic_exchange(address, value);
  }
  KOKKOS_FUNCTION static int compare_exchange(int* address, int expected, int value) {
    return Kokkos::atomic_compare_exchange(address, expected, value);
  }
  KOKKOS_FUNCTION static void clear_bits(std::uint32_t* address, std::uint32_t bits) {
    Kokkos::atomic_fetch_and(address, ~bits);
  }
};

/// The atomics that code shared with the native kernels asks for.
using Atomics = std::conditional_t<is_serial<Kokkos::DefaultExecutionSpace>, threads::HostAtomics,
                                   KokkosAtomics>;

/// An atomic maximum for many threads, most of which have nothing to add.
template <class T>
KOKKOS_FUNCTION void raise(T* address, T value) {
  if (value > *address) Atomics::max(address, value);
}

}  // namespace plesio::detail::spaces
