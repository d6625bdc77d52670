#pragma once

#include <cstdint>

namespace plesio::detail::simd {

/// For each mask of 8 lanes, the lanes that it has, in rising order and times `factor`.
template <class T, unsigned factor>
struct BasicCompressTable {
  static constexpr int lanes = 8;

  alignas(32) T sources[1 << lanes][lanes]{};

  constexpr BasicCompressTable() noexcept {
    for (unsigned mask = 0; mask < 1U << lanes; ++mask) {
      int count = 0;
      for (int lane = 0; lane < lanes; ++lane) {
        if ((mask >> lane & 1U) != 0) sources[mask][count++] = static_cast<T>(lane * factor);
      }
    }
  }
};

using CompressTable = BasicCompressTable<std::int32_t, 1>;

inline constexpr CompressTable compress_table;

}  // namespace plesio::detail::simd
