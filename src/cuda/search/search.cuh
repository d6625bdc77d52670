#pragma once

// The native binned search. A warp serves one tile at a time, and cuts its runs into chunks of
// blocks. A chunk's masks pass through these stages in shared memory:
//
//   filter -> recheck in double -> rules -> count and save, or write

#include "cuda/device/atomics.cuh"
#include "cuda/device/ptx.cuh"
#include "cuda/fill/fill_order.hpp"
#include "cuda/launch/kernels.hpp"
#include "cuda/search/exclusions.cuh"
#include "cuda/search/half_rule.cuh"
#include "cuda/search/tile_planner.cuh"
#include "cuda/search/trial_cutoff.cuh"
#include "search/search_args.hpp"

namespace plesio::detail::cuda {

/// The shared memory of one warp. The stages of a chunk take turns with part of it.
template <class FloatFilter>
struct SearchStorage {
  MaskChunk chunk;
  TilePlan plan;
  /// The *window*: 32 of the tile's runs, and the blocks before each.
  search::Run runs[warp_size];
  int blocks_before[warp_size + 1];
  int record_blocks;
  /// Of the warp's rows so far.
  ListTotals totals;
  /// What cuda/fill/fill_order.hpp says.
  bool by_point;
  bool rows_apart;
  union {
    typename FloatFilter::Storage filter;
    HalfRuleStorage half_rule;
    ExclusionStorage exclusions;
  };
};

/// Writes the calling lane's hits of a chunk into row `i`, and returns its next column.
__device__ __noinline__ inline int write_chunk(SearchParameters const& parameters, int i,
                                               int column, MaskChunk const& chunk, int blocks) {
  for (int block = 0; block < blocks; ++block) {
    column = search::write_hits(parameters.args, parameters.output.rows, i, column,
                                chunk.blocks[block], chunk.masks[lane_index()][block]);
  }
  return column;
}

// A large system seldom needs the next two. As calls they stay out of the instruction cache.

__device__ __noinline__ inline void plan_alone(search::SearchArgs const& args, int tile,
                                               TilePlan& plan) {
  TilePlanner<1>(args, tile, 1).plan(&plan);
}

__device__ __noinline__ inline void look_up_run(search::CellGrid const& grid, TilePlan const& plan,
                                                int n, search::Run& run) {
  run = n < plan.runs() ? plan.frame.stencil.run(grid, n) : search::Run{};
}

/// Moves the points of a tile that have rows to the first lanes. It has some.
__device__ inline TileRows rows_of(search::CellGrid const& grid, TilePlan const& plan) {
  int const count = __popc(plan.rows);
  int n = min(lane_index(), count - 1);
  if (plan.rows != search::first_bits(count)) n = static_cast<int>(__fns(plan.rows, 0, n + 1));
  return {count, plan.first_point + n, __ldg(grid.indices + plan.first_point + n)};
}

/// The search of one tile that has some rows.
template <class FloatFilter>
class TileSearch {
  using Storage = SearchStorage<FloatFilter>;

 public:
  /// The plan is in `storage`. `group` is the tile's, if it was planned ahead.
  __device__ TileSearch(SearchParameters const& parameters, Storage& storage,
                        TileGroup const* group)
      : parameters_(parameters),
        args_(parameters.args),
        output_(parameters.output),
        storage_(storage),
        chunk_(storage.chunk),
        group_(group),
        runs_(from_lane(storage.plan.runs(), 0)),
        rows_(rows_of(args_.i_grid, storage.plan)) {}

  __device__ void run() {
    int blocks = 0;
#pragma unroll 1
    for (int first = 0; first < runs_; first += warp_size) {
      blocks += round_up(move_window(first), +quad_size);
    }
    if (!writes()) reserve_record(blocks);
    if (blocks == 0 || (output_.masks.capacity == 0 && parameters_.pass == search::Pass::save)) {
      enter_row();
      return;
    }
    TrialCutoff trial(args_.nearest, blocks);
    // Rows are written only once their cutoffs are settled.
    writes_now_ = writes() && args_.nearest == 0;
    for (;;) {
      cutoff_ = trial.fraction();
      found_ = writes_now_ ? output_.part.begin(rows_.particle) : 0;
      saved_ = rechecked_ = 0;
      if (!search_runs() || writes_now_) return;
      if (args_.nearest > 0 && trial.retries(rows_.has_own() ? found_ - rechecked_ : INT_MAX))
        continue;
      if (!writes()) break;
      writes_now_ = true;
    }
    if (rows_.has_own()) {
      output_.rows.counts[rows_.particle] = output_.part.begin(rows_.particle) + found_;
    }
    if (parameters_.totals != nullptr) add_totals(rows_.has_own() ? found_ : 0);
  }

