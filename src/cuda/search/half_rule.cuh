#pragma once

// Clears from a chunk's masks the pairs that a half list keeps in the other row, or that Newton's
// third law gives to the other sub-domain.

#include <climits>
#include <cstdint>

#include "cuda/search/mask_chunk.cuh"

namespace plesio::detail::cuda {

/// Compares the keys of a tile's 32 rows with those of 32 candidates. Each candidate finds its rank
/// among the rows by bisection. The ballots of those steps are the bits of all 32 ranks, so a row
/// can compare its own rank with them in one operation for each bit.
template <class Key>
class KeyOrder {
 public:
  /// Each lane gives its row's key. `sorted` is shared memory for 32 of them.
  __device__ void sort(Key* sorted, Key key) {
    sorted_ = sorted;
    sorted[lane_index()] = key;
    __syncwarp();
    lower_ = 0;
#pragma unroll 8
    for (int row = 0; row < warp_size; ++row) lower_ += static_cast<int>(sorted[row] < key);
    int const place = lower_ + lanes_before(__match_any_sync(all_lanes, key));
    __syncwarp();
    sorted[place] = key;
    __syncwarp();
  }

  /// Each lane gives a candidate's key, and gets the candidates whose key is at least its row's.
  /// `has_equal` says whether some row has the same key as the lane's candidate.
  [[nodiscard]] __device__ Mask not_lower(Key key, bool& has_equal) const {
    constexpr int bits = 5;
    Mask rank_bits[bits];
    // An index, since nvcc 13.0 merges the last two loads wrongly if a pointer is stepped.
    int rank = 0;
#pragma unroll
    for (int bit = bits - 1; bit >= 0; --bit) {
      bool const is_set = sorted_[rank + (1 << bit) - 1] <= key;
      rank_bits[bit] = ballot(is_set);
      rank += static_cast<int>(is_set) << bit;
    }
    Mask greater = 0;
#pragma unroll
    for (int bit = 0; bit < bits; ++bit) {
      Mask const own_is_clear = (lower_ >> bit & 1U) - 1;
      greater = (rank_bits[bit] & greater) | ((rank_bits[bit] | greater) & own_is_clear);
    }
    Key const highest = sorted_[warp_size - 1];
    has_equal = highest == key || sorted_[max(rank - 1, 0)] == key;
    return greater | ballot(highest <= key);
  }

 private:
  Key const* sorted_ = nullptr;
  /// How many rows have a lower key than the calling lane's.
  int lower_ = 0;
};

struct HalfRuleStorage {
  alignas(16) int indices[warp_size];
  alignas(16) std::int64_t ids[warp_size];
};

class HalfRule {
 public:
  __device__ HalfRule(search::SearchArgs const& args, TileRows const& rows, MaskChunk& chunk,
                      HalfRuleStorage& storage)
      : args_(args), rules_(args.test.rules), rows_(rows), chunk_(chunk), storage_(storage) {}

  __device__ void apply(int blocks) {
    int next[quad_size];
    load(0, next);
    by_index_.sort(storage_.indices, rows_.particle);
    int const highest_row = storage_.indices[warp_size - 1];
    int const first_ghost = rules_.newton ? rules_.owned : exempt;
#pragma unroll 1
    for (int first = 0; first < blocks; first += quad_size) {
      int particles[quad_size];
      bool has_lower = false;
      bool has_ghost = false;
#pragma unroll
      for (int n = 0; n < quad_size; ++n) {
        particles[n] = lane_index() < chunk_.frames[first + n].length ? next[n] : exempt;
        has_lower |= particles[n] < highest_row;
        has_ghost |= particles[n] >= first_ghost && particles[n] != exempt;
      }
      if (first + quad_size < blocks) load(first + quad_size, next);
      if (any_lane(has_lower)) keep_higher(first, particles);
      if (any_lane(has_ghost)) share_out_ghosts(first, particles);
    }
  }

 private:
  /// Stands for a candidate that is not there or not active. The rule does not apply to it.
  static constexpr int exempt = INT_MAX;

  __device__ void load(int first, int (&particles)[quad_size]) const {
    auto const point = [&](int n) -> unsigned {
      return chunk_.blocks[first + n].first + lane_index();
    };
#pragma unroll
    for (int n = 0; n < quad_size; ++n) particles[n] = __ldg(args_.j_grid.indices + point(n));
    if (!rules_.has_active) return;
#pragma unroll
    for (int n = 0; n < quad_size; ++n) {
      if (!args_.j_grid.exclusion_keys[point(n)].active) particles[n] = exempt;
    }
  }

  __device__ void keep(int first, Mask const (&kept)[quad_size]) const {
    uint4& hits = chunk_.quad(lane_index(), first);
    hits = {hits.x & kept[0], hits.y & kept[1], hits.z & kept[2], hits.w & kept[3]};
  }

  __device__ void keep_higher(int first, int const (&particles)[quad_size]) const {
    Mask kept[quad_size];
    bool unused = false;
#pragma unroll
    for (int n = 0; n < quad_size; ++n) kept[n] = by_index_.not_lower(particles[n], unused);
    keep(first, kept);
  }

  /// Applies `owns_shared_pair`.
  __device__ void share_out_ghosts(int first, int const (&particles)[quad_size]) {
    std::int64_t ids[quad_size];
    auto const is_ghost = [&](int n) {
      return particles[n] >= rules_.owned && particles[n] != exempt;
    };
#pragma unroll
    for (int n = 0; n < quad_size; ++n) {
      ids[n] = is_ghost(n) ? args_.test.j_set.id(particles[n]) : 0;
    }
    if (!has_ids_) {
      own_id_ = args_.test.i_set.id(rows_.particle);
      by_id_.sort(storage_.ids, own_id_);
      has_ids_ = true;
    }
    Mask const own_is_odd = (own_id_ & 1) != 0 ? all_lanes : 0;
    Mask kept[quad_size];
    unsigned own_ghosts = 0;
#pragma unroll
    for (int n = 0; n < quad_size; ++n) {
      bool has_equal = false;
      Mask const owned =
          by_id_.not_lower(ids[n], has_equal) ^ ballot((ids[n] & 1) != 0) ^ own_is_odd;
      kept[n] = owned | ~ballot(is_ghost(n));
      if (has_equal && is_ghost(n)) own_ghosts |= 1U << n;
    }
    keep(first, kept);
    // The direction decides about a row's own ghost. So far the row has kept it.
    for (unsigned rest = warp_or(own_ghosts); rest != 0; rest &= rest - 1) {
      recheck_hits(args_, rows_.particle, rows_.count, chunk_, first + lowest_bit(rest));
    }
  }

  /// Keeps those hits of one block that the definition of a pair confirms.
  __device__ __noinline__ static void recheck_hits(search::SearchArgs const& args, int i, int rows,
                                                   MaskChunk& chunk, int block) {
    Mask& hits = chunk.masks[lane_index()][block];
    if (lane_index() < rows) hits = args.recheck(i, chunk.blocks[block], hits);
    __syncwarp();
  }

  search::SearchArgs const& args_;
  rules::PairRules const& rules_;
  TileRows const& rows_;
  MaskChunk& chunk_;
  HalfRuleStorage& storage_;
  KeyOrder<int> by_index_;
  /// Most tiles meet no ghost, so the rows' ids are sorted when the first one comes.
  bool has_ids_ = false;
  KeyOrder<std::int64_t> by_id_;
  std::int64_t own_id_ = 0;
};

}  // namespace plesio::detail::cuda
