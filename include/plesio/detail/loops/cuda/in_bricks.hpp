#pragma once

// The kernel of the loops over a compact list on CUDA. A thread block serves one brick.

#include <cuda_runtime.h>

#include <cstring>

#include <plesio/detail/loops/compact_list.hpp>

#if defined(__NVCC__) && CUDART_VERSION >= 12040
#define PLESIO_REGISTER_LIMIT(registers) __maxnreg__(registers)
#else
#define PLESIO_REGISTER_LIMIT(registers) __launch_bounds__(StagedLaunch::most_threads)
#endif

namespace plesio::detail::compact {

inline constexpr unsigned all_lanes = ~0U;

/// `shuffle(word)` for each word of `value`.
template <class T, class Shuffle>
__device__ T shuffled(T value, Shuffle const& shuffle) {
  int words[(sizeof(T) + sizeof(int) - 1) / sizeof(int)]{};
  memcpy(words, &value, sizeof value);
#pragma unroll
  for (int& word : words) word = shuffle(word);
  memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

template <class Loop>
__global__ void PLESIO_REGISTER_LIMIT(Loop::registers)
    in_bricks(__grid_constant__ Loop const loop) {
  extern __shared__ uint4 plesio_stage[];
#if __CUDA_ARCH__ >= 900
  // The launch may begin while the kernel before it is ending.
  asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
  loop(plesio_stage);
}

}  // namespace plesio::detail::compact