 private:
  [[nodiscard]] __device__ bool writes() const { return parameters_.pass == search::Pass::write; }

  __device__ void add_totals(int count) const {
    // A sum of 32 counts may not fit into an int, but those of their halves do.
    std::int64_t const sum =
        (std::int64_t{warp_sum(count >> 16U)} << 16U) + warp_sum(count & 0xFFFF);
    int const longest = warp_max(count);
    if (lane_index() != 0) return;
    storage_.totals = {storage_.totals.pairs + sum, max(storage_.totals.max_count, longest)};
  }

  /// Fills the window with the runs from `first` on, and returns their blocks.
  __device__ int move_window(int first) const {
    int const n = first + lane_index();
    int const stored = from_lane(storage_.plan.first_run, 0);
    search::Run& run = storage_.runs[lane_index()];
    __syncwarp();
    if (stored == TilePlan::not_stored) {
      look_up_run(args_.j_grid, storage_.plan, n, run);
    } else {
      run = n < runs_ ? group_->runs[stored + n] : search::Run{};
    }
    __syncwarp();
    int const end = warp_inclusive_sum(run.blocks());
    storage_.blocks_before[lane_index() + 1] = end;
    if (lane_index() == 0) storage_.blocks_before[0] = 0;
    __syncwarp();
    return from_lane(end, warp_size - 1);
  }

  /// Asks for memory for the tile's masks. The answer comes while the first chunk is filtered.
  __device__ void reserve_record(int blocks) {
    if (lane_index() == 0) storage_.record_blocks = blocks;
    __syncwarp();
    // The particle's load must end first, or its next use would wait for the atomic too.
    rows_.particle = from_lane(rows_.particle, lane_index());
    start_ = ptx::fetch_add(&output_.report->mask_quads + lane_index(),
                            output_.masks.record_quads(blocks, rows_.count), lane_index() == 0);
  }

  /// Returns the address of the calling lane's row. The first chunk enters it in the directory.
  __device__ search::RowAddress enter_row() const {
    if (writes()) return {};
    search::RowAddress const address =
        output_.masks.address(from_lane(start_, 0), storage_.record_blocks, rows_.count,
                              lane_index(), storage_.rows_apart);
    if (saved_ == 0 && rows_.has_own()) {
      output_.masks.directory[storage_.by_point ? rows_.point : rows_.particle] = address;
    }
    return address;
  }

  /// Returns whether the search goes on, and so do the functions that it calls.
  __device__ bool search_runs() {
#pragma unroll 1
    for (int first = 0; first < runs_; first += warp_size) {
      if (runs_ > warp_size) move_window(first);
      if (!search_window()) return false;
    }
    return true;
  }

  /// Empty blocks fill the last quad.
  __device__ bool search_window() {
    int const end = from_lane(storage_.blocks_before[warp_size], 0);
    for (int first = 0; first < end; first += chunk_blocks) {
      __syncwarp();
      describe_block(first + lane_index(), end);
      __syncwarp();
      if (!search_chunk(min(round_up(end - first, +quad_size), +chunk_blocks))) return false;
    }
    return true;
  }

  /// Makes one of the window's blocks the calling lane's block of the chunk.
  __device__ void describe_block(int block, int end) const {
    int n = 0;
#pragma unroll
    for (int step = warp_size / 2; step > 0; step /= 2) {
      if (storage_.blocks_before[n + step] <= block) n += step;
    }
    search::Run const& run = storage_.runs[n];
    int const point = run.points.begin + (block - storage_.blocks_before[n]) * block_size;
    bool const exists = block < end;
    chunk_.blocks[lane_index()] = exists ? search::Block{point, run.image} : search::Block{};
    chunk_.frames[lane_index()] = {run.offset,
                                   exists ? min(run.points.end - point, +block_size) : 0};
  }

