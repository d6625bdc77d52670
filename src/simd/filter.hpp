// The float filter on a CPU. Each lane of a vector serves one row, and takes one candidate at a
// time, so that it builds up that row's hit mask. Candidates that are too far from the box around
// the vector's rows are skipped.

#include "simd/row_rules.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

using search::Cutoffs;

/// Finds the masks of a chunk for one vector of rows. With `by_index`, a row holds no lower index
/// than its own.
template <Cutoffs cutoffs, bool by_index>
class RowFilter {
 public:
  /// The rows are those from `first` on.
  RowFilter(search::SearchArgs const& args, search::TileFrame const& frame, TileRows const& rows,
            int first, Chunk& chunk)
      : x_(hn::Mul(load(rows.x + first), splat(-2.0F))),
        y_(hn::Mul(load(rows.y + first), splat(-2.0F))),
        z_(hn::Mul(load(rows.z + first), splat(-2.0F))),
        args_(args),
        rows_(rows),
        chunk_(chunk),
        first_(first),
        margin_(frame.error.float_margin(cutoffs != Cutoffs::same)),
        squared_cutoff_(frame.geometry->floats.cutoff * frame.geometry->floats.cutoff) {
    FloatVector const x = load(rows.x + first);
    FloatVector const y = load(rows.y + first);
    FloatVector const z = load(rows.z + first);
    // NOLINTNEXTLINE(misc-const-correctness): some instantiations write it.
    FloatVector cutoff = splat(cutoffs == Cutoffs::same ? frame.geometry->floats.cutoff : 0.0F);
    if constexpr (cutoffs == Cutoffs::by_radius) {
      cutoff = hn::Mul(load(rows.size + first), splat(frame.geometry->floats.largest_cutoff));
    }
    if constexpr (cutoffs == Cutoffs::by_kind) {
      kinds_.load(args.test.rules, *frame.geometry, hn::ConvertTo(Ints(), load(rows.size + first)));
    }
    radius_ = hn::Mul(cutoff, splat(-2.0F));
    norm_ = hn::MulAdd(x, x, hn::MulAdd(y, y, hn::Mul(z, z)));
    constant_ = hn::Add(hn::NegMulAdd(cutoff, cutoff, norm_), splat(margin_));
    sides_[0] = side_of(x);
    sides_[1] = side_of(y);
    sides_[2] = side_of(z);
    lowest_index_ = hn::GetLane(hn::MinOfLanes(Ints(), load(rows.indices + first)));
    if (RowRules::apply_to(args.test.rules))
      rules_.load(args, *frame.geometry, rows.indices + first);
  }

  /// A search for the nearest first tries the squared cutoff `trial`, which comes from the rows
  /// before these, and sets it for the next.
  void run(float& trial) {
    bool const thins = cutoffs == Cutoffs::same && args_.nearest > 0 && margin_ < 1;
    float const whole = squared_cutoff_;
    if (thins && trial < whole) aim_at(trial);
    for (;; aim_at(whole)) {
      for (int block = 0; block < chunk_.count; ++block) {
        store(hn::Zero(Words()), chunk_.masks[block] + first_);
      }
      for (Mask rest = near_blocks(); rest != 0; rest &= rest - 1) filter(lowest_bit(rest));
      if (!thins) return;
      // That holds about half as many again as these rows have needed.
      trial = 1.3F * thin();
      if (trial < HUGE_VALF || squared_cutoff_ == whole) return;
    }
  }

 private:
  void aim_at(float squared_cutoff) {
    squared_cutoff_ = squared_cutoff;
    constant_ = hn::Add(hn::Sub(norm_, splat(squared_cutoff)), splat(margin_));
  }

  struct Side {
    float middle;
    float half_length;
  };

  static Side side_of(FloatVector values) {
    float const low = hn::GetLane(hn::MinOfLanes(Floats(), values));
    float const high = hn::GetLane(hn::MaxOfLanes(Floats(), values));
    return {(low + high) / 2, (high - low) / 2};
  }

  static HWY_INLINE FloatVector gap(FloatVector values, Side const& side) {
    FloatVector const away = hn::Abs(hn::Sub(values, splat(side.middle)));
    return hn::Max(hn::Sub(away, splat(side.half_length)), splat(0.0F));
  }

