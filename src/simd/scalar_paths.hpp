#pragma once

// The seldom taken paths of the search on a CPU, which use no vectors. They are most of its code,
// so they are compiled once, and not into each kernel for each instruction set.

#include "search/special_pairs.hpp"

namespace plesio::detail::simd {

/// `search::write_hits`.
int write_hits(search::SearchArgs const& args, Rows const& rows, int i, int column,
               search::Block const& block, search::Mask hits);

/// `SpecialPairs::drop` and `flag`, for a row that no other thread works on.
void drop_partner(search::SpecialPairs const& row, int n);
void flag_partner(search::SpecialPairs const& row, int n);

}  // namespace plesio::detail::simd