  __device__ bool search_chunk(int blocks) {
    recheck(filter_chunk(blocks));
    clear_own_points(args_, rows_, chunk_, blocks);
    if (args_.test.rules.half) HalfRule(args_, rows_, chunk_, storage_.half_rule).apply(blocks);
    if (args_.test.rules.has_exclusions()) {
      __syncwarp();
      Exclusions(args_, rows_, chunk_, storage_.exclusions).apply(blocks);
    }
    if (!writes_now_) return count_and_save(blocks);
    if (rows_.has_own()) found_ = write_chunk(parameters_, rows_.particle, found_, chunk_, blocks);
    return true;
  }

  __device__ void load_quad(int first, Point (&points)[quad_size]) const {
#pragma unroll
    for (int n = 0; n < quad_size; ++n) {
      points[n] = load_point(args_.j_grid, chunk_.blocks[first + n].first + lane_index());
    }
  }

  /// Fills the chunk's masks. For each quad, the result has four bits, which say for which of the
  /// lane's rows its block has a borderline candidate.
  [[nodiscard]] __device__ unsigned filter_chunk(int blocks) const {
    Point points[quad_size];
    load_quad(0, points);
    search::TileFrame const& tile = storage_.plan.frame;
    FloatFilter const filter(storage_.filter,
                             {args_.test.rules, *tile.geometry, tile.error,
                              from_center(load_point(args_.i_grid, rows_.point), tile.center()),
                              cutoff_ * tile.geometry->floats.cutoff});
    unsigned borderline = 0;
#pragma unroll 1
    for (int first = 0; first < blocks; first += quad_size) {
#pragma unroll
      for (int n = 0; n < quad_size; ++n) {
        BlockFrame const frame = chunk_.frames[first + n];
        Point const& p = points[n];
        filter.stage(n,
                     {p.x + frame.offset[0], p.y + frame.offset[1], p.z + frame.offset[2], p.size},
                     lane_index() < frame.length);
      }
      if (first + quad_size < blocks) load_quad(first + quad_size, points);
      __syncwarp();
      borderline |= (rows_.count > 2 * row_step ? test_quad<lane_rows>(filter, first)
                                                : test_quad<2>(filter, first))
                    << first;
      __syncwarp();
    }
    return borderline;
  }

  /// Does that for the staged quad, and for each lane's first `count` rows.
  template <int count>
  [[nodiscard]] __device__ unsigned test_quad(FloatFilter const& filter, int first) const {
    Verdicts verdicts[count]{};
    filter.test(verdicts);
    unsigned borderline = 0;
#pragma unroll
    for (int k = 0; k < count; ++k) {
      chunk_.masks[lane_row(k)][first + lane_block()] = verdicts[k].hits();
      if (verdicts[k].has_borderline()) borderline |= 1U << k;
    }
    return borderline;
  }

  /// Works out anew, in double, every mask that the filter has marked.
  __device__ void recheck(unsigned borderline) {
    for (Mask lanes = ballot(borderline != 0); lanes != 0; lanes &= lanes - 1) {
      int const lane = lowest_bit(lanes);
      for (unsigned rest = from_lane(borderline, lane); rest != 0; rest &= rest - 1) {
        int const row = lane / quad_size + lowest_bit(rest) % lane_rows * row_step;
        int const block = (lowest_bit(rest) & -quad_size) + lane % quad_size;
        if (row >= rows_.count) continue;
        Mask const hits = recheck_block(args_, from_lane(rows_.particle, row), chunk_, block);
        if (lane_index() != row) continue;
        chunk_.masks[row][block] = hits;
        rechecked_ += __popc(hits);
      }
    }
  }

  __device__ bool count_and_save(int blocks) {
    search::RowMasks const record = output_.masks.open(enter_row());
    bool const saves = any_lane(record.blocks > 0);
    if (!saves && parameters_.pass == search::Pass::save) return false;
    if (saves && lane_index() < blocks) {
      record.describe(saved_ + lane_index(), chunk_.blocks[lane_index()]);
    }
    auto* target = reinterpret_cast<uint4*>(&record.mask(saved_));
#pragma unroll 1
    for (int first = 0; first < blocks; first += quad_size, target += record.rows) {
      uint4 const hits = chunk_.quad(lane_index(), first);
      found_ += __popc(hits.x) + __popc(hits.y) + __popc(hits.z) + __popc(hits.w);
      if (saves && rows_.has_own()) store_streaming(target, hits);
    }
    saved_ += blocks;
    return true;
  }

