// The rules that need no geometry, for one candidate and a vector of rows.

#include "simd/chunk.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

/// The squared cutoffs between a vector of rows and any kind, as `squared_kind_cutoff` gives them.
class KindCutoffs {
 public:
  void load(rules::PairRules const& rules, search::Geometry const& geometry, IntVector row_kinds) {
    table_ = rules.relative_cutoffs;
    kinds_ = rules.kinds;
    unit_ = geometry.floats.largest_cutoff;
    store(row_kinds, row_kinds_);
    known_ = 0;
  }

  HWY_INLINE FloatVector of(int kind) {
    if (HWY_UNLIKELY(kind >= cached_kinds)) return look_up(kind);
    if (HWY_UNLIKELY((known_ >> kind & 1U) == 0)) {
      store(look_up(kind), cache_[kind]);
      known_ |= std::uint64_t{1} << kind;
    }
    return HWY_NAMESPACE::load(cache_[kind]);
  }

 private:
  static constexpr int cached_kinds = 64;

  [[nodiscard]] HWY_INLINE FloatVector look_up(int kind) const {
    FloatVector const relative = hn::GatherIndex(Floats(), table_ + std::ptrdiff_t{kind} * kinds_,
                                                 HWY_NAMESPACE::load(row_kinds_));
    FloatVector const cutoff = hn::Mul(relative, splat(unit_));
    return hn::IfThenElse(hn::Lt(relative, splat(0.0F)), splat(-4.0F), hn::Mul(cutoff, cutoff));
  }

  alignas(64) float cache_[cached_kinds][lanes];
  alignas(64) int row_kinds_[lanes];
  float const* table_;
  int kinds_;
  float unit_;
  std::uint64_t known_;
};

/// `PairTest::admits` for a vector of rows. It edits masks after the filter.
class RowRules {
 public:
  /// Whether there is anything to do.
  static bool apply_to(rules::PairRules const& rules) {
    return rules.has_exclusions() || rules.newton;
  }

  void load(search::SearchArgs const& args, search::Geometry const& geometry, int const* indices) {
    rules::PairRules const& rules = args.test.rules;
    for (int n = 0; n < lanes && rules.newton; ++n) ids_.set(n, args.test.i_set.id(indices[n]));
    if (!rules.has_exclusions()) return;
    alignas(64) int kinds[lanes];
    for (int n = 0; n < lanes; ++n) {
      rules::Attributes const& own = args.test.i_set.attributes[indices[n]];
      molecules_.set(n, own.key.molecule);
      within_[n] = own.excluded_groups | (own.key.groups & rules.intra);
      between_[n] = own.excluded_groups | (own.key.groups & rules.inter);
      indices_[n] = indices[n];
      kinds[n] = own.key.kind;
    }
    if (rules.radii && rules.kinds > 0) cutoffs_.load(rules, geometry, HWY_NAMESPACE::load(kinds));
  }

  /// Takes from `hits` those of `candidates` that the rows must not hold. A ghost of a row's own
  /// particle goes to `borderline`, since its direction decides.
  HWY_INLINE void edit(search::SearchArgs const& args, int first, Mask candidates, WordVector& hits,
                       WordVector& borderline) {
    rules::PairRules const& rules = args.test.rules;
    int const* const indices = args.j_grid.indices + first;
    Mask ghosts = 0;
    for (int k = 0; k < block_size && rules.newton; k += lanes) {
      ghosts |= bits_of(Ints(), hn::Gt(HWY_NAMESPACE::load(indices + k), splat(rules.owned - 1)))
                << k;
    }
    if (rules.has_exclusions()) {
      rules::ExclusionKey const* const keys = args.j_grid.exclusion_keys + first;
      hits = hn::AndNot(excluded(keys, candidates), hits);
      if (rules.radii && rules.kinds > 0) hits = hn::AndNot(unpaired(keys, candidates), hits);
      if (rules.half && rules.has_active) {
        Mask active = 0;
        for (Mask rest = candidates; rest != 0; rest &= rest - 1) {
          if (keys[lowest_bit(rest)].active) active |= rest & -rest;
        }
        ghosts &= active;
        hits = hn::AndNot(lower(indices, active & ~ghosts), hits);
      }
    }
    for (Mask rest = candidates & ghosts; rest != 0; rest &= rest - 1) {
      std::int64_t const id = args.test.j_set.id(indices[lowest_bit(rest)]);
      WordVector const bit = splat(rest & -rest);
      WordVector const is_own = ids_.equal(id);
      borderline = hn::Or(borderline, hn::And(hn::And(is_own, bit), hits));
      hits = hn::AndNot(hn::And(hn::Or(is_own, gives_away(id)), bit), hits);
    }
  }

