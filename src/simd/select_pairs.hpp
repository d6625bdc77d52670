// Stages a segment's candidates, and selects a row's pairs from them. Each lane of a vector takes
// one entry of the row.

#include <algorithm>
#include <cstring>

#include <plesio/detail/loops/simd/selection.hpp>

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

/// Up to 256 bits, which is as many floats as a `CompressTable` has lanes.
template <class T>
using Narrow = hn::CappedTag<T, 32 / sizeof(T)>;

/// The entries of a tile in one segment, or those of them that lead.
struct Segment {
  compact::Tile const& tile;
  compact::Block const* blocks;
  /// A bit for each block that has some.
  std::uint64_t used_blocks;
  /// Per row: how many it has, and the first of their packs. The last row is followed by the end of
  /// all.
  std::uint16_t const* counts;
  compact::Pack const* const* packs;
};

/// What the lanes of a vector take a point's coordinates as.
template <class Scalar>
using Coordinate = std::conditional_t<std::is_same_v<Scalar, double>, double, std::int32_t>;

template <class Scalar>
void stage_blocks(compact::List<Scalar> const& list, Segment const& segment,
                  compact::Point<Scalar>* staged) {
  using T = Coordinate<Scalar>;
  Narrow<T> const d;
  // The next tile's packs mostly follow, and the CPU would not see them coming.
  constexpr int packs_per_line = 8;
  compact::Pack const* const end = segment.packs[segment.tile.size];
  for (std::ptrdiff_t n = 0; n < end - segment.packs[0]; n += packs_per_line)
    __builtin_prefetch(end + n);
  for (std::uint64_t rest = segment.used_blocks; rest != 0; rest &= rest - 1) {
    std::size_t const n = hwy::Num0BitsBelowLS1Bit_Nonzero64(rest);
    compact::Block const block = segment.blocks[n];
    auto const* const from = reinterpret_cast<T const*>(list.points_from(block.first));
    auto* const to = reinterpret_cast<T*>(staged + n * block_size);
    if (block.image == list.home_image) {
      for (std::size_t k = 0; k < std::size_t{4} * block_size; k += hn::MaxLanes(d)) {
        hn::StoreU(hn::LoadU(d, from + k), d, to + k);
      }
      continue;
    }
    auto const image = list.image_at(block.image);
    for (int k = 0; k < block_size; ++k) {
      compact::Point<Scalar> const& point = *list.points_from(block.first + k);
      staged[n * block_size + k] = {point.x + image, point.index};
    }
  }
}

/// The candidates of one vector of entries.
template <class Scalar>
struct Gathered {
  using T = Coordinate<Scalar>;
  using D = Narrow<T>;
  static constexpr int size = static_cast<int>(hn::MaxLanes(D()));
  /// The lanes in 128 bits.
  static constexpr int group = 16 / sizeof(T);

  hn::Vec<D> x, y, z, indices;

  HWY_INLINE Gathered(compact::Point<Scalar> const* staged, std::uint16_t const* entries,
                      bool has_levels) {
    D const d;
    unsigned const mask = has_levels ? ~compact::level_mask : ~0U;
    // Each 128 bits of the result come from the point of entry `k` of their group.
    auto const load_points = [&](int k, int part) HWY_ATTR {
      auto const point = [&](int lane) HWY_ATTR {
        std::uint16_t entry = 0;
        std::memcpy(&entry, entries + lane, sizeof entry);
        // A point has as many coordinates as an entry has levels.
        return hn::LoadU(hn::Full128<T>(),
                         reinterpret_cast<T const*>(staged) + (entry & mask) + part);
      };
      if constexpr (size == group) {
        return point(k);
      } else {
        return hn::Combine(D(), point(k + group), point(k));
      }
    };
    if constexpr (group == 2) {
      auto const xy0 = load_points(0, 0);
      auto const xy1 = load_points(1, 0);
      auto const zw0 = load_points(0, 2);
      auto const zw1 = load_points(1, 2);
      x = hn::InterleaveLower(d, xy0, xy1);
      y = hn::InterleaveUpper(d, xy0, xy1);
      z = hn::InterleaveLower(d, zw0, zw1);
      indices = hn::InterleaveUpper(d, zw0, zw1);
    } else {
      Narrow<std::int64_t> const wide;
      auto const p0 = load_points(0, 0);
      auto const p1 = load_points(1, 0);
      auto const p2 = load_points(2, 0);
      auto const p3 = load_points(3, 0);
      auto const xy01 = hn::BitCast(wide, hn::InterleaveLower(d, p0, p1));
      auto const xy23 = hn::BitCast(wide, hn::InterleaveLower(d, p2, p3));
      auto const zw01 = hn::BitCast(wide, hn::InterleaveUpper(d, p0, p1));
      auto const zw23 = hn::BitCast(wide, hn::InterleaveUpper(d, p2, p3));
      x = hn::BitCast(d, hn::InterleaveLower(wide, xy01, xy23));
      y = hn::BitCast(d, hn::InterleaveUpper(wide, xy01, xy23));
      z = hn::BitCast(d, hn::InterleaveLower(wide, zw01, zw23));
      indices = hn::BitCast(d, hn::InterleaveUpper(wide, zw01, zw23));
    }
  }

