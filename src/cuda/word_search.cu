// The count of a plain build without shifts. A warp serves one tile. It tests the tile's rows
// against the whole stencil on tensor cores, and writes the masks down for expand_words.cu.

#include "cuda/kernels.cuh"
#include "cuda/word_filter.cuh"
#include "search/backend.hpp"

namespace plesio::detail {
namespace {

using compiled::build_block_size;

__device__ bool is_pair(Job const& job, StencilPlan const& plan, Cell const& home, int i,
                        Word const& word, int bit) {
  int const j = job.other.points[word.origin.index + bit].index;
  Cell cell = usual_step(word.entry + static_cast<int>(word.cells_on(static_cast<float>(bit))));
  for (int a = 0; a < 3; ++a) cell[a] += home[a];
  Shift const shift = located_shift(job, plan.origin, i, j, wrap(job.grid, cell));
  return is_plain_pair(job, i, j, shift, false);
}

/// Decides the waiting doubts by the definition itself. It runs outside the filter's loop, so that
/// its doubles do not compete for registers.
__device__ void settle(Job const& job, StencilPlan const& plan, WordStorage const& storage,
                       Progress& progress) {
  Cell const home = job.own.bins.cells[storage.rows[0]];
  for (int first = 0; first < progress.doubts; first += warp_size) {
    int const n = first + lane_index();
    Doubt doubt = n < progress.doubts ? storage.doubts[n] : Doubt{};
    int const number = doubt.place / warp_size;
    int const row = doubt.place % warp_size;
    Word const word = storage.stencil.word(plan, number);
    int const i = storage.rows[row];
    unsigned hits = 0;
    for (; __any_sync(all_lanes, doubt.mask != 0); doubt.mask &= doubt.mask - 1) {
      int const bit = __ffs(doubt.mask) - 1;
      if (bit >= 0 && is_pair(job, plan, home, i, word, bit)) hits |= 1U << bit;
    }
    if (hits != 0) {
      atomicAdd(job.rows.counts + i, __popc(hits));
      atomicOr(progress.notes.masks(number, row), hits);
    }
    __syncwarp();
  }
  progress.doubts = 0;
}

/// The room for a tile's notes. Asking early and opening late hides the wait for the counter.
class NoteRequest {
 public:
  __device__ NoteRequest(Job const& job, Progress const& progress) {
    auto const groups = divide_up<unsigned>(progress.words, group_size);
    head_ = divide_up(groups, 2U);
    sectors_ = head_ + groups * noted_rows(progress.tile.size) / 2;
    // If the compiler saw that all lanes have one address, it would share out the result at once.
    asm volatile("{ .reg .pred p; setp.eq.u32 p, %3, 0; @p atom.global.add.u64 %0, [%1], %2; }"
                 : "+l"(start_)
                 : "l"(&job.status->word_sectors + lane_index()), "l"(std::uint64_t{sectors_}),
                   "r"(lane_index()));
  }

  /// Tells the tile's rows, too. The lane's has `key`.
  __device__ TileNotes open(Job const& job, CudaScratch* scratch, Tile const& tile, int key) const {
    std::uint64_t const start = from_lane(start_, 0);
    RowNote const note{static_cast<unsigned>(start + head_), lane_index(), noted_rows(tile.size)};
    if (lane_index() < tile.size) put_row_note(job.own.bins, key, note);
    if (has_room_for(job, start + sectors_)) return notes_of(job, note);
    return {reinterpret_cast<Quad*>(scratch->spilled_notes) + 1, 0};
  }

 private:
  std::uint64_t start_ = 0;
  unsigned head_;
  unsigned sectors_;
};

template <bool half>
__global__ void __launch_bounds__(build_block_size, compiled::fill_blocks)
    count_words(Job const job, CudaScratch* scratch) {
  constexpr int warps = build_block_size / warp_size;
  __shared__ WordStorage storages[warps];
  __shared__ StencilPlan plan;
  // A search that is held back has no tiles.
  int const tiles = job.own.census->tiles;
  if (!compiled::tensor_filter || blockIdx.x * warps >= tiles) return;
  plan.make(job);
  int const warp = warp_in_block();
  WordStorage& storage = storages[warp];
  int n = blockIdx.x * warps + warp;
  if (n >= tiles) return;
  // The tiles that were packed last are still in the cache.
  Tile const* const last = job.own.tiles + (tiles - 1);
  for (Tile tile = last[-n]; n < tiles;) {
    // There is one draw for each tile, as in `share_out`, but the next one is read before its turn.
    unsigned const drawn = lane_index() == 0 ? atomicInc(&scratch->drawn, tiles - 1) : 0;
    int const index = job.own.points[tile.first + min(lane_index(), tile.size - 1)].index;
    int const first = from_lane(index, 0);
    Progress progress{};
    progress.words = storage.stencil.cut(job, plan, job.own.bins.cells[first]);
    storage.rows[lane_index()] = index;
    // A tile is in index order, so ghosts without rows come last.
    bool const has_row = lane_index() < tile.size && index < job.rows.size;
    progress.tile = {from_lane(tile.first, 0), __popc(__ballot_sync(all_lanes, has_row))};
    n = static_cast<int>(gridDim.x * warps + from_lane(drawn, 0));
    tile = last[-min(n, tiles - 1)];
    if (progress.tile.size == 0) continue;
    progress.scale = plan.scale;
    if (__any_sync(all_lanes, plan.scale == 0)) progress.scale = row_scale(doubt_band(job, first));
    NoteRequest const request(job, progress);
    WordFilter<half> filter(job, plan, storage, progress);
    filter.load_rows();
    int const key = plan.by_index ? index : progress.tile.first + lane_index();
    progress.notes = request.open(job, scratch, progress.tile, key);
    tile = {from_lane(tile.first, 0), from_lane(tile.size, 0)};
    for (;; filter.load_rows()) {
      filter.run();
      if (progress.doubts > 0) settle(job, plan, storage, progress);
      if (progress.next_word >= progress.words) break;
    }
  }
}

constexpr auto block_size = &cuda::Tuning::build_block_size;

}  // namespace

Kernel const kernels::count_words[2] = {
    {"plesio::count_words_full", detail::count_words<false>, block_size},
    {"plesio::count_words_half", detail::count_words<true>, block_size}};

}  // namespace plesio::detail
