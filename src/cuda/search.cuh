#pragma once

// The native binned search. A warp serves one tile. It looks up the tile's runs, a lane for each,
// and cuts them into chunks of blocks. A chunk's masks pass through these stages in shared memory:
//
//   filter -> recheck in double -> rules -> count and save, or write

#include "cuda/atomics.cuh"
#include "cuda/exclusions.cuh"
#include "cuda/half_rule.cuh"
#include "cuda/kernels.hpp"
#include "cuda/trial_cutoff.cuh"
#include "search/row_writer.hpp"

namespace plesio::detail::cuda {

/// The shared memory of one warp. The stages of a chunk take turns with part of it.
template <class FloatFilter>
struct SearchStorage {
  MaskChunk chunk;
  search::TileFrame frame;
  /// One batch of runs, and the blocks up to the end of each.
  search::Run runs[warp_size];
  int ends[warp_size];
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

__device__ inline Point from_center(Point const& p, search::Floats3 const& center) {
  return {p.x - center[0], p.y - center[1], p.z - center[2], p.size};
}

/// The warp's version of `TileFrame::of`.
__device__ inline search::TileFrame frame_of(search::SearchArgs const& args, TileRows const& rows) {
  search::CellGrid const& grid = args.i_grid;
  int const any = from_lane(rows.particle, 0);
  int const system = grid.geometries.system_of(any);
  geometry::Geometry const& geometry = grid.geometries.all[system];
  Vector const position = grid.positions(any);
  Point const own = grid.points[rows.point];
  search::TileBounds bounds{};
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    float const cells = search::in_cells(geometry, own, a);
    bounds.low[a] = warp_min(cells);
    bounds.high[a] = warp_max(cells);
  }
  search::Floats3 const center = bounds.center(geometry);
  Point const p = from_center(own, center);
  return {
      &geometry,
      center,
      {geometry, warp_max(search::squared_norm(p.x, p.y, p.z)), position},
      {geometry, system, geometry.locate(position).cell, bounds, center, warp_min(rows.particle)}};
}

/// The search of one tile that has some rows.
template <class FloatFilter>
class TileSearch {
  using Storage = SearchStorage<FloatFilter>;

 public:
  __device__ TileSearch(SearchParameters const& parameters, Storage& storage, TileRows const& rows)
      : parameters_(parameters),
        args_(parameters.args),
        output_(parameters.output),
        storage_(storage),
        chunk_(storage.chunk),
        rows_(rows) {
    search::TileFrame const frame = frame_of(args_, rows);
    __syncwarp();
    if (lane_index() == 0) storage.frame = frame;
    __syncwarp();
  }

  __device__ void run() {
    int const runs = storage_.frame.stencil.size();
    int blocks = 0;
    // The first batch comes last, so that it is at hand afterwards. There is seldom another.
    for (int first = (runs - 1) & -warp_size; first >= 0; first -= warp_size) {
      blocks += round_up(look_up_runs(first), +quad_size);
    }
    if (!open_record(blocks)) return;
    TrialCutoff trial(args_.nearest, blocks);
    // Rows are written only once their cutoffs are settled.
    writes_now_ = writes() && args_.nearest == 0;
    for (bool is_at_hand = true;; is_at_hand = runs <= warp_size) {
      cutoff_ = trial.fraction();
      found_ = writes_now_ ? output_.part.begin(rows_.particle) : 0;
      saved_ = rechecked_ = 0;
      for (int first = 0; first < runs; first += warp_size) {
        if (first > 0 || !is_at_hand) look_up_runs(first);
        search_runs();
      }
      if (writes_now_) return;
      if (args_.nearest > 0 && trial.retries(rows_.has_own() ? found_ - rechecked_ : INT_MAX))
        continue;
      if (!writes()) break;
      writes_now_ = true;
    }
    if (rows_.has_own()) Atomics::add(output_.rows.counts + rows_.particle, found_);
  }

 private:
  [[nodiscard]] __device__ bool writes() const { return parameters_.pass == search::Pass::write; }