 private:
  /// Numbers of 64 bits in lanes of 32.
  struct Halves {
    alignas(64) int high[lanes];
    /// With the top bit flipped, so that they compare as signed numbers.
    alignas(64) int low[lanes];

    static int high_of(std::int64_t value) { return static_cast<int>(value >> 32U); }
    static int low_of(std::int64_t value) { return static_cast<int>(value ^ 0x80000000); }

    void set(int lane, std::int64_t value) {
      high[lane] = high_of(value);
      low[lane] = low_of(value);
    }
    [[nodiscard]] HWY_INLINE WordVector equal(std::int64_t value) const {
      return words_of(Ints(), hn::And(hn::Eq(HWY_NAMESPACE::load(high), splat(high_of(value))),
                                      hn::Eq(HWY_NAMESPACE::load(low), splat(low_of(value)))));
    }
    [[nodiscard]] HWY_INLINE WordVector greater(std::int64_t value) const {
      IntVector const highs = HWY_NAMESPACE::load(high);
      auto const by_low = hn::And(hn::Eq(highs, splat(high_of(value))),
                                  hn::Gt(HWY_NAMESPACE::load(low), splat(low_of(value))));
      return words_of(Ints(), hn::Or(hn::Gt(highs, splat(high_of(value))), by_low));
    }
  };

  /// The rows for which `owns_shared_pair` is false.
  [[nodiscard]] HWY_INLINE WordVector gives_away(std::int64_t ghost_id) const {
    IntVector const parity =
        hn::Xor(HWY_NAMESPACE::load(ids_.low), splat(Halves::low_of(ghost_id)));
    return hn::Xor(ids_.greater(ghost_id), words_of(Ints(), hn::TestBit(parity, splat(1))));
  }

  [[nodiscard]] HWY_INLINE WordVector excluded(rules::ExclusionKey const* keys,
                                               Mask candidates) const {
    WordVector const within = HWY_NAMESPACE::load(within_);
    WordVector const between = HWY_NAMESPACE::load(between_);
    WordVector found = hn::Zero(Words());
    for (; candidates != 0; candidates &= candidates - 1) {
      rules::ExclusionKey const& key = keys[lowest_bit(candidates)];
      WordVector const forbidden =
          hn::IfThenElse(hn::MaskFromVec(molecules_.equal(key.molecule)), within, between);
      auto const allowed = hn::Eq(hn::And(forbidden, splat(key.groups)), hn::Zero(Words()));
      found = hn::Or(found, hn::IfThenZeroElse(allowed, splat(candidates & -candidates)));
    }
    return found;
  }

  /// The candidates whose kind makes no pair with a row's.
  HWY_INLINE WordVector unpaired(rules::ExclusionKey const* keys, Mask candidates) {
    WordVector found = hn::Zero(Words());
    for (; candidates != 0; candidates &= candidates - 1) {
      auto const none = hn::Lt(cutoffs_.of(keys[lowest_bit(candidates)].kind), splat(0.0F));
      found = hn::Or(found, hn::And(words_of(Floats(), none), splat(candidates & -candidates)));
    }
    return found;
  }

  [[nodiscard]] HWY_INLINE WordVector lower(int const* indices, Mask candidates) const {
    WordVector found = hn::Zero(Words());
    for (; candidates != 0; candidates &= candidates - 1) {
      auto const is_lower =
          hn::Gt(HWY_NAMESPACE::load(indices_), splat(indices[lowest_bit(candidates)]));
      found = hn::Or(found, hn::And(words_of(Ints(), is_lower), splat(candidates & -candidates)));
    }
    return found;
  }

  Halves molecules_;
  Halves ids_;
  /// The groups that a row makes no pair with, within its molecule and between molecules.
  alignas(64) Mask within_[lanes];
  alignas(64) Mask between_[lanes];
  alignas(64) int indices_[lanes];
  KindCutoffs cutoffs_;
};

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
