#pragma once

#include <cstdint>

namespace plesio::detail::simd {

/// For each mask of 8 lanes, the lanes that it has, in rising order.
struct CompressTable {
  static constexpr int lanes = 8;

  alignas(32) std::int32_t sources[1 << lanes][lanes]{};

  constexpr CompressTable() noexcept {
    for (unsigned mask = 0; mask < 1U << lanes; ++mask) {
      int count = 0;
      for (int lane = 0; lane < lanes; ++lane) {
        if ((mask >> lane & 1U) != 0) sources[mask][count++] = lane;
      }
    }
  }
};

inline constexpr CompressTable compress_table;

}  // namespace plesio::detail::simd
