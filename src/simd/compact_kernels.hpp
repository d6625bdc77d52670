#pragma once

// The SIMD kernels for a compact list, for the widest vectors up to 256 bits that this CPU has.

#include <plesio/detail/loops/simd/simd_pairs.hpp>

#include "search/compact_rows.hpp"

namespace plesio::detail::simd {

/// Writes the counts and packs of some tiles, and their leaders if `rows` has an array for them.
void write_packs(search::CompactRows const& rows, int first, int last);

/// They are null if this CPU has no vectors that Highway knows.
template <class Scalar>
compact::SimdKernels<Scalar> pair_kernels();

}  // namespace plesio::detail::simd