  SearchParameters const& parameters_;
  search::SearchArgs const& args_;
  search::SearchOutput const& output_;
  Storage& storage_;
  MaskChunk& chunk_;
  TileGroup const* group_;
  int runs_;
  TileRows rows_;
  /// In the first lane, where the record starts. And the blocks that have been saved there.
  std::uint64_t start_ = 0;
  int saved_ = 0;
  /// The hits of the calling lane's row so far, or its next column if rows are written.
  int found_ = 0;
  bool writes_now_ = false;
  /// That row's `TrialCutoff::fraction`, and its rechecked hits, which may lie beyond that.
  float cutoff_ = 1;
  int rechecked_ = 0;
};

template <class FloatFilter>
__device__ void search_tile(SearchParameters const& parameters, SearchStorage<FloatFilter>& storage,
                            unsigned tile) {
  bool const is_planned = tile / TileGroup::size < parameters.plans.count;
  TileGroup const* const group =
      parameters.plans.groups + (is_planned ? tile / TileGroup::size : 0);
  __syncwarp();
  if (is_planned) {
    copy_in_warp(storage.plan, group->tiles[tile % TileGroup::size]);
  } else {
    plan_alone(parameters.args, static_cast<int>(tile), storage.plan);
  }
  __syncwarp();
  if (any_lane(storage.plan.rows != 0)) TileSearch<FloatFilter>(parameters, storage, group).run();
}

/// Cutoffs that vary take more registers and shared memory, and so have a tuning of their own.
template <class FloatFilter, bool varies>
__global__ void __launch_bounds__(varies ? compiled::ruled_block_size : compiled::build_block_size,
                                  varies ? compiled::ruled_blocks : compiled::count_blocks)
    search_tiles(__grid_constant__ SearchParameters const parameters) {
  constexpr int threads = varies ? compiled::ruled_block_size : compiled::build_block_size;
  __shared__ SearchStorage<FloatFilter> storage[threads / warp_size];
  ptx::follow_previous_kernel();
  search::SearchArgs const& args = parameters.args;
  search::Report& report = *parameters.output.report;
  bool const writes = parameters.pass == search::Pass::write;
  if (any_lane(report.deferred || (writes && !parameters.output.fills(Fill::search)))) return;
  if (args.tries_sparse && !writes && any_lane(report.searched_sparse)) return;
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    report.filter = FloatFilter::name;
    if (writes) report.fill = Fill::search;
  }
  int const warp = warp_in_block();
  int const tiles = from_lane(args.i_grid.stats->tiles, 0);
  if (lane_index() == 0) {
    storage[warp].totals = {};
    storage[warp].by_point = fills_by_point(args.i_grid, parameters.output);
    storage[warp].rows_apart = fills_rows_apart(args.i_grid, parameters.output);
  }
  share_out(tiles, report.next_tile, warp, threads / warp_size,
            [&](int n) { search_tile(parameters, storage[warp], n); });
  if (parameters.totals == nullptr) return;
  // Atomics on one address take turns, so each block makes only these two.
  __syncthreads();
  if (threadIdx.x > 0) return;
  ListTotals totals{};
  for (auto const& own : storage) {
    totals = {totals.pairs + own.totals.pairs, max(totals.max_count, own.totals.max_count)};
  }
  Atomics::add(&parameters.totals->pairs, totals.pairs);
  Atomics::max(&parameters.totals->max_count, totals.max_count);
}

template <template <Cutoffs> class FloatFilter, Cutoffs cutoffs>
constexpr Kernel<SearchParameters> search_kernel(char const* name) noexcept {
  constexpr bool varies = cutoffs != Cutoffs::same;
  return {search_tiles<FloatFilter<cutoffs>, varies>,
          {name, varies ? &toolkit::Tuning::ruled_block_size : &toolkit::Tuning::build_block_size}};
}

}  // namespace plesio::detail::cuda