  /// Looks up the batch of runs from `first` on, and returns its blocks.
  __device__ int look_up_runs(int first) const {
    search::Stencil const& stencil = storage_.frame.stencil;
    int const n = first + lane_index();
    search::Run const run = n < stencil.size() ? stencil.run(args_.j_grid, n) : search::Run{};
    int const end = warp_inclusive_sum(run.blocks());
    __syncwarp();
    storage_.runs[lane_index()] = run;
    storage_.ends[lane_index()] = end;
    __syncwarp();
    return storage_.ends[warp_size - 1];
  }

  /// Takes memory for the tile's masks, and returns whether the search goes on.
  __device__ bool open_record(int blocks) {
    if (writes()) return true;
    std::uint64_t start = 0;
    if (lane_index() == 0) {
      start = Atomics::add(&output_.report->mask_quads,
                           output_.masks.record_quads(blocks, rows_.count));
    }
    start = from_lane(start, 0);
    record_ = output_.masks.address(start, blocks, rows_.count, 0);
    if (rows_.has_own()) {
      output_.masks.directory[rows_.particle] =
          output_.masks.address(start, blocks, rows_.count, lane_index());
    }
    return record_.quads() > 0 || parameters_.pass == search::Pass::count;
  }

  /// Searches the batch of runs that is at hand. Empty blocks fill its last quad.
  __device__ void search_runs() {
    int const total = from_lane(storage_.ends[warp_size - 1], 0);
    for (int first = 0; first < total; first += chunk_blocks) {
      __syncwarp();
      describe_block(first + lane_index(), total);
      __syncwarp();
      search_chunk(min(round_up(total - first, +quad_size), +chunk_blocks));
    }
  }

  /// Makes one of the batch's blocks the calling lane's block of the chunk.
  __device__ void describe_block(int block, int total) const {
    int n = 0;
#pragma unroll
    for (int step = warp_size / 2; step > 0; step /= 2) {
      if (storage_.ends[n + step - 1] <= block) n += step;
    }
    search::Run const& run = storage_.runs[n];
    int const point = run.points.begin + (block - (n > 0 ? storage_.ends[n - 1] : 0)) * block_size;
    bool const exists = block < total;
    chunk_.blocks[lane_index()] = exists ? search::Block{point, run.image} : search::Block{};
    chunk_.frames[lane_index()] = {run.offset,
                                   exists ? min(run.points.end - point, +block_size) : 0};
  }

  __device__ void search_chunk(int blocks) {
    recheck(filter_chunk(blocks));
    clear_own_points(args_, rows_, chunk_, blocks);
    if (args_.test.rules.half) HalfRule(args_, rows_, chunk_, storage_.half_rule).apply(blocks);
    if (args_.test.rules.has_exclusions()) {
      __syncwarp();
      Exclusions(args_, rows_, chunk_, storage_.exclusions).apply(blocks);
    }
    if (!writes_now_) return count_and_save(blocks);
    if (rows_.has_own()) found_ = write_chunk(parameters_, rows_.particle, found_, chunk_, blocks);
  }

  __device__ void load_quad(int first, Point (&points)[quad_size]) const {
#pragma unroll
    for (int n = 0; n < quad_size; ++n) {
      auto const* const source = reinterpret_cast<float4 const*>(args_.j_grid.points);
      float4 const p =
          __ldg(source + static_cast<unsigned>(chunk_.blocks[first + n].first + lane_index()));
      points[n] = {p.x, p.y, p.z, p.w};
    }
  }

