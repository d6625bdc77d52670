#pragma once

// The tuning row of the architecture that is being compiled. It is for device code alone: the host
// pass sees the fallback row, so host code asks the device through `compiled_tuning`.

#include <cstdint>
#include <type_traits>

#include <plesio/cuda/tuning.hpp>

namespace plesio::detail::compiled {

#ifdef __CUDA_ARCH__
inline constexpr int architecture = __CUDA_ARCH__ / 10;
#else
inline constexpr int architecture = 0;
#endif

/// Whether code for an architecture has the instructions of tensor_filter.cuh.
constexpr bool has_tensor_filter(int target) { return target >= 80; }
inline constexpr bool tensor_filter = has_tensor_filter(architecture);

inline constexpr cuda::Tuning row = cuda::tuning_for(architecture);

inline constexpr int warp_size = row.warp_size;
inline constexpr int bin_block_size = row.bin_block_size;
inline constexpr int build_block_size = row.build_block_size;
inline constexpr int pair_block_size = row.pair_block_size;
inline constexpr int count_blocks = row.count_blocks;
inline constexpr int fill_blocks = row.fill_blocks;
inline constexpr int candidates_per_lane = row.candidates_per_lane;
inline constexpr int ruled_block_size = row.ruled_block_size;
inline constexpr int ruled_blocks = row.ruled_blocks;
inline constexpr int ruled_candidates_per_lane = row.ruled_candidates_per_lane;
inline constexpr int threads_per_particle = row.threads_per_particle;

using SharedCoordinate = std::conditional_t<row.shared_coordinate_bytes == 4, float, double>;
using SharedEntry = std::conditional_t<row.shared_entry_bytes == 1, std::uint8_t, std::uint32_t>;

}  // namespace plesio::detail::compiled
