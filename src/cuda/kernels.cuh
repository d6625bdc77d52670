#pragma once

#include "cuda/launcher.cuh"

namespace plesio::detail::kernels {

// binning.cu, indexed by `Depth`
extern Kernel const bin[3];
// The same to `Depth::pack` for a search without rules or shifts, which needs no `Bins::wraps`
extern Kernel const bin_plain;

// tally.cu
extern Kernel const tally;

// word_search.cu, indexed by: half
extern Kernel const count_words[2];

// expand_words.cu
extern Kernel const expand_rows;
extern Kernel const expand_table;

// A binned search has three variants: without shifts, with shifts, and for a batch. The last works
// shifts out whether the list stores them or not.
inline constexpr int variants = 3;
inline int variant_of(Job const& job) {
  return job.systems.given() ? 2 : static_cast<int>(job.rules.shifts);
}

// cell_search.cu, indexed by: fill rather than count, half, variant
extern Kernel const search_cells[2][2][variants];

// ruled_search.cu, indexed by: fill rather than count, variant
extern Kernel const search_ruled[2][variants];

// expand_notes.cu
extern Kernel const expand_notes;

// all_pairs.cu, indexed by: fill rather than count, extra rules
extern Kernel const all_pairs[2][2];

// table.cu
extern Kernel const transpose_table;

}  // namespace plesio::detail::kernels
