#pragma once

// The SIMD kernels for loops and their compact lists, for the widest vectors up to 256 bits that
// this CPU has.

#include <plesio/detail/loops/pair_source.hpp>

#include "search/compact_rows.hpp"

namespace plesio::detail::simd {

/// Whether the rules treat each special pair alike in both of its rows.
bool partners_name_each_other(search::SearchArgs const& args);

/// Writes the counts and packs of some tiles, and their leaders if `rows` has an array for them.
void write_packs(search::CompactRows const& rows, int first, int last);

/// They are null if this CPU has no vectors that Highway knows.
LoopKernels loop_kernels(LoopRows const& rows, bool mixed);

}  // namespace plesio::detail::simd
