#pragma once

// Clears the excluded pairs from a chunk's masks. A lane takes one candidate and works out all the
// rows that must not hold it, as a mask. The warp then transposes those masks.

#include <cstdint>

#include "cuda/search/mask_chunk.cuh"

namespace plesio::detail::cuda {

/// The rows that make no pair with the members of one group.
struct alignas(8) GroupRows {
  Mask within_molecule;
  Mask between_molecules;
};

struct alignas(16) Molecule {
  std::int64_t id;
  Mask rows;
};

struct ExclusionStorage {
  GroupRows groups[32];
  /// Each row's molecule.
  Molecule molecules[warp_size];
  /// For each hash value of a molecule, the rows that have it and whose molecule matters.
  static constexpr unsigned hash_bits = 8;
  Mask rows_by_hash[1U << hash_bits];
};

class Exclusions {
 public:
  __device__ Exclusions(search::SearchArgs const& args, TileRows const& rows, MaskChunk& chunk,
                        ExclusionStorage& storage)
      : args_(args), rules_(args.test.rules), chunk_(chunk), storage_(storage) {
    rules::Attributes const own = args.test.i_set.attributes[rows.particle];
    Mask const within = own.excluded_groups | (own.key.groups & rules_.intra);
    Mask const between = own.excluded_groups | (own.key.groups & rules_.inter);
    storage.groups[lane_index()] = {transpose_bits(within), transpose_bits(between)};
    storage.molecules[lane_index()] = {own.key.molecule,
                                       __match_any_sync(all_lanes, own.key.molecule)};
#pragma unroll
    for (unsigned n = 0; n < 1U << ExclusionStorage::hash_bits; n += warp_size) {
      storage.rows_by_hash[n + lane_index()] = 0;
    }
    excluded_groups_ = warp_or(within | between);
    excluded_between_ = warp_or(between);
    kind_ = own.key.kind;
    __syncwarp();
    if (within != between) atomicOr(&rows_by_hash(own.key), 1U << lane_index());
    __syncwarp();
  }

  __device__ void apply(int blocks) const {
    rules::ExclusionKey next[quad_size];
    load(0, next);
#pragma unroll 1
    for (int first = 0; first < blocks; first += quad_size) {
      Mask excluded[quad_size];
#pragma unroll
      for (int n = 0; n < quad_size; ++n) excluded[n] = excluded_by_groups(next[n]);
      if (first + quad_size < blocks) load(first + quad_size, next);
#pragma unroll
      for (int n = 0; n < quad_size; ++n) clear(first + n, excluded[n]);
    }
    // Without radii, the filter has applied the table of kinds.
    for (int block = 0; block < blocks && rules_.radii && rules_.kinds > 0; ++block) {
      clear(block, excluded_by_kind(key_in(block)));
    }
  }

 private:
  [[nodiscard]] __device__ Mask& rows_by_hash(rules::ExclusionKey const& key) const {
    auto const hash = static_cast<unsigned>(key.molecule ^ key.molecule >> 32U) * 0x9E3779B9U;
    return storage_.rows_by_hash[hash >> (32 - ExclusionStorage::hash_bits)];
  }

  /// A candidate that is not there is in no group.
  [[nodiscard]] __device__ rules::ExclusionKey key_in(int block) const {
    unsigned const point = chunk_.blocks[block].first + lane_index();
    return lane_index() < chunk_.frames[block].length ? args_.j_grid.exclusion_keys[point]
                                                      : rules::ExclusionKey{};
  }

  __device__ void load(int first, rules::ExclusionKey (&keys)[quad_size]) const {
#pragma unroll
    for (int n = 0; n < quad_size; ++n) keys[n] = key_in(first + n);
  }

  __device__ void clear(int block, Mask excluded_rows) const {
    if (any_lane(excluded_rows != 0)) {
      chunk_.masks[lane_index()][block] &= ~transpose_bits(excluded_rows);
    }
  }

  [[nodiscard]] __device__ Mask excluded_by_groups(rules::ExclusionKey const& key) const {
    Mask const alike = rows_by_hash(key);
    Mask groups = key.groups & (alike != 0 ? excluded_groups_ : excluded_between_);
    if (groups == 0) return 0;
    Mask same = 0;
    for (Mask rest = alike; rest != 0;) {
      Molecule const molecule = storage_.molecules[lowest_bit(rest)];
      if (molecule.id == key.molecule) same = molecule.rows;
      rest &= ~molecule.rows;
    }
    Mask excluded = 0;
    for (; groups != 0; groups &= groups - 1) {
      auto const rows = storage_.groups[lowest_bit(groups)];
      excluded |= (rows.within_molecule & same) | (rows.between_molecules & ~same);
    }
    return excluded;
  }

  [[nodiscard]] __device__ Mask excluded_by_kind(rules::ExclusionKey const& key) const {
    Mask excluded = 0;
    for (Mask rest = all_lanes; rest != 0;) {
      int const kind = from_lane(kind_, lowest_bit(rest));
      Mask const rows = ballot(kind_ == kind);
      if (args_.test.kind_cutoff(kind, key.kind) == 0) excluded |= rows;
      rest &= ~rows;
    }
    return excluded;
  }

  search::SearchArgs const& args_;
  rules::PairRules const& rules_;
  MaskChunk& chunk_;
  ExclusionStorage& storage_;
  /// The groups that any row excludes, and those that it excludes beyond its own molecule.
  Mask excluded_groups_;
  Mask excluded_between_;
  /// Of the calling lane's row.
  int kind_;
};

}  // namespace plesio::detail::cuda
