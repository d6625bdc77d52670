// The native binned search for one cutoff and no other rule. A warp serves one tile. It stages the
// culled candidates, deals them out to its lanes' registers, and tests the tile's particles against
// them one after the other.

#include "cuda/candidates.cuh"
#include "cuda/kernels.cuh"
#include "cuda/row_emitter.cuh"
#include "cuda/words.cuh"

namespace plesio::detail {
namespace {

using compiled::build_block_size;

using Stage = detail::Stage<compiled::candidates_per_lane>;

template <Pass pass>
struct WarpStorage {
  Stage stage;
  Probe probes[tile_size];
  RowState rows[tile_size];
  /// The part of one row that is on its way to global memory.
  int hits[pass == Pass::fill ? warp_size + Stage::capacity : 1];
};

/// Only a list with `shifts` can hold a particle's own images.
template <Pass pass, bool half, bool shifts>
class TileSearch {
 public:
  __device__ TileSearch(Job const& job, WarpStorage<pass>& storage)
      : job_(job), storage_(storage), emitter_(job, storage.hits) {}

  __device__ void search(Tile const& tile, Point const& own) {
    int const lane = lane_index();
    Stage& stage = storage_.stage;
    // A tile is in index order, so ghosts without rows come last.
    size_ = __popc(__ballot_sync(all_lanes, lane < tile.size && own.index < job_.rows.size));
    if (size_ == 0) return;
    Cell const home = job_.own.bins.cells[from_lane(own.index, 0)];
    band_ = doubt_band(job_, from_lane(own.index, 0));
    TileBounds const bounds = bounds_of(own);
    storage_.probes[lane] = probe_of(job_.grid, own);
    auto const start =
        pass == Pass::fill && lane < size_ ? RowWriter::start(job_.rows, own.index) : 0;

    // With shifts, the tile's own particles come first, which tells each where it will meet itself.
    // Without, rows keep to the stencil's order, like those that expand_words.cu writes.
    stage.put(lane, own, Stage::own_entry);
    if (lane == 0) stage.images[Stage::own_entry] = {};
    int staged = shifts ? tile.size : 0;
    self_ = 0;
    found_ = 0;

    for (int run = 0; run < run_count(job_.grid); run += warp_size) {
      CandidateStream stream(job_, job_.other.table(), tile, !shifts, home, run, stage);
      do {
        staged = stream.gather(job_, bounds, half, stage, staged);
        storage_.rows[lane] = emitter_.state(own.index, start, found_);
        __syncwarp();
        unsigned doubts = staged > 0 ? test_staged<compiled::candidates_per_lane>(staged) : 0;
        for (; doubts != 0; doubts &= doubts - 1) settle(__ffs(doubts) - 1, staged);
        __syncwarp();
        staged = 0;
        self_ = Stage::capacity + warp_size;
      } while (!stream.exhausted());
    }
    if (lane < size_) job_.rows.counts[own.index] = found_;
  }

 private:
  /// Extends the rows for which the float filter is certain, and returns a bit for each of the
  /// others. Each lane takes the fewest candidates, an odd number up to `most`, that cover
  /// `staged`.
  template <int most>
  __device__ unsigned test_staged(int staged) {
    if constexpr (most > 3) {
      if (staged <= (most - 2) * warp_size) return test_staged<most - 2>(staged);
    }
    storage_.stage.pad(staged, most * warp_size);
    Candidates<most> const candidates(storage_.stage, half && shifts);
    int const self = self_ - lane_index() * most;
    unsigned doubts = 0;
#pragma unroll 1
    for (int n = 0; n < size_; ++n) {
      RowState const row = storage_.rows[n];
      float margin = 0;
      unsigned mask = candidates.filter(storage_.probes[n], margin);
      if (__any_sync(all_lanes, margin <= band_)) {
        doubts |= 1U << n;
        continue;
      }
      // The clamping shift gives no bit at all where the particle is not among this lane's.
      if constexpr (half) {
        mask &= candidates.template half_mask<shifts>(row.index);
      } else {
        mask &= shifts ? ~__funnelshift_lc(0, 1, self + n) : candidates.other_than(row.index);
      }
      int const total = pass == Pass::fill ? emit(candidates, mask, row) : warp_sum(__popc(mask));
      if (lane_index() == n) found_ += total;
    }
    return doubts;
  }

