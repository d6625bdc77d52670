#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <exception>

#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/error.hpp>

#include "base/arithmetic.hpp"
#include "base/free_memory.hpp"
#include "base/message.hpp"

namespace plesio::detail {

/// Room for `needed` and a little more, so that sizes that drift between rebuilds soon fit.
/// Large totals drift less.
constexpr std::int64_t with_headroom(std::int64_t needed) {
  return needed + max(needed / 64, min<std::int64_t>(needed / 16, 1 << 14));
}

/// The bytes that can still be had in the memory of `exec`; infinite if that is not known.
template <class ExecutionSpace>
double free_bytes(ExecutionSpace const& /*exec*/) {
  return runs_on_host<ExecutionSpace> ? free_host_bytes() : HUGE_VAL;
}

#ifdef KOKKOS_ENABLE_CUDA
inline double free_bytes(Kokkos::Cuda const& exec) {
  std::size_t bytes = 0;
  std::size_t total = 0;
  bool const known = cudaSetDevice(exec.cuda_device()) == cudaSuccess &&
                     cudaMemGetInfo(&bytes, &total) == cudaSuccess;
  return known ? static_cast<double>(bytes) : HUGE_VAL;
}
#endif

template <class ExecutionSpace>
[[noreturn]] void refuse_bytes(std::string const& what, double bytes, double available) {
  throw Error(message("out of memory: ", what, " needs ", Rough{bytes}, " bytes in ",
                      ExecutionSpace::memory_space::name(),
                      available < bytes ? message(", where ", Rough{available}, " are free") : "",
                      "; check the cutoff and its unit"));
}

/// Throws `Error` if `bytes` cannot be had. On the host, Linux would grant them, and kill the
/// program once it fills them.
template <class ExecutionSpace>
void check_bytes(ExecutionSpace const& exec, char const* what, double bytes) {
  constexpr double worth_asking = 1 << 25;
  if (bytes < worth_asking) return;
  double const available = free_bytes(exec);
  if (bytes > available) refuse_bytes<ExecutionSpace>(what, bytes, available);
}

/// Replaces `view` by an uninitialized one. The old memory is released first, to keep the peak low.
template <class ExecutionSpace, class View, class... Extents>
void reallocate(ExecutionSpace const& exec, View& view, char const* label, Extents... extents) {
  view = View();
  double const per_entry = rank_of<View> > static_cast<int>(sizeof...(Extents)) ? 3 : 1;
  double const bytes =
      (static_cast<double>(extents) * ... * (per_entry * sizeof(typename View::value_type)));
  check_bytes(exec, label, bytes);
  try {
    view = allocate<View>(exec, label, static_cast<std::size_t>(extents)...);
  } catch (std::exception const&) {
    refuse_bytes<ExecutionSpace>(label, bytes, free_bytes(exec));
  }
}

/// Makes `view` at least `needed` long, without keeping its contents.
template <class ExecutionSpace, class View>
auto* reserve(ExecutionSpace const& exec, View& view, char const* label, std::int64_t needed) {
  if (static_cast<std::int64_t>(view.extent(0)) < needed) {
    reallocate(exec, view, label, with_headroom(needed));
  }
  return view.data();
}

}  // namespace plesio::detail
