#pragma once

// Clears the hits that the rules forbid from a chunk's masks. A lane takes one candidate and works
// out all the rows that must not hold it, as a mask. The warp then transposes those masks.

#include <climits>

#include "cuda/mask_chunk.cuh"

namespace plesio::detail::cuda {

/// A tile's rows in the order of a key, such as their index or molecule.
template <class Key>
class RowOrder {
 public:
  struct Place {
    Mask lower;  ///< The rows with a lower key.
    Mask equal;
  };

  /// Each lane gives its row's key.
  __device__ void sort(Key key) {
    keys_[lane_index()] = key;
    __syncwarp();
    Place place{0, __match_any_sync(all_lanes, key)};
#pragma unroll
    for (int row = 0; row < warp_size; ++row) place.lower |= keys_[row] < key ? 1U << row : 0;
    int const rank = __popc(place.lower) + lanes_before(place.equal);
    __syncwarp();
    keys_[rank] = key;
    places_[rank] = place;
    __syncwarp();
  }

  [[nodiscard]] __device__ Place find(Key key) const {
    int rank = 0;
#pragma unroll
    for (int step = warp_size / 2; step > 0; step /= 2) {
      if (keys_[rank + step - 1] < key) rank += step;
    }
    Key const found = keys_[rank];
    Place const place = places_[rank];
    return {found < key ? all_lanes : place.lower, found == key ? place.equal : 0};
  }

 private:
  alignas(16) Key keys_[warp_size];
  alignas(8) Place places_[warp_size];
};

/// The rows that make no pair with the members of one group.
struct alignas(8) GroupRows {
  Mask within_molecule;
  Mask between_molecules;
};

struct RuleStorage {
  RowOrder<int> by_index;
  RowOrder<std::int64_t> by_id;
  RowOrder<std::int64_t> by_molecule;
  GroupRows groups[32];
  /// A bit for the hash value of each molecule within which a row has exclusions.
  unsigned molecules[32];
};

/// Takes each row's own particle out of its masks.
__device__ inline void clear_own_points(search::SearchArgs const& args, TileRows const& rows,
                                        MaskChunk& chunk, int blocks) {
  if (!args.has_one_grid()) return;
  search::Block const block = chunk.blocks[lane_index()];
  int const lowest = from_lane(rows.point, 0);
  int const highest = from_lane(rows.point, warp_size - 1);
  bool const is_home = lane_index() < blocks && block.first <= highest &&
                       block.first + block_size > lowest &&
                       !rules::holds_own_image(args.test.rules.half, block.image);
  for (Mask rest = ballot(is_home); rest != 0; rest &= rest - 1) {
    auto const bit = static_cast<unsigned>(rows.point - from_lane(block.first, lowest_bit(rest)));
    if (bit < block_size) chunk.masks[lane_index()][lowest_bit(rest)] &= ~(1U << bit);
  }
}

/// Applies the rule of half lists, Newton's third law, and the exclusions if there are any.
template <bool has_exclusions>
class ChunkRules {
 public:
  __device__ ChunkRules(search::SearchArgs const& args, TileRows const& rows, MaskChunk& chunk,
                        RuleStorage& storage)
      : args_(args), rules_(args.test.rules), rows_(rows), chunk_(chunk), storage_(storage) {
    highest_row_ = warp_max(rows.particle);
    if constexpr (has_exclusions) load_exclusions();
  }

  __device__ void apply(int blocks) {
    Mask rest = blocks_to_edit(blocks);
    if (rest == 0) return;
    Candidate next = load(lowest_bit(rest));
    if (rules_.half) storage_.by_index.sort(rows_.particle);
    if (has_exclusions && (rules_.intra | rules_.inter) != 0)
      storage_.by_molecule.sort(own_.molecule);
#pragma unroll 1
    while (rest != 0) {
      int const block = lowest_bit(rest);
      Candidate const candidate = next;
      rest &= rest - 1;
      if (rest != 0) next = load(lowest_bit(rest));
      Mask& hits = chunk_.masks[lane_index()][block];
      hits = kept(block, candidate, hits);
    }
  }

 private:
  struct Candidate {
    /// Negative beyond the block's end.
    int particle;
    rules::ExclusionKey key;
  };

  [[nodiscard]] __device__ Candidate load(int block) const {
    Candidate candidate{-1, {}};
    if (lane_index() >= chunk_.frames[block].length) return candidate;
    unsigned const point = chunk_.blocks[block].first + lane_index();
    candidate.particle = __ldg(args_.j_grid.indices + point);
    if constexpr (has_exclusions) candidate.key = args_.j_grid.exclusion_keys[point];
    return candidate;
  }

  __device__ void load_exclusions() {
    rules::Attributes const own = args_.test.i_set.attributes[rows_.particle];
    Mask const within = own.excluded_groups | (own.key.groups & rules_.intra);
    Mask const between = own.excluded_groups | (own.key.groups & rules_.inter);
    storage_.groups[lane_index()] = {transpose_bits(within), transpose_bits(between)};
    storage_.molecules[lane_index()] = 0;
    excluded_groups_ = warp_or(within | between);
    excluded_between_ = warp_or(between);
    own_ = own.key;
    __syncwarp();
    unsigned const hash = hash_of_molecule(own.key);
    if (within != between) atomicOr(storage_.molecules + hash / 32, 1U << hash % 32);
    __syncwarp();
  }

