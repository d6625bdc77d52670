#pragma once

// Turns a mask into entries with one instruction of AVX-512 VBMI2. Highway 1.0 has that only in a
// target of its own, for which every kernel would be compiled once more.

#ifdef __x86_64__

#include <immintrin.h>

#include <cstdint>

#include <plesio/detail/loops/compact_list.hpp>

namespace plesio::detail::simd {

/// Appends the entries of `count` blocks, whose masks are `tile_size` apart. It writes up to a
/// block beyond the end that it returns.
__attribute__((target("popcnt,avx512f,avx512bw,avx512vbmi2"))) inline std::uint16_t*
append_whole_blocks(std::uint16_t* end, std::uint16_t const* starts, std::uint32_t const* masks,
                    int count) {
  using Entries = std::uint16_t __attribute__((vector_size(64)));
  Entries offsets;
  for (int k = 0; k < compact::block_size; ++k) offsets[k] = k << compact::level_bits;
  for (int n = 0; n < count; ++n, masks += compact::tile_size) {
    auto const all = reinterpret_cast<__m512i>(offsets + starts[n]);
    // NOLINTNEXTLINE(portability-simd-intrinsics)
    _mm512_storeu_si512(end, _mm512_mask_compress_epi16(all, *masks, all));
    end += __builtin_popcount(*masks);
  }
  return end;
}

}  // namespace plesio::detail::simd

#endif