  /// Extends row `n` by the definition itself wherever the filter is in doubt. It runs after the
  /// filter's loop, so that its doubles do not compete with the candidates for registers.
  __device__ void settle(int n, int staged) {
    int const lane = lane_index();
    RowState const row = storage_.rows[n];
    int found = row.found;
    for (int first = 0; first < staged; first += warp_size) {
      int const candidate = min(first + lane, staged - 1);
      Point const p = storage_.stage.point(candidate);
      float const excess = storage_.probes[n].excess(p.x, p.y, p.z, squared_norm(p));
      bool hit = first + lane < staged && excess <= band_;
      Shift shift{};
      if (hit && (shifts || excess >= -band_)) {
        Shift const& image = storage_.stage.image(candidate);
        shift = shifts ? pair_shift(job_, row.index, p.index, image)
                       : located_shift(job_, job_.origin(job_.grid, 0), row.index, p.index, image);
      }
      hit = hit && is_plain_pair(job_, row.index, p.index, shift, excess < -band_);
      unsigned const hits = __ballot_sync(all_lanes, hit);
      if (pass == Pass::fill && hit)
        emitter_.store(row, found + bits_below(hits, lane), p.index, shift);
      found += __popc(hits);
    }
    if (lane == n) found_ = found;
  }

  template <int count>
  __device__ int emit(Candidates<count> const& candidates, unsigned mask, RowState const& row) {
    if (!shifts) return emitter_.emit(candidates.index, mask, row);
    return emitter_.emit_with_shifts<count>(storage_.stage, lane_index() * count, mask, row);
  }

  Job const& job_;
  WarpStorage<pass>& storage_;
  RowEmitter emitter_;
  float band_ = 0;
  int size_ = 0;   ///< The tile's particles that have rows.
  int self_ = 0;   ///< Where the first of them is staged; far out of range if it is not.
  int found_ = 0;  ///< The length so far of this lane's row.
};

template <Pass pass, bool half, bool shifts, bool batch>
__global__ void __launch_bounds__(build_block_size, pass == Pass::count ? compiled::count_blocks
                                                                        : compiled::fill_blocks)
    search_cells(Job const job, CudaScratch* scratch) {
  constexpr int warps = build_block_size / warp_size;
  __shared__ WarpStorage<pass> storage[warps];
  if (!may_run(job, pass) || has_all_words(job)) return;
  int const warp = warp_in_block();
  TileJob<batch, warps> const job_for(job, warp);
  for_each_tile(job, scratch->drawn, warp, warps, [&](Tile const& tile, Point const& own) {
    TileSearch<pass, half, shifts>(job_for(tile), storage[warp]).search(tile, own);
  });
}

template <Pass pass, bool half, bool shifts, bool batch = false>
constexpr Kernel kernel(char const* name) noexcept {
  return {name, search_cells<pass, half, shifts, batch>, &cuda::Tuning::build_block_size};
}

}  // namespace

Kernel const kernels::search_cells[2][2][variants] = {
    {{kernel<Pass::count, false, false>("plesio::count_full"),
      kernel<Pass::count, false, true>("plesio::count_full_shifts"),
      kernel<Pass::count, false, true, true>("plesio::count_full_batch")},
     {kernel<Pass::count, true, false>("plesio::count_half"),
      kernel<Pass::count, true, true>("plesio::count_half_shifts"),
      kernel<Pass::count, true, true, true>("plesio::count_half_batch")}},
    {{kernel<Pass::fill, false, false>("plesio::fill_full"),
      kernel<Pass::fill, false, true>("plesio::fill_full_shifts"),
      kernel<Pass::fill, false, true, true>("plesio::fill_full_batch")},
     {kernel<Pass::fill, true, false>("plesio::fill_half"),
      kernel<Pass::fill, true, true>("plesio::fill_half_shifts"),
      kernel<Pass::fill, true, true, true>("plesio::fill_half_batch")}}};

}  // namespace plesio::detail
