#pragma once

// The native kernels, as code that nvcc does not compile sees them. Each takes one struct.

#include <plesio/cuda/tuning.hpp>

#include "cuda/search/tile_plan.hpp"
#include "search/backend.hpp"
#include "search/classifier.hpp"
#include "search/compact_rows.hpp"

namespace plesio::detail::cuda {

/// The public launch helpers.
namespace toolkit = plesio::cuda;

/// A kernel's name, and the members of its `Tuning` row that it was compiled with.
struct KernelInfo {
  char const* name;
  int toolkit::Tuning::*block_size;
  /// If set, only so many blocks get shared memory, and the rest of that memory serves as cache.
  int toolkit::Tuning::*blocks = nullptr;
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

struct ExpandParameters {
  search::CellGrid i_grid;
  search::CellGrid j_grid;
  search::SearchOutput output;
};

struct AllPairsParameters {
  search::AllPairs pairs;
  Rows rows;
  /// Only for the fill.
  search::Report* report;
};

struct ScanParameters {
  Rows rows;
  ListTotals* totals;
  search::KernelScratch* scratch;
};

struct LongSortParameters {
  Rows rows;
  search::KernelScratch* scratch;
};

struct CensusParameters {
  Columns columns;
  search::Classifier classifier;
  rules::Census* census;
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

extern Kernel<AllPairsParameters> const count_all_pairs;
extern Kernel<AllPairsParameters> const fill_all_pairs;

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

extern Kernel<CensusParameters> const take_census;
/// In both, a warp is a worker.
extern Kernel<search::TreeSearch> const tree_pairs;
extern Kernel<search::TreeSearch> const tree_nearest;

inline constexpr int most_brick_tiles = 8;
extern Kernel<search::CompactRows> const form_bricks;
extern Kernel<search::CompactRows> const pack_bricks;
/// A warp takes `special_rows` rows of a tile.
extern Kernel<search::CompactRows> const flag_packs;

/// Calls `visit(kernel)` for every one.
template <class Visit>
void for_each(Visit const& visit) {
  visit(bin);
  visit(bin_few);
  visit(plan_tiles);
  for (auto const& kernel : search_scalar) visit(kernel);
  for (auto const& kernel : search_tensor) visit(kernel);
  visit(search_sparse);
  for (auto const& kernel : {drop_special, flag_special}) visit(kernel);
  for (auto const& kernel :
       {expand_csr, expand_table, transpose_table, expand_csr_shifts, expand_table_shifts}) {
    visit(kernel);
  }
  for (auto const& kernel : {count_all_pairs, fill_all_pairs}) visit(kernel);
  visit(scan_counts);
  for (auto const& kernel : sort_short_rows) visit(kernel);
  for (auto const& kernel : {sort_tiny_rows, sort_short_rows_shifts}) visit(kernel);
  for (auto const& kernel : sort_medium_rows) visit(kernel);
  for (auto const& kernel : sort_long_rows) visit(kernel);
  visit(take_census);
  for (auto const& kernel : {tree_pairs, tree_nearest}) visit(kernel);
  for (auto const& kernel : {form_bricks, pack_bricks, flag_packs}) visit(kernel);
}

}  // namespace kernels
}  // namespace plesio::detail::cuda
