// The native binned search. A warp serves one tile. It stages the culled candidates, deals them out
// to its lanes' registers, and tests the tile's particles against them one after the other. Each
// lane gets consecutive candidates, so a row comes out in stencil order, as coalesced stores.

#include "cuda/candidates.cuh"
#include "cuda/kernels.cuh"
#include "cuda/row_writer.cuh"
#include "cuda/tile_stage.cuh"

namespace plesio::detail {
namespace {

using compiled::build_block_size;

/// What all lanes need to know about one of the tile's rows.
struct alignas(16) RowState {
  /// The start of the line of 32 columns in which the row continues.
  int* line;
  int found;
  int index;
};

template <Pass pass>
struct WarpStorage {
  Stage stage;
  Probe probes[tile_size];
  RowState rows[tile_size];
  /// The part of one row that is on its way to global memory.
  int hits[pass == Pass::fill ? warp_size + Stage::capacity : 1];
};

/// If `condition` is not zero, stores `value` at a shared-memory address and advances it. From C++
/// the compiler makes three instructions of this rather than two, in the search's innermost loop.
__device__ void push_if(unsigned condition, unsigned& address, int value) {
  asm volatile(
      "{ .reg .pred p; setp.ne.u32 p, %1, 0; @p st.shared.u32 [%0], %2; @p add.u32 %0, %0, 4; }"
      : "+r"(address)
      : "r"(condition), "r"(value)
      : "memory");
}

/// Only a list with `shifts` can hold a particle's own images.
template <Pass pass, bool half, bool shifts>
class TileSearch {
 public:
  __device__ TileSearch(Job const& job, Survey const& survey, WarpStorage<pass>& storage)
      : job_(job), storage_(storage), writer_(job.rows), band_(doubt_band(job.grid, survey)) {}

  __device__ void search(Tile const& tile, CellTable const& table) {
    int const lane = lane_index();
    Stage& stage = storage_.stage;
    Point const own = job_.points[tile.first + (lane < tile.size ? lane : 0)];
    Cell const home = job_.bins.cells[from_lane(own.index, 0)];
    TileBounds const bounds = bounds_of(own);
    storage_.probes[lane] = probe_of(job_.grid, own);
    storage_.rows[lane].index = own.index;
    auto const start = pass == Pass::fill ? RowWriter::start(job_.rows, own.index) : 0;

    // The tile's own particles come first, which tells each where it will meet itself.
    stage.put(lane, own, Stage::own_entry);
    if (lane == 0) stage.images[Stage::own_entry] = {};
    int staged = tile.size;
    size_ = tile.size;
    self_ = 0;
    found_ = 0;

    for (int run = 0; run < run_count(job_.grid); run += warp_size) {
      CandidateStream stream(job_, table, tile, home, run, stage);
      do {
        staged = stream.gather<half>(job_, bounds, stage, staged);
        storage_.rows[lane].found = found_;
        storage_.rows[lane].line =
            job_.rows.indices + writer_.at(start, found_ - found_ % warp_size);
        __syncwarp();
        unsigned doubts = staged > 0 ? test_staged<compiled::candidates_per_lane>(staged) : 0;
        for (; doubts != 0; doubts &= doubts - 1) settle(__ffs(doubts) - 1, staged);
        __syncwarp();
        staged = 0;
        self_ = Stage::capacity + warp_size;
      } while (!stream.exhausted());
    }
    if (lane < tile.size) job_.rows.counts[own.index] = found_;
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
      mask &= half ? candidates.template half_mask<shifts>(row.index)
                   : ~__funnelshift_lc(0, 1, self + n);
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
      int const candidate = lesser(first + lane, staged - 1);
      Point const p = storage_.stage.point(candidate);
      float const excess = storage_.probes[n].excess(p.x, p.y, p.z, squared_norm(p));
      bool hit = first + lane < staged && excess <= band_;
      Shift shift{};
      if (hit && (shifts || excess >= -band_)) {
        shift = pair_shift(job_.bins, row.index, p.index, storage_.stage.image(candidate));
      }
      hit = hit && row_holds(half, row.index, p.index, direction(shift)) &&
            (excess < -band_ ||
             within_cutoff(job_.rules, job_.positions(row.index), job_.positions(p.index), shift));
      unsigned const hits = __ballot_sync(all_lanes, hit);
      int const column = found + bits_below(hits, lane);
      if (pass == Pass::fill && hit && column < writer_.columns()) {
        job_.rows.store(place_of(row, column), p.index, shift);
      }
      found += __popc(hits);
    }
    if (lane == n) found_ = found;
  }

