// Stages a segment's candidates, and selects a row's pairs from them. Each lane of a vector takes
// one entry of the row.

#include <algorithm>
#include <cstring>
#include <utility>

#include <plesio/detail/loops/simd/selection.hpp>
#include <plesio/detail/loops/simd/staged_row.hpp>
#include <plesio/math.hpp>

#include "simd/kernels.hpp"

namespace plesio::detail::simd {

namespace {

using search::block_size;
using search::Mask;

/// Describes the pairs of some rows one at a time. It serves borderline pairs, and CPUs without
/// vectors. `counts` are the entries of each row in the segment, or those of them that lead.
template <class Scalar>
[[gnu::noinline]] void select_singly(compact::Tile const& tile, std::uint16_t const* counts,
                                     Selection<Scalar>& selected) {
  selected.is_described = true;
  int lane = selected.first;
  for (int count = 0; lane < tile.size && count < selected.enough; ++lane) {
    selected.list.for_pairs_in(selected.blocks, tile.first + lane, selected.packs[lane], 1,
                               counts[lane], [&](PlacedPair<Scalar> const& pair) {
                                 selected.put(count++, pair, pair.other);
                                 return true;
                               });
    selected.ends[lane] = count;
  }
  selected.end = lane;
}

#ifdef PLESIO_HAS_LANES

/// For each mask of 8 entries, twice the number of each that it has, in both bytes.
constexpr BasicCompressTable<std::uint16_t, 0x0202> byte_table{};

/// Copies those of 8 `entries` that `bits` names to the front of 8 at `target`.
#ifdef __x86_64__
PLESIO_AVX2 inline void compress(std::uint16_t const* entries, Mask bits, std::uint16_t* target) {
  // NOLINTBEGIN(portability-simd-intrinsics)
  auto const load = [](void const* place) {
    return _mm_loadu_si128(static_cast<__m128i const*>(place));
  };
  _mm_storeu_si128(reinterpret_cast<__m128i*>(target),
                   _mm_shuffle_epi8(load(entries), _mm_or_si128(load(byte_table.sources[bits]),
                                                                _mm_set1_epi16(0x0100))));
  // NOLINTEND(portability-simd-intrinsics)
}
#else
inline void compress(std::uint16_t const* entries, Mask bits, std::uint16_t* target) {
  for (int n = 0; n < 8; ++n) target[n] = entries[byte_table.sources[bits][n] / 0x0202];
}
#endif

template <class Scalar, int bytes>
class PairSelector {
 public:
  /// The segment's `leaders` are null unless it takes those, and keeps what it selects.
  PairSelector(compact::Tile const& tile, std::uint16_t const* counts,
               compact::Leaders const* leaders, Selection<Scalar>& selected)
      : list_(selected.list), tile_(tile), counts_(counts), leaders_(leaders), selected_(selected) {
    if (leaders == nullptr) return;
    if (std::exchange(leaders->moves, list_.moves) != list_.moves) leaders->selected_rows = 0;
    known_rows_ = leaders->selected_rows;
  }

  void stage() const {
    // The next tile's packs mostly follow, and the CPU would not see them coming.
    constexpr int packs_per_line = 8;
    compact::Pack const* const end = selected_.packs[tile_.size];
    for (std::ptrdiff_t n = 0; n < end - selected_.packs[0]; n += packs_per_line)
      __builtin_prefetch(end + n);
    for (std::uint64_t rest = selected_.used_blocks; rest != 0; rest &= rest - 1) {
      std::size_t const n = __builtin_ctzll(rest);
      stage_block(selected_.blocks[n], selected_.staged + n * block_size);
    }
  }

  /// It takes less to gather a point again than to compress all that is known about a pair.
  void run() {
    bool const by_radii = list_.cutoffs.vary() && list_.point_kinds == nullptr;
    selected_.is_described = by_radii || !selected_.cursor.takes_entries;
    bool is_clear = false;
    if (list_.point_kinds != nullptr) {
      is_clear = list_.has_levels ? keep_near<true, true>() : keep_near<true, false>();
    } else {
      is_clear = list_.has_levels ? keep_near<false, true>() : keep_near<false, false>();
    }
    if (is_clear && leaders_ != nullptr && selected_.first <= known_rows_)
      leaders_->selected_rows = std::max(known_rows_, selected_.end);
    if (is_clear && selected_.is_described) describe();
    if (!is_clear || (by_radii && !apply_cutoffs())) select_singly(tile_, counts_, selected_);
  }

