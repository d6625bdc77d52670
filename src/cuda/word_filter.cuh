#pragma once

// The inner loop of word_search.cu: one group of words after another, against a tile's rows.

#include "cuda/stencil_words.cuh"

namespace plesio::detail {

inline constexpr int most_octets = tile_size / 8;

/// The candidates of one word about which the filter is in doubt for one row.
struct alignas(8) Doubt {
  unsigned mask;
  /// The word's number times 32, plus the row.
  int place;
};

/// One warp's shared memory.
struct WordStorage {
  StencilWords stencil;
  /// The indices of the tile's rows.
  int rows[tile_size];
  Word words[warp_size];
  SplitGroup group;
  /// The filter pauses once a warp's worth are waiting, which leaves room for one more group's.
  Doubt doubts[(1 + most_octets) * warp_size];
  /// A group's candidates, for a half list. The padding puts the words on different banks.
  alignas(16) int indices[group_size][warp_size + 4];
};

/// A warp's progress through a tile, all of whose particles have rows.
struct Progress {
  Tile tile;
  float scale;
  TileNotes notes;
  int words;
  int next_word;
  int doubts;
};

/// Counts and notes the certain hits of a tile. Only the innermost loop comes in several versions:
/// all that a liquid runs must fit in the instruction cache.
template <bool half>
class WordFilter {
 public:
  __device__ WordFilter(Job const& job, StencilPlan const& plan, WordStorage& storage,
                        Progress& progress)
      : job_(job), plan_(plan), storage_(storage), progress_(progress), tile_(progress.tile) {}

  /// Before each `run`, so that the rows take no registers in between.
  __device__ void load_rows() {
#pragma unroll
    for (int o = 0; o < most_octets; ++o) {
      octets_[o] = {};
      found_[o] = 0;
      index_[o] = 0;
    }
#pragma unroll
    for (int o = 0; o < most_octets; ++o) {
      if (o >= fewest_octets && 8 * o >= tile_.size) break;
      Point const own =
          job_.own.points[tile_.first + min(8 * o + lane_index() / 4, tile_.size - 1)];
      octets_[o] = Octet::of(job_.grid, progress_.scale, own);
      if (half) index_[o] = from_lane(own.index, 4 * lane_row());
    }
  }

  /// Goes on until the stencil ends, or doubts must be settled.
  __device__ void run() {
    do {
      if (progress_.next_word % warp_size == 0) look_up_words(progress_.next_word);
      test_words<most_octets>();
    } while (progress_.next_word < progress_.words && progress_.doubts < warp_size);
    add_counts();
  }

 private:
  static constexpr int fewest_octets = 2;

  __device__ static int row_in(int octet) { return 8 * octet + lane_row(); }

  __device__ void look_up_words(int first) const {
    int const number = first + lane_index();
    Word const word = storage_.stencil.word(plan_, number);
    storage_.words[lane_index()] = word;
    if (number < round_up<unsigned>(progress_.words, sector_ints)) {
      *progress_.notes.first_point(number) = word.origin.index;
    }
    __syncwarp();
  }

  /// Those that have been looked up.
  template <int octets>
  __device__ void test_words() {
    if constexpr (octets > fewest_octets) {
      if (tile_.size <= 8 * (octets - 1)) {
        test_words<octets - 1>();
        return;
      }
    }
    int& next = progress_.next_word;
    int const end = min(progress_.words, (next | (warp_size - 1)) + 1);
    Point const edge = plan_.edge();
    unsigned* note = progress_.notes.masks(next + lane_word(), lane_row());
#pragma unroll 1
    do {
      test_group<octets>(storage_.words + (next & (warp_size - 1)), edge, note);
      // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): within a tile.
      note += progress_.notes.stride * group_size;
      next += group_size;
    } while (next < end && progress_.doubts < warp_size);
  }

  template <int octets>
  __device__ void test_group(Word const* group, Point const& edge, unsigned* note) {
    Point points[group_size];
#pragma unroll
    for (int w = 0; w < group_size; ++w) {
      // Lanes beyond a word's end take whatever follows, and are masked out afterwards.
      points[w] = (job_.other.points + lane_index())[static_cast<unsigned>(group[w].origin.index)];
    }
    Word const& word = group[lane_word()];
    unsigned hits[octets];
    if (half ? allow_higher(points, word.present, hits) : allow_others(word, hits)) {
      stage(points, group, edge);
      Verdict verdicts[octets]{};
      TensorFilter::filter(storage_.group, octets_, verdicts);
      unsigned certain = all_lanes;
#pragma unroll
      for (auto const& verdict : verdicts) certain &= verdict.certain();
      if (Verdict::any_doubt(certain, word.present)) {
#pragma unroll
        for (int o = 0; o < octets; ++o) hits[o] &= ~set_aside(verdicts[o].doubts() & hits[o], o);
      }
#pragma unroll
      for (int o = 0; o < octets; ++o) hits[o] &= verdicts[o].hits();
    }
#pragma unroll
    for (int o = 0; o < octets; ++o) {
      found_[o] += __popc(hits[o]);
      bool const is_whole = octets > fewest_octets && o + 1 < octets;
      if (is_whole || row_in(o) < noted_rows(tile_.size)) {
        // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): within a tile.
        store_streaming(note + o * warp_size, hits[o]);
      }
    }
    __syncwarp();
  }