  /// Puts the entries' levels into the top two of the lowest 32 bits of `indices`.
  HWY_INLINE void add_levels(std::uint16_t const* entries) {
    auto const own = hn::LoadU(hn::Rebind<std::uint16_t, D>(), entries);
    auto const levels = hn::ShiftLeft<30>(hn::PromoteTo(hn::Rebind<std::uint32_t, D>(), own));
    if constexpr (group == 2) {
      indices = hn::Or(indices, hn::BitCast(D(), hn::PromoteTo(hn::RebindToUnsigned<D>(), levels)));
    } else {
      indices = hn::Or(indices, hn::BitCast(D(), levels));
    }
  }
};

template <class Scalar>
class PairSelector {
 public:
  PairSelector(compact::List<Scalar> const& list, Segment const& segment,
               compact::Point<Scalar> const* staged, Selection<Scalar>& selected)
      : list_(list), segment_(segment), staged_(staged), selected_(selected) {}

  /// Two passes are faster than one, because it takes less to gather a point again than to
  /// compress all that is known about a pair.
  template <bool has_levels>
  HWY_INLINE int run(int first) {
    Reals const d;
    auto const largest = static_cast<Scalar>(list_.largest_cutoff);
    auto const width = static_cast<Scalar>(is_double ? list_.borderline_width : 0);
    auto const limit = hn::Set(d, largest * largest + width);
    auto furthest = hn::Zero(d);
    std::uint16_t near[Selection<Scalar>::capacity];
    std::uint16_t* next = near;
    // The entries tell sooner than the pairs where to stop.
    int end = first;
    for (int entries = 0; end < segment_.tile.size && entries < selected_.enough; ++end) {
      next = keep_near<has_levels>(end, limit, furthest, next);
      selected_.ends[end] = static_cast<int>(next - near);
      entries += segment_.counts[end];
    }
    std::fill_n(next, step, 0);
    for (int lane = first, start = 0; lane < end; start = selected_.ends[lane++]) {
      describe<has_levels>(lane, near, start);
    }
    bool const is_clear =
        !is_double || hn::AllTrue(d, hn::Lt(furthest, hn::Set(d, largest * largest - width)));
    if (!is_clear || (list_.cutoffs.vary() && !apply_cutoffs(first, end)))
      select_singly(first, end);
    return end;
  }

 private:
  /// The entries in 128 bits.
  static constexpr int step = 8;

  using Candidates = Gathered<Scalar>;
  using Reals = Narrow<Scalar>;
  using RealVector = hn::Vec<Reals>;
  static constexpr bool is_double = std::is_same_v<Scalar, double>;

  struct Vectors {
    RealVector x, y, z, squared;
  };

  /// Measures from one row's point.
  class Origin {
   public:
    Origin(compact::Point<Scalar> const& own, Scalar unit)
        : x_(along(own, 0)), y_(along(own, 1)), z_(along(own, 2)), unit_(hn::Set(Reals(), unit)) {}

    [[nodiscard]] HWY_INLINE Vectors to(Candidates const& candidates) const {
      auto const x = length(hn::Sub(candidates.x, x_));
      auto const y = length(hn::Sub(candidates.y, y_));
      auto const z = length(hn::Sub(candidates.z, z_));
      return {x, y, z, hn::MulAdd(z, z, hn::MulAdd(y, y, hn::Mul(x, x)))};
    }

   private:
    using Coordinates = hn::Vec<typename Candidates::D>;

    static Coordinates along(compact::Point<Scalar> const& own, int axis) {
      return hn::Set(typename Candidates::D(), static_cast<Coordinate<Scalar>>(own.x[axis]));
    }

    [[nodiscard]] HWY_INLINE RealVector length(Coordinates difference) const {
      if constexpr (is_double) {
        return difference;
      } else {
        return hn::Mul(hn::ConvertTo(Reals(), difference), unit_);
      }
    }

    Coordinates x_, y_, z_;
    RealVector unit_;
  };

  /// Writes those of a row's entries whose squared distances are below `limit` to `next`, and
  /// returns their end. `furthest` rises to those distances.
  template <bool has_levels>
  HWY_INLINE std::uint16_t* keep_near(int lane, RealVector limit, RealVector& furthest,
                                      std::uint16_t* next) const {
    hn::Full128<std::uint16_t> const d;
    Origin const origin(*list_.points_from(segment_.tile.first + lane), list_.unit);
    auto const* entries = reinterpret_cast<std::uint16_t const*>(segment_.packs[lane]);
    for (int left = segment_.counts[lane]; left > 0; left -= step, entries += step) {
      Mask bits = 0;
      for (int k = 0; k < step; k += Candidates::size) {
        RealVector const squared = origin.to({staged_, entries + k, has_levels}).squared;
        auto const is_near = hn::Lt(squared, limit);
        if constexpr (is_double) furthest = hn::Max(furthest, hn::IfThenElseZero(is_near, squared));
        bits |= bits_of(Reals(), is_near) << k;
      }
      bits &= (Mask{1} << min(left, +step)) - 1;
      auto const bytes = hn::Add(hn::LoadU(d, byte_table.sources[bits]), hn::Set(d, 0x0100));
      hn::StoreU(hn::TableLookupBytes(hn::LoadU(d, entries), bytes), d, next);
      next += hwy::PopCount(bits);
    }
    return next;
  }

