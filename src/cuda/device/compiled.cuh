#pragma once

// The tuning row of the architecture that is being compiled. It is for device code alone: the host
// pass sees the fallback row, so host code asks `Launcher`.

#include <plesio/cuda/tuning.hpp>

namespace plesio::detail::cuda::compiled {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "The native kernels need compute capability 7.0: set PLESIO_ENABLE_CUDA=OFF for an older GPU"
#endif

#ifdef __CUDA_ARCH__
inline constexpr int architecture = __CUDA_ARCH__ / 10;
#else
inline constexpr int architecture = 0;
#endif

inline constexpr plesio::cuda::Tuning row = plesio::cuda::tuning_for(architecture);

inline constexpr int warp_size = row.warp_size;
inline constexpr int bin_block_size = row.bin_block_size;
inline constexpr int build_block_size = row.build_block_size;
inline constexpr int pair_block_size = row.pair_block_size;
inline constexpr int count_blocks = row.count_blocks;
inline constexpr int fill_blocks = row.fill_blocks;
inline constexpr int ruled_block_size = row.ruled_block_size;
inline constexpr int ruled_blocks = row.ruled_blocks;
inline constexpr int threads_per_particle = row.threads_per_particle;

}  // namespace plesio::detail::cuda::compiled
