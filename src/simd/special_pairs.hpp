// Drops and flags special pairs on a CPU, while their tile's masks are in the cache. Unless an
// image can be far, every hit of a partner is a special pair, so no position has to be read.

#include <algorithm>
#include <utility>

#include "simd/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

/// Finds the blocks of a tile that may have a point. Each block is entered for the two stretches of
/// 32 points that it can overlap.
class BlockIndex {
 public:
  static constexpr int end = -1;

  /// A record with too many blocks, or none, gets no index.
  explicit BlockIndex(search::RowMasks const& record)
      : is_given_(record.blocks > 0 && record.blocks <= most_blocks) {
    std::fill_n(heads_, buckets, end);
    for (int block = 0; is_given_ && block < record.blocks; ++block) {
      int const stretch = record.first(block) / block_size;
      enter(2 * block, stretch);
      if (record.first(block) % block_size != 0) enter(2 * block + 1, stretch + 1);
    }
  }

  [[nodiscard]] bool is_given() const { return is_given_; }
  /// An entry is twice its block's number, or one more.
  [[nodiscard]] int first(int point) const { return heads_[point / block_size % buckets]; }
  [[nodiscard]] int next(int entry) const { return next_[entry]; }

 private:
  static constexpr int most_blocks = 2048;
  static constexpr int buckets = 1021;

  void enter(int entry, int stretch) {
    next_[entry] = std::exchange(heads_[stretch % buckets], static_cast<std::int16_t>(entry));
  }

  bool is_given_;
  std::int16_t heads_[buckets];
  std::int16_t next_[2 * most_blocks];
};

/// The special pairs of one row in one search.
class RowPartners {
 public:
  RowPartners(search::SearchArgs const& args, search::SearchOutput const& output,
              BlockIndex const& index, int i)
      : args_(args),
        output_(output),
        index_(index),
        general_(args, output, i, i),
        row_(general_.masks()),
        i_(i) {}

  void drop() const {
    for_each_hit(
        args_.test.rules.dropped_levels, [&](int n) { drop_partner(general_, n); },
        [&](int /*n*/, int block, Mask bit) {
          row_.mask(block) &= ~bit;
          --output_.rows.counts[i_];
        });
  }

  /// The row has been filled.
  void flag() const {
    int* const entries = output_.rows.indices + output_.rows.at(i_, output_.part.begin(i_));
    for_each_hit(
        args_.test.rules.flagged_levels, [&](int n) { flag_partner(general_, n); },
        [&](int n, int block, Mask bit) {
          int const column = row_.column_of(block, bit);
          entries[column] = rules::entry_of(entries[column], general_.partners().level(n));
        });
  }

 private:
  /// Calls `visit(n, block, bit)` for each hit of each partner `n` that has one of `levels`. If the
  /// masks cannot tell which pairs are special, it calls `measure(n)` instead.
  template <class Measure, class Visit>
  void for_each_hit(unsigned levels, Measure const& measure, Visit const& visit) const {
    bool const masks_tell = index_.is_given() && !args_.i_grid.geometries.of(i_).far.any;
    rules::Partners const& partners = general_.partners();
    for (int k = 0, count = partners.count_at(levels); k < count; ++k) {
      int const n = partners.place_at(levels, k);
      if (!masks_tell) {
        measure(n);
        continue;
      }
      std::int64_t const id = partners.id(n);
      for (int j = *args_.ids.head(id); j != search::IdTable::end; j = args_.ids.next[j]) {
        if (args_.test.rules.halves_by_index() && j < i_) continue;
        int const point = args_.j_grid.point_of[j];
        if (point < 0) continue;
        for_hits_of(point, [&](int block, Mask bit) {
          if (args_.test.j_set.id(j) == id && partners.find(id, n) == n) visit(n, block, bit);
        });
      }
    }
  }

  template <class Visit>
  void for_hits_of(int point, Visit const& visit) const {
    for (int entry = index_.first(point); entry != BlockIndex::end; entry = index_.next(entry)) {
      int const block = entry / 2;
      auto const k = static_cast<unsigned>(point - row_.first(block));
      if ((static_cast<Mask>(k < block_size) & row_.mask(block) >> k % block_size) != 0)
        visit(block, Mask{1} << k);
    }
  }

  search::SearchArgs const& args_;
  search::SearchOutput const& output_;
  BlockIndex const& index_;
  search::SpecialPairs general_;
  search::RowMasks row_;
  int i_;
};

/// Drops or flags the special pairs of the `count` rows of a tile, whose first has `record`.
template <bool flags>
HWY_NOINLINE PLESIO_FLATTEN void edit_special_pairs(search::SearchArgs const& args,
                                                    search::SearchOutput const& output,
                                                    search::RowMasks const& record, int const* rows,
                                                    int count) {
  // The rows' partners lie anywhere in the caller's view.
  Integers const& ids = args.test.i_set.special_partners;
  for (int n = 0; n < count; ++n) {
    if (rows[n] >= ids.rows) continue;
    char const* const first =
        static_cast<char const*>(ids.data) + rows[n] * ids.row_stride * (ids.is_wide ? 8 : 4);
    __builtin_prefetch(first);
    __builtin_prefetch(first + 64);
  }
  BlockIndex const index(record);
  for (int n = 0; n < count; ++n) {
    RowPartners const partners(args, output, index, rows[n]);
    flags ? partners.flag() : partners.drop();
  }
}

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
