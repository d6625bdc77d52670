// The native binned search under extra rules, which it keeps out of its innermost loop. A warp
// serves one tile, and for each stage of candidates it
// 1. screens them for the few that concern a rule other than their cutoff;
// 2. filters them in float into a table of masks, for the rows of one kind after the other;
// 3. corrects the masks for the contested, the related and the doubtful;
// 4. counts the masks, and emits them or takes a note of them.

#include "cuda/candidates.cuh"
#include "cuda/kernels.cuh"
#include "cuda/notes.cuh"
#include "cuda/row_emitter.cuh"
#include "cuda/tile_rules.cuh"
#include "search/backend.hpp"

namespace plesio::detail {
namespace {

using compiled::ruled_block_size;

constexpr int most = compiled::ruled_candidates_per_lane;

struct WarpStorage {
  Stage<most> stage;
  Probe probes[tile_size];
  RowState rows[tile_size];
  MaskTable masks;
  RowFilter filter;
  /// Each candidate's kind until the filter has run, and then the emitter's hits.
  int words[(1 + most) * warp_size];
  /// Pairs on their way to `judge`: the candidate's place times 32, plus the row.
  std::uint16_t queue[2 * warp_size];
};

/// The search of one tile.
template <Pass pass, bool shifts>
class RuledSearch {
 public:
  __device__ RuledSearch(Job const& job, WarpStorage& storage, NoteTaker& notes, Point const& own,
                         unsigned rows)
      : job_(job),
        storage_(storage),
        notes_(notes),
        rows_(rows),
        rules_(job, storage.filter, own.index, has_row()),
        emitter_(job, storage.words),
        band_(doubt_band(job, from_lane(own.index, 0))) {}

  __device__ void search(Tile const& tile, Point const& own) {
    int const lane = lane_index();
    auto& stage = storage_.stage;
    Cell const home = job_.own.bins.cells[from_lane(own.index, 0)];
    TileBounds const bounds = bounds_of(own);
    storage_.probes[lane] = probe_of(job_.grid, own);
    storage_.rows[lane].index = own.index;
    storage_.rows[lane].found = has_row() && job_.append ? job_.rows.counts[own.index] : 0;
    if (pass == Pass::fill && has_row()) start_ = RowWriter::start(job_.rows, own.index);

    // The tile's own particles come first, which tells each where it will meet itself.
    bool with_own = !job_.has_two_sets();
    stage.put(lane, own, Stage<most>::own_entry);
    if (lane == 0) stage.images[Stage<most>::own_entry] = {};
    for (int run = 0; run < run_count(job_.grid); run += warp_size) {
      CandidateStream stream(job_, job_.other.table(), tile, job_.has_two_sets(), home, run, stage);
      do {
        staged_ =
            stream.gather(job_, bounds, job_.halves_by_index(), stage, with_own ? tile.size : 0);
        __syncwarp();
        if (staged_ > 0) test_staged(with_own);
        with_own = false;
      } while (!stream.exhausted());
    }
    if (has_row()) job_.rows.counts[own.index] = storage_.rows[lane].found;
  }

 private:
  __device__ bool has_row() const { return (rows_ >> lane_index() & 1U) != 0; }

  /// The lane that has the candidate at `place`.
  __device__ int lane_of(int place) const { return place * reciprocal_ >> 16; }

  __device__ void test_staged(bool with_own) {
    // Each lane takes the fewest candidates that will do, an odd number to stay on its own banks.
    per_lane_ = max(divide_up(staged_, warp_size) | 1, 3);
    auto const note = pass == Pass::count ? notes_.ask(mask_note_lines(per_lane_, rows_), true)
                                          : NoteTaker::Room{};
    unsigned const suspects = screen();
    unsigned const doubts = filter<most>();
    __syncwarp();
    if (with_own) {
      int const lane = lane_of(lane_index());
      storage_.masks.mask(lane_index(), lane) &= ~(1U << (lane_index() - lane * per_lane_));
    }
    correct(suspects, doubts);
    __syncwarp();
    if constexpr (pass == Pass::count) {
      count_masks(note);
    } else {
      emit_masks();
    }
    __syncwarp();
  }

