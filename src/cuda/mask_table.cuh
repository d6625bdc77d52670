#pragma once

#include <cstdint>

#include "cuda/warp.cuh"

namespace plesio::detail {

/// In shared memory, which of each lane's candidates each of a tile's rows holds.
class MaskTable {
 public:
  /// The words of one row. Each has the masks of two lanes.
  static constexpr int words = warp_size / 2;

  __device__ std::uint16_t& mask(int row, int lane) { return rows_[row].masks[lane]; }
  __device__ unsigned& word(int row, int n) { return rows_[row].pairs[n]; }

  /// Sets or clears the bit of a lane's candidate `k`, while other lanes do the same.
  __device__ void set(int row, int lane, int k, bool held) {
    unsigned const bit = 1U << (lane % 2 * 16 + k);
    if (held) {
      atomicOr(&word(row, lane / 2), bit);
    } else {
      atomicAnd(&word(row, lane / 2), ~bit);
    }
  }

 private:
  /// One word of padding keeps the rows on different banks.
  union {
    std::uint16_t masks[warp_size];
    unsigned pairs[words + 1];
  } rows_[warp_size];
};

}  // namespace plesio::detail
