#pragma once

// What extra rules mean for one tile of the native search. Most candidates concern no rule but
// their cutoff. One that `admits` may turn down for some row is *contested*. One that may be some
// row's special partner is *related* to it.

#include "cuda/row_filter.cuh"
#include "cuda/tile_stage.cuh"
#include "rules/pair_test.hpp"

namespace plesio::detail {

class TileRules {
 public:
  /// The calling lane has particle `i` of the tile.
  __device__ TileRules(Job const& job, RowFilter& filter, int i, bool has_row)
      : job_(job), filter_(filter) {
    ExtraRules const& extra = job.extra;
    Keys const keys = job.own.keys[i];
    kind_ = keys.kind;
    contested_groups_ = warp_or(job.own.facts[i].shunned | (keys.groups & extra.inter));
    intra_groups_ = warp_or(keys.groups & extra.intra);
    first_contested_ = extra.newton ? extra.owned : INT_MAX;
    if ((job.rules.half && extra.has_active) || (extra.radii && extra.types > 0)) {
      first_contested_ = 0;
    }

    int const last_level = 31 - __clz(extra.special_levels());
    int const partners = has_row && last_level > 0 ? special_count(job.own, i, last_level) : 0;
    filter.clear();
    __syncwarp();
    filter.insert(keys.molecule_hash, has_row && (keys.groups & extra.intra) != 0);
    for (int n = 0; __any_sync(all_lanes, n < partners); ++n) {
      filter.insert(hash_of(n < partners ? job.own.special_partners(i, n) : 0), n < partners);
    }
    __syncwarp();
  }

  /// What the cutoffs of the calling lane's row depend on.
  __device__ int kind() const { return kind_; }

  __device__ bool is_contested(int j, Keys const& keys) const {
    bool const same_molecule = filter_.rows_with(keys.molecule_hash) != 0;
    return (j >= first_contested_) |
           ((keys.groups & (contested_groups_ | (same_molecule ? intra_groups_ : 0))) != 0);
  }

  /// A bit for each row that a candidate is related to.
  __device__ unsigned related_rows(Keys const& keys) const {
    return filter_.rows_with(keys.id_hash);
  }

  /// Calls `turn_down(source)` for each of the `contested` lanes whose candidate `j` the calling
  /// lane's row `i` does not admit. Returns the rows of which the lane's candidate may be an image,
  /// which only geometry can decide.
  template <class TurnDown>
  __device__ unsigned contest(unsigned contested, int i, int j, TurnDown turn_down) const {
    Facts const own = job_.own.facts[i];
    Facts const other = job_.other.facts[j];
    unsigned images = 0;
    for (; contested != 0; contested &= contested - 1) {
      int const source = __ffs(contested) - 1;
      Facts theirs{};
      theirs.id = from_lane(other.id, source);
      theirs.molecule = from_lane(other.molecule, source);
      theirs.groups = from_lane(other.groups, source);
      int const rest = from_lane(2 * other.type + other.active, source);
      theirs.type = static_cast<std::uint16_t>(rest / 2);
      theirs.active = rest % 2 != 0;
      if (!admits(job_, i, own, from_lane(j, source), theirs)) turn_down(source);
      unsigned const same = __ballot_sync(all_lanes, job_.rules.half && theirs.id == own.id);
      if (lane_index() == source) images = same;
    }
    return images;
  }

  /// Gives each of `count` candidates of `kinds` the shortfall of its cutoff with a row of `kind`.
  template <int count>
  __device__ void shortfalls(int kind, int const* kinds, float (&values)[count]) const {
    ExtraRules const& extra = job_.extra;
    if (extra.radii) {
#pragma unroll
      for (int k = 0; k < count; ++k) {
        values[k] = __int_as_float(kind) + __int_as_float(kinds[k]) + extra.skin_reach;
      }
    } else {
      int const first = kind * extra.types;
      float const* const row = extra.type_reaches + first;
#pragma unroll
      for (int k = 0; k < count; ++k) values[k] = __ldg(row + kinds[k]);
    }
#pragma unroll
    for (int k = 0; k < count; ++k) values[k] = shortfall(job_, values[k]);
  }

 private:
  Job const& job_;
  /// The ids of each row's partners, and its molecule if that matters.
  RowFilter const& filter_;
  int kind_;
  /// Candidates from this index on are contested.
  int first_contested_;
  /// So are those in these groups, or in these and in the molecule of a row.
  std::uint32_t contested_groups_;
  std::uint32_t intra_groups_;
};

}  // namespace plesio::detail