  __device__ static unsigned hash_of_molecule(rules::ExclusionKey const& key) {
    return static_cast<unsigned>(key.molecule) * 0x9E3779B9U >> 22U;
  }

  /// False if every row may hold the candidate.
  [[nodiscard]] __device__ bool may_be_forbidden(Candidate const& candidate) const {
    int const j = candidate.particle;
    bool may = rules_.half && j >= 0 && (j < highest_row_ || (rules_.newton && j >= rules_.owned));
    if constexpr (has_exclusions) {
      unsigned const hash = hash_of_molecule(candidate.key);
      bool const may_share = (storage_.molecules[hash / 32] >> hash % 32 & 1U) != 0;
      may |= (candidate.key.groups & (may_share ? excluded_groups_ : excluded_between_)) != 0;
    }
    return may;
  }

  /// A quick look at all candidates, which leaves few blocks if the particles are in spatial order.
  [[nodiscard]] __device__ Mask blocks_to_edit(int blocks) const {
    if (has_exclusions && rules_.radii && rules_.kinds > 0) return search::first_bits(blocks);
    Mask marked = 0;
#pragma unroll 1
    for (int first = 0; first < blocks; first += quad_size) {
      Candidate candidates[quad_size];
#pragma unroll
      for (int n = 0; n < quad_size; ++n) candidates[n] = load(first + n);
#pragma unroll
      for (int n = 0; n < quad_size; ++n) {
        if (may_be_forbidden(candidates[n])) marked |= 1U << (first + n);
      }
    }
    return warp_or(marked);
  }

  [[nodiscard]] __device__ Mask excluded_rows(rules::ExclusionKey const& key) const {
    Mask excluded = 0;
    Mask groups = key.groups & excluded_groups_;
    bool const by_molecule = groups != 0 && (rules_.intra | rules_.inter) != 0;
    Mask const same = by_molecule ? storage_.by_molecule.find(key.molecule).equal : 0;
    for (; groups != 0; groups &= groups - 1) {
      GroupRows const rows = storage_.groups[lowest_bit(groups)];
      excluded |= (rows.within_molecule & same) | (rows.between_molecules & ~same);
    }
    // Without radii, the filter has applied the table of kinds.
    for (Mask rest = rules_.radii && rules_.kinds > 0 ? all_lanes : 0; rest != 0;) {
      int const kind = from_lane(int{own_.kind}, lowest_bit(rest));
      Mask const rows = ballot(own_.kind == kind);
      if (args_.test.kind_cutoff(kind, key.kind) == 0) excluded |= rows;
      rest &= ~rows;
    }
    return excluded;
  }

  /// The rows that leave their pair with a ghost to the other side, as `owns_shared_pair` has it,
  /// and the rows that it is a ghost of.
  struct SharedPairs {
    Mask left;
    Mask own;
  };

  [[nodiscard]] __device__ SharedPairs share_out_pairs(int particle, bool is_ghost) {
    if (!has_ids_) {
      std::int64_t const id = args_.test.i_set.attributes[rows_.particle].id;
      storage_.by_id.sort(id);
      odd_ids_ = ballot((id & 1) != 0);
      has_ids_ = true;
    }
    if (!is_ghost) return {};
    std::int64_t const id = args_.test.j_set.attributes[particle].id;
    auto const place = storage_.by_id.find(id);
    Mask const other_parity = (id & 1) != 0 ? ~odd_ids_ : odd_ids_;
    return {(~place.lower ^ other_parity) & ~place.equal, place.equal};
  }

  /// What is left of the calling lane's `hits` in one block.
  [[nodiscard]] __device__ Mask kept(int block, Candidate const& candidate, Mask hits) {
    int const j = candidate.particle;
    bool const is_halved = rules_.half && j >= 0 && (!has_exclusions || candidate.key.active);
    bool const is_ghost = is_halved && rules_.newton && j >= rules_.owned;
    Mask forbidden = 0;
    if constexpr (has_exclusions) forbidden = excluded_rows(candidate.key);
    if (is_halved && j < highest_row_) {
      auto const place = storage_.by_index.find(j);
      forbidden |= ~(place.lower | place.equal);
    }
    if (any_lane(is_ghost)) {
      SharedPairs const pairs = share_out_pairs(j, is_ghost);
      forbidden |= pairs.left;
      // The direction decides about a row's own ghost.
      Mask undecided =
          any_lane(pairs.own != 0) ? ballot((transpose_bits(pairs.own) & hits) != 0) : 0;
      for (; undecided != 0; undecided &= undecided - 1) {
        int const row = lowest_bit(undecided);
        Mask const exact = recheck_block(args_, from_lane(rows_.particle, row), chunk_, block);
        if (lane_index() == row) hits &= exact;
      }
    }
    return any_lane(forbidden != 0) ? hits & ~transpose_bits(forbidden) : hits;
  }

  search::SearchArgs const& args_;
  rules::PairRules const& rules_;
  TileRows const& rows_;
  MaskChunk& chunk_;
  RuleStorage& storage_;
  int highest_row_ = 0;
  /// The groups that any row excludes, and those that it excludes beyond its own molecule.
  Mask excluded_groups_ = 0;
  Mask excluded_between_ = 0;
  /// Of the calling lane's row.
  rules::ExclusionKey own_{};
  /// Most tiles meet no ghost, so the rows' ids are sorted when the first one comes.
  bool has_ids_ = false;
  Mask odd_ids_ = 0;
};

}  // namespace plesio::detail::cuda