  /// Stores the candidates' kinds, and returns a bit for each 32 of which any needs a closer look.
  __device__ unsigned screen() const {
    int const lane = lane_index();
    int indices[most];
    Keys keys[most];
#pragma unroll
    for (int k = 0; k < most; ++k) {
      indices[k] = storage_.stage.points[min(k * warp_size + lane, staged_ - 1)].index;
      keys[k] = job_.other.keys[indices[k]];
    }
    unsigned suspects = 0;
#pragma unroll
    for (int k = 0; k < most; ++k) {
      storage_.words[k * warp_size + lane] = keys[k].kind;
      if (rules_.is_contested(indices[k], keys[k]) | (rules_.related_rows(keys[k]) != 0)) {
        suspects |= 1U << k;
      }
    }
    return warp_or(suspects) & ((1U << divide_up(staged_, warp_size)) - 1);
  }

  /// Fills the table of masks, and returns a bit for each row in doubt about this lane's
  /// candidates.
  template <int count>
  __device__ unsigned filter() {
    if constexpr (count > 3) {
      if (per_lane_ < count) return filter<count - 2>();
    }
    reciprocal_ = divide_up(1 << 16, count);
    storage_.stage.pad(staged_, count * warp_size);
    Candidates<count> candidates(storage_.stage, shifts);
    unsigned doubts = 0;
#pragma unroll 1
    for (unsigned rest = rows_; rest != 0;) {
      int const kind = from_lane(rules_.kind(), __ffs(rest) - 1);
      unsigned const same = rest & __ballot_sync(all_lanes, rules_.kind() == kind);
      rest &= ~same;
      if (job_.extra.cutoffs_vary()) aim(candidates, kind);
      doubts |= job_.halves_by_index() ? filter_rows<true>(candidates, same)
                                       : filter_rows<false>(candidates, same);
    }
    return doubts;
  }

  /// Makes the filter compare with each candidate's own cutoff, for rows of `kind`.
  template <int count>
  __device__ void aim(Candidates<count>& candidates, int kind) const {
    float shortfalls[count];
    int const first = lane_index() * count;
    rules_.shortfalls(kind, storage_.words + first, shortfalls);
#pragma unroll
    for (int k = 0; k < count; ++k) {
      candidates.norm[k] =
          squared_norm({candidates.x[k], candidates.y[k], candidates.z[k], 0}) + shortfalls[k];
    }
  }

  template <bool half, int count>
  __device__ unsigned filter_rows(Candidates<count> const& candidates, unsigned rows) const {
    unsigned doubts = 0;
    int n = 31 - __clz(rows);
    Probe probe = storage_.probes[n];
#pragma unroll 1
    do {
      // The next row's probe is on its way while this one is tested.
      unsigned const bit = 1U << n;
      rows ^= bit;
      int const next = 31 - __clz(rows | 1U);
      Probe const next_probe = storage_.probes[next];
      float margin = 0;
      unsigned mask = candidates.filter(probe, margin);
      if (half) mask &= candidates.template half_mask<shifts>(storage_.rows[n].index);
      storage_.masks.mask(n, lane_index()) = mask;
      if (margin <= band_) doubts |= bit;
      n = next;
      probe = next_probe;
    } while (rows != 0);
    return doubts;
  }

