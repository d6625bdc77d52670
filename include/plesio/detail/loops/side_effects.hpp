#pragma once

// A caller's function may write to the data of its row's particle. So a loop shares a row among
// threads, or meets a pair from one side only, just if the function writes nothing but its sums.
// The compiler proves that: it can reuse a byte that was loaded before a call only if the call
// cannot have changed it. Where it has no proof, as without optimization, the function is taken to
// write.

#include <Kokkos_Core.hpp>
#include <cstring>
#include <type_traits>

#include <plesio/detail/kokkos_bridge.hpp>

namespace plesio::detail {

/// Calls `function` with `Arguments` of which the compiler knows nothing.
template <class... Arguments, class Function>
KOKKOS_INLINE_FUNCTION void call_with_any(Function const& function, unsigned char const* bytes) {
  [&](Arguments... arguments) {
    (memcpy(static_cast<void*>(&arguments), bytes, sizeof arguments), ...);
    function(arguments...);
  }(Arguments{}...);
}

/// The address of a zero. For all that the compiler knows, it is that of any byte.
unsigned char const* unknown_address();

template <class Function, class... Arguments>
[[gnu::noinline]] PLESIO_FLATTEN bool may_write_on_host(Function const& function) {
  unsigned char const* const any = unknown_address();
  unsigned char const before = *any;
  if (before != 0) call_with_any<Arguments...>(function, any);
  return !__builtin_constant_p(*any == before);
}

#ifdef KOKKOS_ENABLE_CUDA
/// It is never launched. It has shared memory unless the compiler has found that of no use.
template <class Function, class... Arguments>
__global__ void witness_writes(Function const function, unsigned char* any) {
  __shared__ unsigned char witness[32];
  unsigned char const before = *any;
  call_with_any<Arguments...>(function, any);
  if (*any == before) return;
  witness[threadIdx.x] = before;
  __syncthreads();
  *any = witness[0];
}
#endif

/// A function object can give its word instead.
template <class Function, class = void>
inline constexpr bool vouches = false;
template <class Function>
inline constexpr bool vouches<Function, std::enable_if_t<Function::writes_only_sums>> = true;

/// Whether `function` is known to write to nothing but its `Arguments`.
template <class ExecutionSpace, class... Arguments, class Function>
bool writes_only_sums([[maybe_unused]] Function const& function) {
  if constexpr (vouches<Function>) {
    return true;
  } else if constexpr (runs_on_host<ExecutionSpace>) {
    return !may_write_on_host<Function, Arguments...>(function);
  } else {
#ifdef KOKKOS_ENABLE_CUDA
    static bool const has_proof = [] {
      cudaFuncAttributes kernel{};
      return cudaFuncGetAttributes(&kernel, witness_writes<Function, Arguments...>) ==
                 cudaSuccess &&
             kernel.sharedSizeBytes == 0;
    }();
    return has_proof;
#else
    return false;
#endif
  }
}

}  // namespace plesio::detail