 private:
  static constexpr bool is_double = std::is_same_v<Scalar, double>;

  using Row = StagedRow<Scalar, bytes>;
  using Real = typename Row::Real;
  static constexpr int width = Real::size;
  /// The entries that are compressed at a time, and those that are tested at a time.
  static constexpr int group = 8;
  static constexpr int step = std::max(width, group);

  void stage_block(compact::Block const& block, compact::Point<Scalar>* staged) const {
    using Coordinate = std::conditional_t<is_double, double, std::uint32_t>;
    using Vector = Raw<Coordinate, bytes>;
    auto const* const from = reinterpret_cast<char const*>(list_.points_from(block.first));
    using Bits = Raw<Word<Scalar>, bytes>;
    Vector image;
    Bits is_coordinate;
    auto const& shift = list_.image_at(block.image);
    LaneWords<Real>::make(image, [&](int n) { return n % 4 < 3 ? shift[n % 4] : Coordinate{0}; });
    LaneWords<Real>::make(is_coordinate,
                          [](int n) { return -static_cast<Word<Scalar>>(n % 4 < 3); });
    for (std::size_t k = 0; k < block_size * sizeof *staged; k += bytes) {
      Bits points;
      std::memcpy(&points, from + k, bytes);
      // As a double, an index is subnormal, and would make the addition slow.
      Vector const moved = reinterpret_cast<Vector>(points & is_coordinate) + image;
      points = reinterpret_cast<Bits>(moved) | (points & ~is_coordinate);
      std::memcpy(reinterpret_cast<char*>(staged) + k, &points, bytes);
    }
    if (list_.point_kinds == nullptr) return;
    int const* const kinds = list_.point_kinds + block.first;
    int const size = std::min(+block_size, list_.particles - block.first);
    for (int k = 0; k < block_size; ++k) {
      auto const kind = static_cast<Scalar>(k < size ? kinds[k] : 0);
      std::memcpy(&staged[k].index, &kind, sizeof kind);
    }
  }

  /// The squares of the cutoffs between one row and the kinds of some candidates.
  class KindCutoffs {
   public:
    KindCutoffs(PairCutoffs const& cutoffs, int kind)
        : row_(cutoffs.table + std::int64_t{kind} * cutoffs.kinds), kinds_(cutoffs.kinds) {
      for (int n = 0; n < few; ++n) first_[n] = row_[std::min(n, kinds_ - 1)];
      for (Real& cutoff : first_) cutoff *= cutoff;
    }

    [[nodiscard]] Real of(Real const& kinds) const {
      if (kinds_ <= few)
        return math::select(kinds < 1, first_[0], math::select(kinds < 2, first_[1], first_[2]));
      Real cutoff;
      LaneWords<Real>::make(cutoff.raw, [&](int n) {
        return static_cast<Scalar>(row_[static_cast<int>(kinds.raw[n])]);
      });
      return cutoff * cutoff;
    }

   private:
    static constexpr int few = 3;

    double const* row_;
    int kinds_;
    Real first_[few];
  };

  [[nodiscard]] Row row_of(int lane) const {
    return {*list_.points_from(tile_.first + lane), selected_.staged, list_.unit};
  }

  /// Appends the near entries of a row to the `size` that are kept. Returns bits if some are
  /// borderline.
  template <bool has_levels, class Limit>
  Mask test_row(int lane, Limit const& limit_of, std::ptrdiff_t& size) const {
    Row const row = row_of(lane);
    Real const band = is_double ? list_.borderline_width : 0;
    std::uint16_t* const near = selected_.entries;
    Mask borderline = 0;
    auto const* entries = reinterpret_cast<std::uint16_t const*>(selected_.packs[lane]);
    std::uint8_t* kept = leaders_ != nullptr ? bits_of(lane) : nullptr;
    for (int left = counts_[lane]; left > 0; left -= step, entries += step) {
      Mask possible = 0;
      Mask certain = 0;
      for (int k = 0; k < step; k += width) {
        auto const found = row.to(PlainEntries<width>(entries + k, has_levels).data());
        Real const limit = limit_of(found.tag);
        possible |=
            Real::Cpu::bits_where_less(found.squared.raw, (is_double ? limit + band : limit).raw)
            << k;
        if constexpr (is_double)
          certain |= Real::Cpu::bits_where_less(found.squared.raw, (limit - band).raw) << k;
      }
      possible &= (Mask{1} << std::min(left, +step)) - 1;
      if constexpr (is_double) borderline |= possible & ~certain;
      for (int k = 0; k < step; k += group) {
        Mask const bits = possible >> k & 255U;
        compress(entries + k, bits, near + size);
        size += count_bits(bits);
        if (kept == nullptr || k >= left) continue;
        *kept = static_cast<std::uint8_t>(bits);
        kept += group / compact::pack_size;
      }
    }
    return borderline;
  }

