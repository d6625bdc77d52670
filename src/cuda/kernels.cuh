#pragma once

#include "cuda/launcher.cuh"

namespace plesio::detail::kernels {

// binning.cu
extern Kernel const reset;
extern Kernel const locate;
extern Kernel const count_cells;
extern Kernel const scatter;
extern Kernel const pack;

// scan.cu. A scan is two launches of one shape: sums of chunks, and then the chunks' scans.
inline constexpr int scanned_per_thread = 4;
extern Kernel const sum_cells;
extern Kernel const scan_cells;
extern Kernel const sum_rows;
extern Kernel const scan_rows;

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