  /// Fills the chunk's masks. For each quad, the result has four bits, which say for which of the
  /// lane's rows its block has a borderline candidate.
  [[nodiscard]] __device__ unsigned filter_chunk(int blocks) const {
    Point points[quad_size];
    load_quad(0, points);
    search::TileFrame const& tile = storage_.frame;
    FloatFilter const filter(storage_.filter,
                             {args_.test.rules, *tile.geometry, tile.error,
                              from_center(args_.i_grid.points[rows_.point], tile.center),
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

  __device__ void count_and_save(int blocks) {
    for (int first = 0; first < blocks; first += quad_size) {
      uint4 const hits = chunk_.quad(lane_index(), first);
      found_ += __popc(hits.x) + __popc(hits.y) + __popc(hits.z) + __popc(hits.w);
    }
    if (record_.quads() == 0) return;
    __syncwarp();
    search::RowMasks const record = output_.masks.open(record_);
    if (lane_index() < blocks) record.describe(saved_ + lane_index(), chunk_.blocks[lane_index()]);
    // Eight lanes write the quads of one row.
    constexpr int lanes = chunk_blocks / quad_size;
    constexpr int rows_at_once = warp_size / lanes;
    int const first = lane_index() % lanes * quad_size;
    int const first_row = lane_index() / lanes;
    Mask* target = record.masks + std::int64_t{first_row} * record.blocks + saved_ + first;
#pragma unroll
    for (int row = 0; row < search::tile_size; row += rows_at_once) {
      if (first < blocks && first_row + row < rows_.count) {
        store_streaming(reinterpret_cast<uint4*>(target), chunk_.quad(first_row + row, first));
      }
      target += std::int64_t{rows_at_once} * record.blocks;
    }
    saved_ += blocks;
  }

  SearchParameters const& parameters_;
  search::SearchArgs const& args_;
  search::SearchOutput const& output_;
  Storage& storage_;
  MaskChunk& chunk_;
  TileRows rows_;
  /// The address of the first row, and the blocks that have been saved there.
  search::RowAddress record_{};
  int saved_ = 0;
  /// The hits of the calling lane's row so far, or its next column if rows are written.
  int found_ = 0;
  bool writes_now_ = false;
  /// That row's `TrialCutoff::fraction`, and its rechecked hits, which may lie beyond that.
  float cutoff_ = 1;
  int rechecked_ = 0;
};

/// Moves the points of a tile that have rows to the first lanes.
__device__ inline TileRows rows_of(search::SearchArgs const& args, search::Tile const& tile) {
  int lane = min(lane_index(), tile.size - 1);
  int const particle = args.i_grid.indices[tile.first + lane];
  Mask const lanes = ballot(lane_index() < tile.size && args.test.has_row(particle));
  int const count = __popc(lanes);
  if (count > 0 && count < tile.size) {
    lane = static_cast<int>(__fns(lanes, 0, min(lane_index() + 1, count)));
  }
  return {count, tile.first + lane, from_lane(particle, lane)};
}

/// Cutoffs that vary take more registers and shared memory, and so have a tuning of their own.
template <class FloatFilter, bool varies>
__global__ void __launch_bounds__(varies ? compiled::ruled_block_size : compiled::build_block_size,
                                  varies ? compiled::ruled_blocks : compiled::count_blocks)
    search_tiles(__grid_constant__ SearchParameters const parameters) {
  constexpr int threads = varies ? compiled::ruled_block_size : compiled::build_block_size;
  __shared__ SearchStorage<FloatFilter> storage[threads / warp_size];
  search::SearchArgs const& args = parameters.args;
  search::Report& report = *parameters.output.report;
  bool const writes = parameters.pass == search::Pass::write;
  if (any_lane(report.deferred || (writes && !parameters.output.fills(Fill::search)))) return;
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    report.filter = FloatFilter::name;
    if (writes) report.fill = Fill::search;
  }
  int const warp = warp_in_block();
  int const tiles = from_lane(args.i_grid.stats->tiles, 0);
  share_out(tiles, report.next_tile, warp, threads / warp_size, [&](int n) {
    TileRows const rows = rows_of(args, args.i_grid.tiles[n]);
    if (rows.count > 0) TileSearch<FloatFilter>(parameters, storage[warp], rows).run();
  });
}

template <template <Cutoffs> class FloatFilter, Cutoffs cutoffs>
constexpr Kernel<SearchParameters> search_kernel(char const* name) {
  constexpr bool varies = cutoffs != Cutoffs::same;
  return {search_tiles<FloatFilter<cutoffs>, varies>,
          {name, varies ? &toolkit::Tuning::ruled_block_size : &toolkit::Tuning::build_block_size}};
}

}  // namespace plesio::detail::cuda