  [[nodiscard]] std::uint8_t* bits_of(int lane) const {
    return selected_.kept + (selected_.packs[lane] - list_.packs);
  }

  /// The same for a row that an earlier loop has tested.
  void recall_row(int lane, std::ptrdiff_t& size) const {
    auto const* const entries = reinterpret_cast<std::uint16_t const*>(selected_.packs[lane]);
    std::uint8_t const* const kept = bits_of(lane);
    for (int k = 0, count = counts_[lane]; k < count; k += group) {
      Mask const bits = kept[k / compact::pack_size];
      compress(entries + k, bits, selected_.entries + size);
      size += count_bits(bits);
    }
  }

  /// Keeps the entries of some rows that are within their cutoff, or the longest if that goes by
  /// radii. Returns false if one is borderline.
  template <bool by_kind, bool has_levels>
  bool keep_near() {
    auto const largest = static_cast<Scalar>(list_.largest_cutoff);

    bool const is_described = selected_.is_described;
    int const enough = is_described ? selected_.enough : selected_.enough_entries;
    std::uint16_t* const near = selected_.entries;
    std::ptrdiff_t size = 0;
    Mask borderline = 0;
    int lane = selected_.first;
    // The entries tell sooner than the pairs where to stop.
    for (int tested = 0; lane < tile_.size && tested < enough; tested += counts_[lane++]) {
      std::ptrdiff_t const start = size;
      auto const test = [&](auto const& limit_of) {
        borderline |= test_row<has_levels>(lane, limit_of, size);
      };
      if (leaders_ != nullptr && lane < known_rows_) {
        recall_row(lane, size);
      } else if constexpr (by_kind) {
        KindCutoffs const cutoffs(list_.cutoffs, list_.point_kinds[tile_.first + lane]);
        test([&](Real const& kinds) { return cutoffs.of(kinds); });
      } else {
        test([&](Real const& /*tag*/) { return Real(largest * largest); });
      }
      selected_.ends[lane] = static_cast<int>(size);
      if (is_described) continue;
      starts_[lane] = static_cast<int>(start);
      size = round_up<std::ptrdiff_t>(size, width);
    }
    selected_.end = lane;
    if (is_described) {
      std::fill_n(near + size, width, 0);
    } else {
      fill_up();
    }
    return borderline == 0;
  }

  /// Fills each row's last vector up with the row's first entries. One entry many times over would
  /// make each addition to its sum wait for the last.
  void fill_up() const {
    using Entries = Raw<std::int16_t, 2 * width>;
    Entries numbers;
    for (int n = 0; n < width; ++n) numbers[n] = static_cast<std::int16_t>(n);
    std::uint16_t* const near = selected_.entries;
    for (int lane = selected_.first; lane < selected_.end; ++lane) {
      int const end = selected_.ends[lane];
      int const size = end - starts_[lane];
      int const last = end / width * width;
      auto const taken = static_cast<std::int16_t>(end - last);
      if (taken == 0) continue;
      Entries head;
      Entries tail;
      std::memcpy(&head, near + starts_[lane], sizeof head);
      std::memcpy(&tail, near + last, sizeof tail);
      if (size < width) Real::Cpu::splat(head, head[0]);
      tail = numbers < taken ? tail : head;
      std::memcpy(near + last, &tail, sizeof tail);
    }
  }

