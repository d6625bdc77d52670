#pragma once

// The native kernels, as code that nvcc does not compile sees them. Each takes one struct.

#include <plesio/cuda/tuning.hpp>

#include "cuda/search/tile_plan.hpp"
#include "search/backend.hpp"
#include "search/compact_rows.hpp"
#include "search/expand_row.hpp"

namespace plesio::detail::cuda {

/// The public launch helpers.
namespace toolkit = plesio::cuda;

/// A kernel's name, and the members of its `Tuning` row that it was compiled with.
struct KernelInfo {
  using Member = int toolkit::Tuning::*;

  char const* name;
  Member block_size;
  /// If set, only so many blocks get shared memory, and the rest of that memory serves as cache.
  Member blocks = nullptr;
};

template <class Parameters>
struct Kernel {
  void (*function)(Parameters);
  KernelInfo info;
};

struct BinParameters {
  search::BinArgs args;
  search::KernelScratch* scratch;
  /// Done first, unless its `stats` are null.
  search::Preparation preparation;
};

struct PlanParameters {
  search::SearchArgs args;
  PlannedTiles plans;
  search::Report const* report;
};

struct SearchParameters {
  search::SearchArgs args;
  search::SearchOutput output;
  search::Pass pass;
  PlannedTiles plans;
  /// Optional. The row lengths are added to it.
  ListTotals* totals;
};

using ExpandParameters = search::ExpandRow;

struct ScanParameters {
  Rows rows;
  ListTotals* totals;
  search::KernelScratch* scratch;
};

struct LongSortParameters {
  Rows rows;
  search::KernelScratch* scratch;
};

namespace kernels {

extern Kernel<BinParameters> const bin;
/// For a thread to each particle. Its shorter code starts sooner.
extern Kernel<BinParameters> const bin_few;

extern Kernel<PlanParameters> const plan_tiles;

/// One for each value of `search::Cutoffs`.
extern Kernel<SearchParameters> const search_scalar[3];
extern Kernel<SearchParameters> const search_tensor[3];
/// It comes before the plans, and says in the report whether it has done the search.
extern Kernel<SearchParameters> const search_sparse;

/// A warp edits the special pairs of so many rows.
inline constexpr int special_rows = 16;
extern Kernel<SearchParameters> const drop_special;
extern Kernel<SearchParameters> const flag_special;

extern Kernel<ExpandParameters> const expand_csr;
extern Kernel<ExpandParameters> const expand_table;
extern Kernel<ExpandParameters> const transpose_table;
extern Kernel<ExpandParameters> const expand_csr_shifts;
extern Kernel<ExpandParameters> const expand_table_shifts;

extern Kernel<search::AllPairs> const count_all_pairs;
extern Kernel<search::AllPairs> const fill_all_pairs;

extern Kernel<ScanParameters> const scan_counts;

/// Each sorting kernel takes the rows that are too long for the one before, up to these lengths.
inline constexpr int short_row = 128;
inline constexpr int medium_row = 1024;
/// For CSR and for a table, both without shifts. So many lanes share a row.
inline constexpr int sorting_team = 8;
extern Kernel<Rows> const sort_short_rows[2];
/// In their place if most rows are at most this long, so that one lane can sort each.
inline constexpr int tiny_row = 16;
extern Kernel<Rows> const sort_tiny_rows;
extern Kernel<Rows> const sort_short_rows_shifts;
/// Without shifts, and with them.
extern Kernel<Rows> const sort_medium_rows[2];
extern Kernel<LongSortParameters> const sort_long_rows[2];

extern Kernel<search::Counting> const take_census;
/// In both, a warp is a worker.
extern Kernel<search::TreeSearch> const tree_pairs;
extern Kernel<search::TreeSearch> const tree_nearest;
/// For queries, and within a cutoff.
extern Kernel<search::TreeSearch> const tree_nearest_general;

inline constexpr int most_brick_tiles = compact::StagedLaunch::most_tiles;
extern Kernel<search::CompactRows> const form_bricks;
extern Kernel<search::CompactRows> const pack_bricks;
/// A warp takes `special_rows` rows of a tile.
extern Kernel<search::CompactRows> const flag_packs;

/// Calls `visit(kernel)` for every one.
template <class Visit>
void for_each(Visit const& visit) {
  auto const all = [&](auto const&... some) { (visit(some), ...); };
  all(bin, bin_few, plan_tiles);
  for (auto const& kernel : search_scalar) visit(kernel);
  for (auto const& kernel : search_tensor) visit(kernel);
  all(search_sparse, drop_special, flag_special, expand_csr, expand_table, transpose_table,
      expand_csr_shifts, expand_table_shifts, count_all_pairs, fill_all_pairs, scan_counts,
      sort_short_rows[0], sort_short_rows[1], sort_tiny_rows, sort_short_rows_shifts,
      sort_medium_rows[0], sort_medium_rows[1], sort_long_rows[0], sort_long_rows[1], take_census,
      tree_pairs, tree_nearest, tree_nearest_general, form_bricks, pack_bricks, flag_packs);
}

}  // namespace kernels
}  // namespace plesio::detail::cuda
