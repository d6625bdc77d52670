#pragma once

#include <cstdint>

#include "cuda/warp.cuh"

namespace plesio::detail {

/// A Bloom filter for each of a tile's rows, in shared memory. Row n has bit n of every word, so
/// three loads ask all 32 about a hash.
class RowFilter {
 public:
  __device__ void clear() {
#pragma unroll
    for (int n = 0; n < size; n += warp_size) words_[n + lane_index()] = 0;
  }

  /// Adds `hash` to the calling lane's row, if it is `wanted`.
  __device__ void insert(std::uint32_t hash, bool wanted) {
#pragma unroll
    for (int n = 0; n < probes; ++n)
      atomicOr(words_ + slot(hash, n), wanted ? 1U << lane_index() : 0);
  }

  /// A bit for each row that has `hash`, and rarely for another.
  __device__ unsigned rows_with(std::uint32_t hash) const {
    unsigned rows = all_lanes;
#pragma unroll
    for (int n = 0; n < probes; ++n) rows &= words_[slot(hash, n)];
    return rows;
  }

 private:
  static constexpr int size = 256;
  static constexpr int probes = 3;

  __device__ static unsigned slot(std::uint32_t hash, int n) {
    return (hash >> (2 + 8 * n)) % size;
  }

  unsigned words_[size];
};

}  // namespace plesio::detail