  /// Appends the candidates in the lanes' masks to `row`, and returns how many they are.
  template <int count>
  __device__ int emit(Candidates<count> const& candidates, unsigned mask, RowState const& row) {
    int const lane = lane_index();
    int const end = inclusive_sum(__popc(mask));
    int const total = from_lane(end, warp_size - 1);
    // Hits are staged at their places in the row's lines.
    int const skew = static_cast<unsigned>(row.found) % warp_size;
    auto hit =
        static_cast<unsigned>(__cvta_generic_to_shared(storage_.hits + skew + end - __popc(mask)));
#pragma unroll
    for (int k = 0; k < count; ++k) {
      push_if(mask & (1U << k), hit, shifts ? lane * count + k : candidates.index[k]);
    }
    __syncwarp();

    int const stop = skew + lesser(total, writer_.columns() - row.found);
    if constexpr (shifts) {
#pragma unroll 1
      for (int n = skew + lane; n < stop; n += warp_size) {
        int const candidate = storage_.hits[n];
        int const j = storage_.stage.points[candidate].index;
        job_.rows.store(place_of(row, row.found - skew + n), j,
                        pair_shift(job_.bins, row.index, j, storage_.stage.image(candidate)));
      }
    } else {
      copy_hits(row.line + lane, skew, stop);
    }
    __syncwarp();
    return total;
  }

  /// Copies the staged hits from `begin` to `end` into consecutive lines.
  __device__ void copy_hits(int* line, int begin, int end) const {
    __builtin_assume(__isGlobal(line));
    int const lane = lane_index();
    auto const stride = writer_.line_stride();
    // Most rows end within three lines, and straight code keeps those loads in flight together.
    int const hits[] = {storage_.hits[lane], storage_.hits[warp_size + lane],
                        storage_.hits[2 * warp_size + lane]};
    if (lane >= begin && lane < end) line[0] = hits[0];
    if (warp_size + lane < end) line[stride] = hits[1];
    if (2 * warp_size + lane < end) line[2 * stride] = hits[2];
#pragma unroll 1
    for (int n = 3; n * warp_size < end; ++n) {
      if (n * warp_size + lane < end) line[n * stride] = storage_.hits[n * warp_size + lane];
    }
  }

  __device__ std::int64_t place_of(RowState const& row, int column) const {
    return writer_.at(row.line - job_.rows.indices, column - (row.found - row.found % warp_size));
  }

  Job const& job_;
  WarpStorage<pass>& storage_;
  RowWriter writer_;
  float band_;
  int size_ = 0;   ///< The tile's particles.
  int self_ = 0;   ///< Where the first of them is staged; far out of range if it is not.
  int found_ = 0;  ///< The length so far of this lane's row.
};

template <Pass pass, bool half, bool shifts>
__global__ void __launch_bounds__(build_block_size, pass == Pass::count ? compiled::count_blocks
                                                                        : compiled::fill_blocks)
    search_cells(Job const job, CudaScratch* scratch) {
  constexpr int warps = build_block_size / warp_size;
  __shared__ WarpStorage<pass> storage[warps];
  Status const& status = scratch->status;
  if (status.survey.failed() || (pass == Pass::fill && !job.rows.can_fill(status.pairs))) return;
  // The shuffle shows the compiler that all lanes agree, so it drops its guards against divergence.
  int const warp = from_lane(static_cast<int>(threadIdx.x / warp_size), 0);
  TileSearch<pass, half, shifts> search(job, status.survey, storage[warp]);
  int const tiles = status.tiles;
  // Tiles differ in cost, so after its first a warp draws them from a counter. There is one draw
  // for each tile, which wraps the counter back to zero for the next launch.
  for (int n = blockIdx.x * warps + warp; n < tiles;) {
    unsigned const drawn = lane_index() == 0 ? atomicInc(&scratch->drawn_tiles, tiles - 1) : 0;
    search.search(job.tiles[n], CellTable(status.survey, job.bins.capacity));
    n = static_cast<int>(gridDim.x * warps + from_lane(drawn, 0));
  }
}

template <Pass pass, bool half, bool shifts>
constexpr Kernel kernel(char const* name) noexcept {
  return {name, search_cells<pass, half, shifts>, &cuda::Tuning::build_block_size};
}

}  // namespace

Kernel const kernels::search_cells[2][2][2] = {
    {{kernel<Pass::count, false, false>("plesio::count_full"),
      kernel<Pass::count, false, true>("plesio::count_full_shifts")},
     {kernel<Pass::count, true, false>("plesio::count_half"),
      kernel<Pass::count, true, true>("plesio::count_half_shifts")}},
    {{kernel<Pass::fill, false, false>("plesio::fill_full"),
      kernel<Pass::fill, false, true>("plesio::fill_full_shifts")},
     {kernel<Pass::fill, true, false>("plesio::fill_half"),
      kernel<Pass::fill, true, true>("plesio::fill_half_shifts")}}};

}  // namespace plesio::detail