  /// Makes pairs of a row's `entries` from `start` on.
  template <bool has_levels>
  HWY_INLINE void describe(int lane, std::uint16_t const* entries, int start) const {
    Reals const d;
    hn::RebindToSigned<Reals> const indices;
    Selection<Scalar>& selected = selected_;
    compact::Point<Scalar> const& own = *list_.points_from(segment_.tile.first + lane);
    Origin const origin(own, list_.unit);
    auto const particle = hn::Set(indices, own.index);
    compact::Point<Scalar> const* const staged = staged_;
    for (std::ptrdiff_t k = start, end = selected.ends[lane]; k < end; k += Candidates::size) {
      // NOLINTNEXTLINE(misc-const-correctness): some instantiations write it.
      Candidates candidates(staged, entries + k, has_levels);
      if constexpr (has_levels) candidates.add_levels(entries + k);
      Vectors const vectors = origin.to(candidates);
      hn::StoreU(vectors.x, d, selected.x + k);
      hn::StoreU(vectors.y, d, selected.y + k);
      hn::StoreU(vectors.z, d, selected.z + k);
      hn::StoreU(vectors.squared, d, selected.squared_distances + k);
      hn::StoreU(particle, indices, selected.particles + k);
      hn::StoreU(hn::BitCast(indices, candidates.indices), indices, selected.neighbors + k);
    }
  }

  /// Keeps the selected pairs that are within their own cutoffs. Gives up if one is borderline.
  bool apply_cutoffs(int first, int end) {
    for (int lane = first, k = 0, kept = 0; lane < end; ++lane) {
      for (; k < selected_.ends[lane]; ++k) {
        Pair<Scalar> const pair = selected_.pair(k);
        auto const cutoff = static_cast<Scalar>(list_.cutoffs.between(pair.i, pair.j));
        Scalar const excess = pair.squared_distance - cutoff * cutoff;
        if (is_double && std::fabs(excess) <= list_.borderline_width) return false;
        selected_.put(kept, pair);
        kept += static_cast<int>(excess < 0);
      }
      selected_.ends[lane] = kept;
    }
    return true;
  }

  HWY_NOINLINE void select_singly(int first, int end) {
    for (int lane = first, count = 0; lane < end; ++lane) {
      list_.for_pairs_in(segment_.blocks, segment_.tile.first + lane, segment_.packs[lane], 1,
                         segment_.counts[lane], [&](Pair<Scalar> const& pair) {
                           selected_.put(count++, pair);
                           return true;
                         });
      selected_.ends[lane] = count;
    }
  }

  /// Twice each lane's number, in both bytes.
  static constexpr BasicCompressTable<std::uint16_t, 0x0202> byte_table{};

  compact::List<Scalar> const& list_;
  Segment const& segment_;
  compact::Point<Scalar> const* staged_;
  Selection<Scalar>& selected_;
};

template <class Scalar>
PLESIO_FLATTEN bool select_pairs(LoopRows const& source, void* selection) {
  auto& selected = *static_cast<Selection<Scalar>*>(selection);
  auto& [number, takes_leaders, lane, block] = selected.cursor;
  compact::Tile const& tile = source.compact.tiles[number];
  if (block >= tile.blocks) return false;
  if (block == 0 && lane == 0) selected.list = {source.compact};
  compact::List<Scalar> const& list = selected.list;
  std::int64_t const n = tile.first_segment + block / staged_blocks;
  std::uint16_t const* const counts = list.counts + n * compact::tile_size;
  int const absent = std::max(staged_blocks - (tile.blocks - block), 0);
  Segment const segment{tile, list.blocks + tile.first_block + block,
                        takes_leaders ? list.leaders[n].blocks : ~std::uint64_t{0} >> absent,
                        takes_leaders ? list.leaders[n].counts : counts, selected.packs};
  if (lane == 0) {
    selected.packs[0] = block == 0 ? list.packs + tile.first_pack : selected.packs[tile.size];
    for (int k = 0; k < tile.size; ++k)
      selected.packs[k + 1] = selected.packs[k] + compact::packs_for(counts[k]);
    stage_blocks(list, segment, selected.staged);
  }
  PairSelector<Scalar> selector(list, segment, selected.staged, selected);
  selected.first = lane;
  selected.end =
      list.has_levels ? selector.template run<true>(lane) : selector.template run<false>(lane);
  lane = selected.end < tile.size ? selected.end : 0;
  if (lane == 0) block += staged_blocks;
  return true;
}

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