  /// Examines the `suspects` and those with `doubts`, and judges pairs a warp's worth at a time.
  __device__ void correct(unsigned suspects, unsigned doubts) const {
    int const lane = lane_index();
    unsigned const own =
        1U << (lane * per_lane_ / warp_size) | 1U << (((lane + 1) * per_lane_ - 1) / warp_size);
    suspects |= warp_or(doubts != 0 ? own : 0);
    int queued = 0;
    int place = 0;
    unsigned rows = 0;
    for (bool more = suspects != 0; more || queued > 0;) {
      unsigned const waiting = __ballot_sync(all_lanes, rows != 0);
      if (queued >= warp_size || !more) {
        int const taken = min(queued, warp_size);
        queued -= taken;
        __syncwarp();
        judge_pairs(lane < taken ? storage_.queue[queued + lane] : -1);
      } else if (waiting != 0) {
        if (rows != 0) {
          storage_.queue[queued + bits_below(waiting, lane)] = place * warp_size + __ffs(rows) - 1;
        }
        rows &= rows - 1;
        queued += __popc(waiting);
      } else if (suspects != 0) {
        place = (__ffs(suspects) - 1) * warp_size + lane;
        suspects &= suspects - 1;
        rows = examine(place) | from_lane(doubts, lane_of(place));
        rows &= place < staged_ ? rows_ : 0;
      } else {
        more = false;
      }
    }
  }

  /// Takes those of 32 candidates out of the rows that do not admit them. The lane's is at `place`,
  /// and the rows with which it has to be judged return.
  __device__ unsigned examine(int place) const {
    int const lane = lane_index();
    int const j = storage_.stage.points[min(place, staged_ - 1)].index;
    Keys const keys = job_.other.keys[j];
    unsigned const related = rules_.related_rows(keys);
    unsigned const contested =
        __ballot_sync(all_lanes, (place < staged_) & rules_.is_contested(j, keys));
    if (contested == 0) return related;
    __syncwarp();
    return related | rules_.contest(contested, storage_.rows[lane].index, j, [&](int source) {
      int const turned_down = place - lane + source;
      int const row = lane;
      int const holder = lane_of(turned_down);
      storage_.masks.mask(row, holder) &= ~(1U << (turned_down - holder * per_lane_));
    });
  }

  /// Decides the lane's `pair` from the queue, if it is not negative. A mask cannot hold a flag, so
  /// a flagged entry goes into its row at once.
  __device__ void judge_pairs(int pair) const {
    int const n = pair & (warp_size - 1);
    int const place = pair / warp_size;
    int const i = storage_.rows[n].index;
    Point const p = storage_.stage.point(place);
    auto const shift = [&] { return pair_shift(job_, i, p.index, storage_.stage.image(place)); };
    float const excess = storage_.probes[n].excess(p.x, p.y, p.z, squared_norm(p));
    bool const open = pair >= 0 && excess <= band_;
    int const entry = open ? judge(job_, i, p.index, excess, band_, shift) : no_neighbor;
    bool const flagged = entry != no_neighbor && special_of(entry) != 0;
    __syncwarp();
    if (open) {
      storage_.masks.set(n, lane_of(place), place - lane_of(place) * per_lane_, entry == p.index);
    }
    if (!__any_sync(all_lanes, flagged)) return;

    unsigned const peers = __match_any_sync(all_lanes, flagged ? n : -1);
    int const before = bits_below(peers, lane_index());
    int const column = storage_.rows[n].found + before;
    if constexpr (pass == Pass::count) {
      int* const word = notes_.open(notes_.ask(3, false), 0, flagged ? i : -1, column);
      if (word != nullptr) *word = entry;
    } else {
      RowState const row = emitter_.state(i, from_lane(start_, n), 0);
      if (flagged) emitter_.store(row, column, entry, shifts ? shift() : Shift{});
    }
    __syncwarp();
    if (flagged && before == 0) storage_.rows[n].found = column + __popc(peers);
    __syncwarp();
  }