  /// Makes pairs of the entries that are kept.
  void describe() const {
    Selection<Scalar>& selected = selected_;
    std::uint16_t const* const entries = selected.entries;
    bool const has_levels = list_.has_levels;
    auto const store = [](void* target, auto const& vector) {
      std::memcpy(target, &vector, sizeof vector);
    };
    int size = 0;
    for (int lane = selected.first; lane < selected.end; size = selected.ends[lane++]) {
      Row const row = row_of(lane);
      Raw<Word<Scalar>, bytes> particle;
      Real::Cpu::splat(particle, list_.points_from(tile_.first + lane)->index);
      for (std::ptrdiff_t k = size, end = selected.ends[lane]; k < end; k += width) {
        auto const found = row.to(PlainEntries<width>(entries + k, has_levels).data());
        store(selected.x + k, found.vector[0].raw);
        store(selected.y + k, found.vector[1].raw);
        store(selected.z + k, found.vector[2].raw);
        store(selected.squared_distances + k, found.squared.raw);
        store(selected.particles + k, particle);
        store(selected.neighbors + k, found.tag.raw);
      }
    }
    if (selected.cursor.needs_places || list_.point_kinds != nullptr) {
      for (int k = 0; k < size; ++k) selected.places[k] = selected.point_of(entries[k]);
    }
    if (list_.point_kinds != nullptr) {
      for (int k = 0; k < size; ++k) selected.neighbors[k] = list_.order[selected.places[k]];
    }
    if (has_levels) {
      for (int k = 0; k < size; ++k)
        selected.neighbors[k] |= static_cast<int>(unsigned{entries[k]} << 30U);
    }
  }

  /// Keeps the described pairs that are within their own cutoffs. Gives up if one is borderline.
  bool apply_cutoffs() {
    bool const has_places = selected_.cursor.needs_places;
    for (int lane = selected_.first, k = 0, kept = 0; lane < selected_.end; ++lane) {
      for (; k < selected_.ends[lane]; ++k) {
        Pair<Scalar> const pair = selected_.pair(k);
        auto const cutoff = static_cast<Scalar>(list_.cutoffs.between(pair.i, pair.j));
        Scalar const excess = pair.squared_distance - cutoff * cutoff;
        if (is_double && std::fabs(excess) <= list_.borderline_width) return false;
        selected_.put(kept, pair, has_places ? selected_.places[k] : 0);
        kept += static_cast<int>(excess < 0);
      }
      selected_.ends[lane] = kept;
    }
    return true;
  }

  /// Where the entries of each row start.
  int starts_[compact::tile_size];

  compact::List<Scalar> const& list_;
  compact::Tile const& tile_;
  std::uint16_t const* counts_;
  compact::Leaders const* leaders_;
  int known_rows_ = 0;
  Selection<Scalar>& selected_;
};

#endif

}  // namespace

template <class Scalar>
bool select_pairs(LoopRows const& source, void* selection) {
  auto& selected = *static_cast<Selection<Scalar>*>(selection);
  auto& [number, takes_leaders, needs_places, takes_entries, lane, block] = selected.cursor;
  compact::Tile const& tile = source.compact.tiles[number];
  if (block >= tile.blocks) return false;
  if (lane == 0) selected.list = {source.compact};
  compact::List<Scalar> const& list = selected.list;
  std::int64_t const n = tile.first_segment + block / staged_blocks;
  std::uint16_t const* const counts = list.counts + n * compact::tile_size;
  std::uint16_t const* const taken = takes_leaders ? list.leaders[n].counts : counts;
  if (lane == 0) {
    int const absent = std::max(staged_blocks - (tile.blocks - block), 0);
    selected.blocks = list.blocks + tile.first_block + block;
    selected.used_blocks = takes_leaders ? list.leaders[n].blocks : ~std::uint64_t{0} >> absent;
    selected.packs[0] = block == 0 ? list.packs + tile.first_pack : selected.packs[tile.size];
    // A loop over leaders may have left segments out.
    if (takes_leaders) selected.packs[0] = list.packs + list.leaders[n].first_pack;
    for (int k = 0; k < tile.size; ++k)
      selected.packs[k + 1] = selected.packs[k] + compact::packs_for(counts[k]);
  }
  selected.first = lane;
  if (source.kernels.vector_bytes == 0) select_singly(tile, taken, selected);
#ifdef PLESIO_HAS_LANES
  if (source.kernels.vector_bytes > 0) {
    auto const* const leaders =
        takes_leaders && selected.kept != nullptr ? list.leaders + n : nullptr;
    in_vectors_of(source.kernels.vector_bytes, [&](auto bytes) {
      PairSelector<Scalar, decltype(bytes)::value> selector(tile, taken, leaders, selected);
      if (selected.first == 0) selector.stage();
      selector.run();
    });
  }
#endif
  lane = selected.end < tile.size ? selected.end : 0;
  if (lane == 0) block += staged_blocks;
  return true;
}

template bool select_pairs<double>(LoopRows const&, void*);
template bool select_pairs<float>(LoopRows const&, void*);

}  // namespace plesio::detail::simd