  /// The blocks that `cull` may keep a candidate of, judged by x alone.
  [[nodiscard]] HWY_INLINE Mask near_blocks() const {
    FloatVector const middle = splat(sides_[0].middle);
    Mask near = 0;
    for (int n = 0; n < chunk_.count; n += lanes) {
      FloatVector const nearest =
          hn::Min(hn::Max(middle, load(chunk_.lowest_x + n)), load(chunk_.highest_x + n));
      FloatVector const x = gap(nearest, sides_[0]);
      near |= bits_of(Floats(), hn::Le(hn::Mul(x, x), cull_limit())) << n;
    }
    return near & search::first_bits(chunk_.count);
  }

  [[nodiscard]] HWY_INLINE FloatVector cull_limit() const {
    return splat(squared_cutoff_ + 2 * margin_);
  }

  /// The candidates of `block` that some row may hold.
  [[nodiscard]] HWY_INLINE Mask cull(int block) const {
    int const* const indices = args_.j_grid.indices + chunk_.blocks[block].first;
    FloatVector const limit = cull_limit();
    Mask const present = chunk_.present[block];
    Mask near = 0;
    for (int k = 0; k < block_size && present >> k != 0; k += lanes) {
      int const n = block * block_size + k;
      FloatVector const x = gap(load(chunk_.x + n), sides_[0]);
      FloatVector const y = gap(load(chunk_.y + n), sides_[1]);
      FloatVector const z = gap(load(chunk_.z + n), sides_[2]);
      auto keep = hn::Le(hn::MulAdd(x, x, hn::MulAdd(y, y, hn::Mul(z, z))), limit);
      if constexpr (by_index) {
        auto const high_enough = hn::Gt(load(indices + k), splat(lowest_index_ - 1));
        keep = hn::And(keep, hn::RebindMask(Floats(), high_enough));
      }
      near |= bits_of(Floats(), keep) << k;
    }
    return near & present;
  }

  /// The excess of candidate `n` plus the margin. It is negative for a certain hit, and up to twice
  /// the margin for a borderline one.
  HWY_INLINE FloatVector raised_excess(int n) {
    FloatVector sum = hn::Add(constant_, splat(chunk_.norm[n]));
    if constexpr (cutoffs == Cutoffs::by_radius)
      sum = hn::MulAdd(radius_, splat(chunk_.size[n]), sum);
    if constexpr (cutoffs == Cutoffs::by_kind) {
      sum = hn::Sub(sum, kinds_.of(static_cast<int>(chunk_.size[n])));
    }
    sum = hn::MulAdd(z_, splat(chunk_.z[n]), sum);
    return hn::MulAdd(x_, splat(chunk_.x[n]), hn::MulAdd(y_, splat(chunk_.y[n]), sum));
  }

  /// As unsigned numbers, negative floats are the largest.
  [[nodiscard]] HWY_INLINE hn::Mask<Words> is_borderline(WordVector raised) const {
    return hn::Eq(hn::Min(raised, hn::BitCast(Words(), splat(2 * margin_))), raised);
  }

  HWY_INLINE void filter(int block) {
    search::Block const& described = chunk_.blocks[block];
    int const* const indices = args_.j_grid.indices + described.first;
    IntVector const below_own = hn::Sub(load(rows_.indices + first_), splat(1));
    Mask const candidates = cull(block);
    WordVector hits = hn::Zero(Words());
    WordVector least = splat(~Mask{0});
    for (Mask rest = candidates; rest != 0; rest &= rest - 1) {
      int const k = lowest_bit(rest);
      // NOLINTNEXTLINE(misc-const-correctness): some instantiations write it.
      IntVector sign = hn::BitCast(Ints(), raised_excess(block * block_size + k));
      least = hn::Min(least, hn::BitCast(Words(), sign));
      if constexpr (by_index) sign = hn::And(sign, hn::Sub(below_own, splat(indices[k])));
      hits = hn::Or(hits, hn::And(hn::BitCast(Words(), hn::BroadcastSignBit(sign)),
                                  splat(bit_table.bit_if<true>(true, k))));
    }
    WordVector borderline = hn::Zero(Words());
    if (!hn::AllFalse(Words(), is_borderline(least)))
      borderline = find_borderline(block, candidates);
    if (candidates != 0 && RowRules::apply_to(args_.test.rules)) {
      rules_.edit(args_, described.first, candidates, hits, borderline);
    }
    store(hn::AndNot(own_points(described), hits), chunk_.masks[block] + first_);
    if (!hn::AllTrue(Words(), hn::Eq(borderline, hn::Zero(Words())))) recheck(block, borderline);
  }