  __device__ void stage(Point const (&points)[group_size], Word const* group,
                        Point const& edge) const {
#pragma unroll
    for (int w = 0; w < group_size; ++w) {
      Point const& origin = group[w].origin;
      float const cells = group[w].cells_on(static_cast<float>(lane_index()));
      storage_.group.put(w, fmaf(points[w].x, candidate_scale, fmaf(cells, edge.x, origin.x)),
                         fmaf(points[w].y, candidate_scale, fmaf(cells, edge.y, origin.y)),
                         fmaf(points[w].z, candidate_scale, fmaf(cells, edge.z, origin.z)));
    }
    __syncwarp();
  }

  /// Queues `doubts`, and returns them.
  __device__ unsigned set_aside(unsigned doubts, int octet) const {
    bool const queues = doubts != 0 && row_in(octet) < tile_.size;
    unsigned const lanes = __ballot_sync(all_lanes, queues);
    if (queues) {
      storage_.doubts[progress_.doubts + bits_below(lanes, lane_index())] = {
          doubts, (progress_.next_word + lane_word()) * warp_size + row_in(octet)};
    }
    progress_.doubts += __popc(lanes);
    return doubts;
  }

  // These two mark the points of the lane's word that its rows may hold, and return whether the
  // warp has any.

  template <int octets>
  __device__ bool allow_others(Word const& word, unsigned (&allowed)[octets]) const {
    int const self = tile_.first + lane_row() - word.origin.index;
#pragma unroll
    for (int o = 0; o < octets; ++o) {
      // The clamping shift gives no bit at all where the row's own point is in another word.
      allowed[o] = word.present & ~__funnelshift_lc(0, 1, self + 8 * o);
    }
    return true;
  }

  /// In spatial order, most candidates are higher than all of a tile's rows, or than none.
  template <int octets>
  __device__ bool allow_higher(Point const (&points)[group_size], unsigned present,
                               unsigned (&allowed)[octets]) const {
    int const lowest = from_lane(index_[0], 0);
    int const highest = from_lane(index_[octets - 1], warp_size - 1);
    unsigned for_some = 0;
    unsigned for_all = 0;
#pragma unroll
    for (int w = 0; w < group_size; ++w) {
      unsigned const some = __ballot_sync(all_lanes, points[w].index > lowest);
      unsigned const all = __ballot_sync(all_lanes, points[w].index > highest);
      for_some = w == lane_word() ? some & present : for_some;
      for_all = w == lane_word() ? all & present : for_all;
    }
#pragma unroll
    for (unsigned& mask : allowed) mask = for_all;
    if (!__any_sync(all_lanes, for_some != for_all)) return __any_sync(all_lanes, for_all != 0);

#pragma unroll
    for (int w = 0; w < group_size; ++w) storage_.indices[w][lane_index()] = points[w].index;
    __syncwarp();
#pragma unroll 2
    for (int n = warp_size / 4 - 1; n >= 0; --n) {
      Quad const four = reinterpret_cast<Quad const*>(storage_.indices[lane_word()])[n];
      for (unsigned const j : {four.w, four.z, four.y, four.x}) {
#pragma unroll
        for (int o = 0; o < octets; ++o) allowed[o] = __funnelshift_l(index_[o] - j, allowed[o], 1);
      }
    }
#pragma unroll
    for (unsigned& mask : allowed) mask &= present;
    return true;
  }

  /// The lanes of word `o` do that for the rows of octet `o`.
  __device__ void add_counts() {
    int found = 0;
#pragma unroll
    for (int o = 0; o < most_octets; ++o) {
      found_[o] += __shfl_xor_sync(all_lanes, found_[o], 8);
      found_[o] += __shfl_xor_sync(all_lanes, found_[o], 16);
      found = o == lane_word() ? found_[o] : found;
    }
    int const row = row_in(lane_word());
    if (row < tile_.size) atomicAdd(job_.rows.counts + storage_.rows[row], found);
    __syncwarp();
  }

  Job const& job_;
  StencilPlan const& plan_;
  WordStorage& storage_;
  Progress& progress_;
  Tile tile_;
  Octet octets_[most_octets];
  int found_[most_octets]{};
  /// For a half list: the index of the lane's row in each octet.
  int index_[most_octets]{};
};

}  // namespace plesio::detail
