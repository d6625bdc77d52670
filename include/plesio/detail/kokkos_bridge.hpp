#pragma once

// Hides most of what differs between Kokkos 3.4 and 5.x.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include <plesio/detail/no_copy.hpp>
#include <plesio/detail/threads.hpp>

/// Qualifies the arguments of a reduction's `join`, which were volatile before Kokkos 3.7.
#if KOKKOS_VERSION < 30700
#define PLESIO_JOINED volatile
#else
#define PLESIO_JOINED
#endif

namespace plesio::detail {

template <class View>
inline constexpr int rank_of = static_cast<int>(View::traits::rank);

template <class ExecutionSpace>
inline constexpr bool runs_on_host =
    std::is_same_v<typename ExecutionSpace::memory_space, Kokkos::HostSpace>;

template <class ExecutionSpace>
inline constexpr bool is_serial = false;
#ifdef KOKKOS_ENABLE_SERIAL
template <>
inline constexpr bool is_serial<Kokkos::Serial> = true;
#endif

/// Whether the threads of a team, each with some vector lanes, may take different paths. SYCL makes
/// all threads of a sub-group take part in what the lanes of one do together.
template <class ExecutionSpace>
inline constexpr bool has_own_lanes = !runs_on_host<ExecutionSpace>;
#ifdef KOKKOS_ENABLE_SYCL
template <>
inline constexpr bool has_own_lanes<Kokkos::DefaultExecutionSpace> = false;
#endif

/// Whether a host instance lets only one thread at a time run a kernel on it.
inline constexpr bool host_instances_lock_themselves = KOKKOS_VERSION >= 40400;

/// How many threads `exec` runs at once.
template <class ExecutionSpace>
int concurrency(ExecutionSpace const& exec) {
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): static only in old Kokkos.
  return is_serial<ExecutionSpace> ? threads::Crew::size() : exec.concurrency();
}

/// Waits for `exec` alone.
template <class ExecutionSpace>
void wait_for(ExecutionSpace const& exec) {
#if KOKKOS_VERSION < 30500
  exec.fence();
#else
  exec.fence("plesio::wait");
#endif
}

/// The argument with which Kokkos starts without printing.
inline auto quiet_settings() {
#if KOKKOS_VERSION >= 30700
  return Kokkos::InitializationSettings().set_disable_warnings(true);
#else
  Kokkos::InitArguments quiet;
  quiet.disable_warnings = true;
  return quiet;
#endif
}

/// An uninitialized view, allocated in the order of `exec` where Kokkos can do that.
template <class View, class ExecutionSpace, class... Extents>
View allocate([[maybe_unused]] ExecutionSpace const& exec, std::string const& label,
              Extents const&... extents) {
#if KOKKOS_VERSION < 30700
  return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), extents...);
#else
  return View(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label), extents...);
#endif
}

/// Passes a kernel's functor as a launch argument. Large functors otherwise go through one constant
/// buffer per device, which makes the launch wait for kernels on other streams.
template <class Policy>
auto lightweight(Policy const& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// Shows Kokkos's profiling tools a kernel that is launched without Kokkos while this lives.
class ProfiledKernel : NoCopy {
 public:
  template <class ExecutionSpace>
  ProfiledKernel(char const* label, ExecutionSpace const& exec) {
    if (!Kokkos::Tools::profileLibraryLoaded()) return;
    Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &id_);
  }
  ~ProfiledKernel() {
    if (Kokkos::Tools::profileLibraryLoaded()) Kokkos::Tools::endParallelFor(id_);
  }

 private:
  std::uint64_t id_ = 0;
};

/// The indices [0, size) on `exec`.
template <class Bounds = Kokkos::LaunchBounds<>, class ExecutionSpace>
auto range(ExecutionSpace const& exec, std::int64_t size) {
  return lightweight(
      Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>, Bounds>(exec, 0, size));
}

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

#if KOKKOS_VERSION < 40000 && defined(KOKKOS_ENABLE_CUDA)
using DevicePinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
using DevicePinnedSpace = Kokkos::SharedHostPinnedSpace;
#else
using DevicePinnedSpace = Kokkos::HostSpace;
#endif

/// A `T` in the host's memory that kernels can write to. It spares a small result its copy.
template <class ExecutionSpace, class T>
using Pinned = Kokkos::View<
    T, std::conditional_t<runs_on_host<ExecutionSpace>, Kokkos::HostSpace, DevicePinnedSpace>>;

}  // namespace plesio::detail