  /// The bit of each row's own particle, if the block has that and the row must not hold it.
  [[nodiscard]] HWY_INLINE WordVector own_points(search::Block const& block) const {
    bool const overlaps = rows_.points[first_ + lanes - 1] >= block.first &&
                          rows_.points[first_] < block.first + block_size;
    if (!overlaps || !args_.has_one_grid() ||
        rules::holds_own_image(args_.test.rules.half, block.image)) {
      return hn::Zero(Words());
    }
    WordVector const bit =
        hn::BitCast(Words(), hn::Sub(load(rows_.points + first_), splat(block.first)));
    WordVector const within = hn::And(bit, splat(Mask{block_size - 1}));
    return hn::IfThenElseZero(hn::Eq(bit, within), hn::Shl(splat(Mask{1}), within));
  }

  WordVector find_borderline(int block, Mask candidates) {
    WordVector found = hn::Zero(Words());
    for (; candidates != 0; candidates &= candidates - 1) {
      FloatVector const raised = raised_excess(block * block_size + lowest_bit(candidates));
      found = hn::Or(found, hn::IfThenElseZero(is_borderline(hn::BitCast(Words(), raised)),
                                               splat(candidates & -candidates)));
    }
    return found;
  }

  HWY_NOINLINE void recheck(int block, WordVector borderline) {
    Mask masks[lanes];
    store(borderline, masks);
    for (int n = 0; n < min(lanes, rows_.count - first_); ++n) {
      chunk_.masks[block][first_ + n] |=
          args_.recheck(rows_.indices[first_ + n], chunk_.blocks[block], masks[n]);
    }
  }

  /// Clears hits that are certain to be further than `SearchArgs::nearest` others of this chunk. It
  /// looks for each row's threshold by bisection. Returns the squared cutoff that all rows need, or
  /// infinity if the present one may be too short.
  float thin() {
    constexpr int steps = 7;
    alignas(64) float excesses[Chunk::capacity][lanes];
    Mask candidates[chunk_blocks];
    int size = 0;
    for (int block = 0; block < chunk_.count; ++block) {
      WordVector const hits = load(chunk_.masks[block] + first_);
      candidates[block] = 0;
      for (int n = 0; n < lanes; ++n) candidates[block] |= chunk_.masks[block][first_ + n];
      for (Mask rest = candidates[block]; rest != 0; rest &= rest - 1) {
        auto const is_hit = hn::RebindMask(Floats(), hn::TestBit(hits, splat(rest & -rest)));
        FloatVector const raised = raised_excess(block * block_size + lowest_bit(rest));
        store(hn::IfThenElse(is_hit, raised, splat(HUGE_VALF)), excesses[size++]);
      }
    }
    FloatVector low = splat(-squared_cutoff_);
    FloatVector high = splat(2 * margin_);
    for (int step = 0; step < steps; ++step) {
      FloatVector const middle = hn::Mul(hn::Add(low, high), splat(0.5F));
      IntVector negated_count = hn::Zero(Ints());
      for (int n = 0; n < size; ++n) {
        negated_count =
            hn::Add(negated_count,
                    hn::BitCast(Ints(), words_of(Floats(), hn::Le(load(excesses[n]), middle))));
      }
      auto const too_few = hn::RebindMask(Floats(), hn::Gt(negated_count, splat(-args_.nearest)));
      low = hn::IfThenElse(too_few, middle, low);
      high = hn::IfThenElse(too_few, high, middle);
    }
    FloatVector const limit = hn::Add(high, splat(2 * margin_));
    for (int block = 0, n = 0; block < chunk_.count; ++block) {
      WordVector kept = hn::Zero(Words());
      for (Mask rest = candidates[block]; rest != 0; rest &= rest - 1) {
        WordVector const near = words_of(Floats(), hn::Le(load(excesses[n++]), limit));
        kept = hn::Or(kept, hn::And(near, splat(rest & -rest)));
      }
      store(kept, chunk_.masks[block] + first_);
    }
    float const highest = hn::GetLane(hn::MaxOfLanes(Floats(), high));
    return highest <= 0 ? squared_cutoff_ + highest : HUGE_VALF;
  }

  static constexpr BitTable bit_table{};

  /// The rows' coefficients.
  FloatVector x_;
  FloatVector y_;
  FloatVector z_;
  FloatVector radius_;
  FloatVector norm_;
  FloatVector constant_;
  KindCutoffs kinds_;
  RowRules rules_;
  search::SearchArgs const& args_;
  TileRows const& rows_;
  Chunk& chunk_;
  /// Of the box around the rows.
  Side sides_[3];
  int first_;
  int lowest_index_;
  float margin_;
  float squared_cutoff_;
};

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