  __device__ void count_masks(NoteTaker::Room const& note) const {
    int const lane = lane_index();
    RowState& row = storage_.rows[lane];
    int* const words = notes_.open(note, per_lane_, has_row() ? row.index : -1, row.found);
    __builtin_assume(words == nullptr || __isGlobal(words));
    int found = row.found;
#pragma unroll
    for (int n = 0; n < MaskTable::words; ++n) {
      unsigned const word = storage_.masks.word(lane, n);
      found += __popc(word);
      if (words != nullptr && has_row()) {
        words[per_lane_ * warp_size + n * rows_spanned(rows_)] = static_cast<int>(word);
      }
    }
    row.found = found;
#pragma unroll
    for (int k = 0; k < most; ++k) {
      if (words != nullptr && k < per_lane_) words[note_line(k)] = index_of_own(k);
    }
  }

  __device__ void emit_masks() const {
    int const lane = lane_index();
    RowState& row = storage_.rows[lane];
    int found = row.found;
    row = emitter_.state(row.index, start_, found);
    int indices[most];
#pragma unroll
    for (int k = 0; k < most; ++k) indices[k] = k < per_lane_ ? index_of_own(k) : 0;
    __syncwarp();
#pragma unroll 1
    for (int n = rows_spanned(rows_) - 1; n >= 0; --n) {
      if ((rows_ >> n & 1U) == 0) continue;
      unsigned const mask = storage_.masks.mask(n, lane);
      RowState const state = storage_.rows[n];
      int const total =
          shifts ? emitter_.emit_with_shifts<most>(storage_.stage, lane * per_lane_, mask, state)
                 : emitter_.emit(indices, mask, state);
      if (lane == n) found += total;
    }
    row.found = found;
  }

  /// The index of the calling lane's candidate `k`.
  __device__ int index_of_own(int k) const {
    return storage_.stage.points[lane_index() * per_lane_ + k].index;
  }

  Job const& job_;
  WarpStorage& storage_;
  NoteTaker& notes_;
  unsigned rows_;  ///< A bit for each of the tile's particles that has a row.
  TileRules rules_;
  RowEmitter emitter_;
  float band_;
  std::int64_t start_ = 0;  ///< The place where this lane's row begins.
  int staged_ = 0;
  int per_lane_ = 0;
  int reciprocal_ = 0;  ///< Of `per_lane_`, in units of 2 to the -16.
};

template <Pass pass, bool shifts, bool batch = false>
__global__ void __launch_bounds__(ruled_block_size, compiled::ruled_blocks)
    search_ruled(Job const job, CudaScratch* scratch) {
  constexpr int warps = ruled_block_size / warp_size;
  __shared__ WarpStorage storage[warps];
  if (!may_run(job, pass) || (pass == Pass::fill && has_all_notes(job))) return;
  int const warp = warp_in_block();
  NoteTaker notes(job);
  TileJob<batch, warps> const job_for(job, warp);
  for_each_tile(job, scratch->drawn, warp, warps, [&](Tile const& tile, Point const& own) {
    unsigned const rows =
        __ballot_sync(all_lanes, lane_index() < tile.size && job.has_row(own.index));
    if (rows == 0) return;
    RuledSearch<pass, shifts>(job_for(tile), storage[warp], notes, own, rows).search(tile, own);
  });
}

constexpr auto block_size = &cuda::Tuning::ruled_block_size;

}  // namespace

Kernel const kernels::search_ruled[2][variants] = {
    {{"plesio::count_ruled", detail::search_ruled<Pass::count, false>, block_size},
     {"plesio::count_ruled_shifts", detail::search_ruled<Pass::count, true>, block_size},
     {"plesio::count_ruled_batch", detail::search_ruled<Pass::count, true, true>, block_size}},
    {{"plesio::fill_ruled", detail::search_ruled<Pass::fill, false>, block_size},
     {"plesio::fill_ruled_shifts", detail::search_ruled<Pass::fill, true>, block_size},
     {"plesio::fill_ruled_batch", detail::search_ruled<Pass::fill, true, true>, block_size}}};

}  // namespace plesio::detail
