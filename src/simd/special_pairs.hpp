// Drops and flags special pairs on a CPU, while their tile's masks are in the cache. Unless an
// image can be far, every hit of a partner is a special pair, so no position has to be read.

#if defined(PLESIO_SIMD_SPECIAL_PAIRS) == defined(HWY_TARGET_TOGGLE)
#ifdef PLESIO_SIMD_SPECIAL_PAIRS
#undef PLESIO_SIMD_SPECIAL_PAIRS
#else
#define PLESIO_SIMD_SPECIAL_PAIRS
#endif

#include "base/plain_atomics.hpp"
#include "search/special_pairs.hpp"
#include "simd/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

/// The special pairs of one row in one search.
class RowPartners {
 public:
  RowPartners(search::SearchArgs const& args, search::SearchOutput const& output, int i)
      : args_(args), output_(output), general_(args, output, i, i), row_(general_.masks()), i_(i) {}

  void drop() const {
    for_each_hit(
        args_.test.rules.dropped_levels, [&](int n) { general_.drop<PlainAtomics>(n); },
        [&](int /*n*/, int block, Mask bit) {
          row_.mask(block) &= ~bit;
          --output_.rows.counts[i_];
        });
  }

  /// `entries` are those that the row's masks have been expanded to.
  void flag(int* entries) const {
    for_each_hit(
        args_.test.rules.flagged_levels, [&](int n) { general_.flag(n); },
        [&](int n, int block, Mask bit) {
          int const column = row_.hits_before(block) + count_bits(row_.mask(block) & (bit - 1));
          entries[column] = rules::entry_of(entries[column], general_.partners().level(n));
        });
  }

 private:
  /// Calls `visit(n, block, bit)` for each hit of each partner `n` that has one of `levels`. If the
  /// masks cannot tell which pairs are special, it calls `measure(n)` instead.
  template <class Measure, class Visit>
  void for_each_hit(unsigned levels, Measure const& measure, Visit const& visit) const {
    bool const masks_tell = row_.blocks > 0 && !args_.i_grid.geometries.of(i_).far.any;
    rules::Partners const& partners = general_.partners();
    for (int k = 0, count = partners.count_at(levels); k < count; ++k) {
      int const n = partners.place_at(levels, k);
      if (!masks_tell) {
        measure(n);
        continue;
      }
      std::int64_t const id = partners.id(n);
      if (partners.find(id, n) < n) continue;
      for (int j = *args_.ids.head(id); j != search::IdTable::end; j = args_.ids.next[j]) {
        if (args_.test.rules.halves_by_index() && j < i_) continue;
        int const point = args_.j_grid.point_of[j];
        if (point < 0 || args_.test.j_set.attributes[j].id != id) continue;
        for_hits_of(point, [&](int block, Mask bit) { visit(n, block, bit); });
      }
    }
  }

  template <class Visit>
  void for_hits_of(int point, Visit const& visit) const {
    auto const look_into = [&](int block) {
      auto const k = static_cast<unsigned>(point - row_.first(block));
      if (k < block_size && (row_.mask(block) >> k & 1U) != 0) visit(block, Mask{1} << k);
    };
    int block = 0;
    for (; row_.first_stride == 1 && block + lanes <= row_.blocks; block += lanes) {
      IntVector const k = hn::Sub(splat(point), load(row_.firsts + block));
      Mask near = bits_of(Ints(), hn::Eq(hn::And(k, splat(-block_size)), hn::Zero(Ints())));
      for (; near != 0; near &= near - 1) look_into(block + lowest_bit(near));
    }
    for (; block < row_.blocks; ++block) look_into(block);
  }

  search::SearchArgs const& args_;
  search::SearchOutput const& output_;
  search::SpecialPairs general_;
  search::RowMasks row_;
  int i_;
};

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
