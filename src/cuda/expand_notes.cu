// Fills a CSR list from the notes of its count, a warp per note.

#include "cuda/kernels.cuh"
#include "cuda/notes.cuh"
#include "cuda/row_emitter.cuh"
#include "search/backend.hpp"

namespace plesio::detail {
namespace {

using compiled::build_block_size;

constexpr int most = compiled::ruled_candidates_per_lane;

struct WarpStorage {
  MaskTable masks;
  RowState rows[tile_size];
  int hits[(1 + most) * warp_size];
};

/// `words` is the lane's of the third line, and `row` the lane's own. Returns its new length.
__device__ int expand_masks(Job const& job, int const* words, int per_lane, RowState const& row,
                            int found, WarpStorage& storage) {
  int const lane = lane_index();
  int const spanned = rows_spanned(__ballot_sync(all_lanes, row.index >= 0));
  int indices[most];
#pragma unroll
  for (int k = 0; k < most; ++k) indices[k] = k < per_lane ? words[note_line(k)] : 0;
#pragma unroll
  for (int n = 0; n < MaskTable::words; ++n) {
    unsigned const word = row.index >= 0 ? words[per_lane * warp_size + n * spanned] : 0;
    storage.masks.word(lane, n) = word;
    found += __popc(word);
  }
  storage.rows[lane] = row;
  __syncwarp();
  RowEmitter const emitter(job, storage.hits);
#pragma unroll 1
  for (int n = 0; n < spanned; ++n)
    emitter.emit(indices, storage.masks.mask(n, lane), storage.rows[n]);
  return found;
}

__global__ void __launch_bounds__(build_block_size)
    expand_notes(Job const job, CudaScratch* scratch) {
  constexpr int warps = build_block_size / warp_size;
  __shared__ WarpStorage storage[warps];
  if (!may_run(job, Pass::fill) || !has_all_notes(job)) return;
  __builtin_assume(job.rows.offsets != nullptr);
  int const warp = warp_in_block();
  auto const notes = static_cast<int>(job.status->notes / one_note);
  share_out(notes, scratch->drawn, warp, warps, [&](int n) {
    NoteEntry const note = *note_entry(job, n);
    int const per_lane = from_lane(note.per_lane, 0);
    if (per_lane == NoteEntry::unused) return;
    int const* const words = job.notes + std::int64_t{note.line} * warp_size + lane_index();
    int const i = words[0];
    int found = words[warp_size];
    // The emitter stores whole lines of a row, which here are the cache's own.
    std::int64_t const place = i >= 0 ? job.rows.offsets[i] + found : 0;
    int const skew = static_cast<int>(place & (warp_size - 1));
    RowState const row{job.rows.indices + (place - skew), skew, i};
    if (per_lane > 0) {
      found = expand_masks(job, words + note_line(2), per_lane, row, found, storage[warp]);
    } else if (i >= 0) {
      row.line[skew] = words[note_line(2)];
      ++found;
    }
    // The counts of several searches have been cleared, in case the fill had to search.
    if (job.append && i >= 0) atomicMax(job.rows.counts + i, found);
  });
}

}  // namespace

Kernel const kernels::expand_notes{"plesio::expand_notes", detail::expand_notes,
                                   &cuda::Tuning::build_block_size};

}  // namespace plesio::detail
