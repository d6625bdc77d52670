#pragma once

// The sums of a central force, without a selection. A *strip* is as many consecutive candidates as
// a vector has lanes. A row takes each strip in which it has leading entries, under a mask, so
// nothing is gathered or scattered for a single pair.

#include <cstdint>
#include <type_traits>

#include <plesio/detail/loops/simd/entry_sums.hpp>
#include <plesio/math.hpp>

namespace plesio::detail {

#ifdef PLESIO_HAS_LANES

/// The strips of one segment. The first loop after a rebuild finds them in its entries.
template <int width>
class SegmentStrips {
 public:
  /// `memory` has a word for each entry of the list.
  SegmentStrips(compact::Arrays const& list, compact::Tile const& tile, std::int64_t segment,
                std::uint32_t* memory)
      : words_(memory + list.leaders[segment].first_pack * words_per_pack) {
    auto& found = list.leaders[segment].strips;
    if (found == compact::Strips::unknown)
      found = find(list, tile, segment) ? compact::Strips::found : compact::Strips::too_many;
    exist_ = found == compact::Strips::found;
  }

  /// They do unless they would take more words than that, and so are nearly empty.
  [[nodiscard]] bool exist() const { return exist_; }

  /// Each row has its number of words. It has one for each strip, or several if its entries there
  /// differ in their special level.
  [[nodiscard]] std::uint32_t const* rows() const { return words_ + 2; }
  static unsigned strip_of(std::uint32_t word) { return word >> (16 + compact::level_bits); }
  static int level_of(std::uint32_t word) {
    return static_cast<int>(word >> 16U & compact::level_mask);
  }
  static unsigned mask_of(std::uint32_t word) { return word & 0xFFFFU; }

  /// Calls `visit(strip)` once for each that some row has.
  template <class Visit>
  void for_used(Visit const& visit) const {
    for (std::uint32_t n = words_[0], end = words_[1]; n < end; ++n) visit(words_[n]);
  }

 private:
  static constexpr int words_per_pack = compact::pack_size;

  bool find(compact::Arrays const& list, compact::Tile const& tile, std::int64_t segment) {
    compact::Leaders const& leaders = list.leaders[segment];
    std::uint16_t const* const counts = list.counts + segment * compact::tile_size;
    std::uint32_t const* end = words_;
    for (int lane = 0; lane < tile.size; ++lane)
      end += std::ptrdiff_t{words_per_pack} * compact::packs_for(counts[lane]);
    bool is_used[staged_points / width]{};
    std::uint32_t* next = words_ + 2;
    compact::Pack const* packs = list.packs + leaders.first_pack;
    for (int lane = 0; lane < tile.size; packs += compact::packs_for(counts[lane++])) {
      if (end - next <= leaders.counts[lane]) return false;
      auto const* const entries = reinterpret_cast<std::uint16_t const*>(packs);
      std::uint32_t* const head = next;
      std::uint32_t word = 0;
      std::uint32_t last = ~0U;
      for (int k = 0, count = leaders.counts[lane]; k < count; ++k) {
        unsigned const slot = entries[k] >> compact::level_bits;
        std::uint32_t const key =
            (slot / width << compact::level_bits | (entries[k] & compact::level_mask)) << 16U;
        unsigned const is_new = key != last;
        last = key;
        word = (word & (is_new - 1)) | (key | 1U << slot % width);
        next += is_new;
        *next = word;
      }
      *head = static_cast<std::uint32_t>(next++ - head);
      for (std::uint32_t const* own = head + 1; own < next; ++own) is_used[strip_of(*own)] = true;
    }
    words_[0] = static_cast<std::uint32_t>(next - words_);
    int const blocks = 64 - __builtin_clzll(leaders.blocks | 1U);
    for (int strip = 0; strip < blocks * compact::block_size / width; ++strip) {
      if (next == end) return false;
      *next = strip;
      next += static_cast<int>(is_used[strip]);
    }
    words_[1] = static_cast<std::uint32_t>(next - words_);
    return true;
  }

  std::uint32_t* words_;
  bool exist_;
};

template <class Scalar, int bytes, class Force, class Data>
class StripSums {
 public:
  using Sum = Triple<Scalar>;

  StripSums(compact::Arrays const& list, Force const& force, DataArray<Data> data, Worker& worker)
      : list_(list),
        force_(force),
        data_(data),
        pages_(worker),
        staged_(worker.strips.reserve<Strip>(staged_points / width)) {}

  /// Adds the segment of `tile` that starts at `block`. Returns false, and adds nothing, if it has
  /// no strips or has a borderline pair.
  // NOLINTNEXTLINE(readability-non-const-parameter): `Strips` writes it.
  bool add(compact::Tile const& tile, int block, std::uint32_t* memory, Sum* sums) const {
    Strips const strips(list_, tile, tile.first_segment + block / staged_blocks, memory);
    if (!strips.exist()) return false;
    compact::Block const* const blocks = list_.blocks + tile.first_block + block;
    auto const for_used = [&](auto const& visit) {
      strips.for_used([&](unsigned strip) {
        compact::Block const own = blocks[strip / strips_per_block];
        visit(staged_[strip], own.first + static_cast<int>(strip % strips_per_block) * width,
              own.image);
      });
    };
    for_used([&](Strip& strip, int point, int image) { stage(strip, point, image); });
    Sum on_rows[compact::tile_size];
    if (!apart<bytes>([&] { return add_rows(tile, strips.rows(), on_rows); })) return false;
    for (int lane = 0; lane < tile.size; ++lane) sums[lane] -= unit() * on_rows[lane];
    for_used([&](Strip const& strip, int point, int /*image*/) { hand_over(strip, point); });
    return true;
  }

 private:
  using Real = Lanes<Scalar, bytes>;
  using Cpu = typename Real::Cpu;
  using Words = LaneWords<Real>;
  using Datas = LaneData<Data, Real>;
  using Point = compact::Point<Scalar>;
  using Cell = LaneCell<Sum, Scalar>;
  static constexpr bool is_double = std::is_same_v<Scalar, double>;
  using Coordinates = Raw<std::conditional_t<is_double, double, std::uint32_t>, bytes>;
  static constexpr int width = Real::size;
  static constexpr int strips_per_block = compact::block_size / width;
  using Strips = SegmentStrips<width>;

  struct Members {
    Coordinates x[3];
    Triple<Real> sum;
    Int<Real> particles;
    typename Datas::Type data;
  };
  struct Padded : Members {
    Coordinates unused;
  };
  /// With an odd number of vectors, strips spread over all sets of the cache.
  using Strip = std::conditional_t<sizeof(Members) / bytes % 2 == 0, Padded, Members>;

  [[nodiscard]] Scalar unit() const { return is_double ? 1 : list_.unit; }

  void stage(Strip& strip, int point, int image) const {
    Point const* const points = static_cast<Point const*>(list_.points) + point;
    Raw<Scalar, bytes> words[4];
    Words::gather_quad(words, [&](int n) { return reinterpret_cast<Scalar const*>(points + n); });
    unrolled<3>([&](auto a) {
      Coordinates shift;
      Cpu::splat(shift, static_cast<Point const*>(list_.images)[image].x[a]);
      strip.x[a] = reinterpret_cast<Coordinates>(words[a]) + shift;
      strip.sum[a] = 0;
    });
    strip.particles.raw = reinterpret_cast<decltype(strip.particles.raw)>(words[3]);
    strip.data = Datas::gather([&](int n) { return data_.stored + point + n; });
  }

  /// Gives each row what it has given its neighbors. Returns false if a pair is borderline.
  bool add_rows(compact::Tile const& tile, std::uint32_t const* words, Sum* given) const {
    // Nothing that the loop writes can change these copies.
    Force const force = force_;
    Strip* const staged = staged_;
    auto const cutoff = static_cast<Scalar>(list_.largest_cutoff);
    auto const band = static_cast<Scalar>(is_double ? list_.borderline_width : 0);
    // In mixed precision, vectors and sums are in the list's units until the end.
    Real const length = unit();
    Real const squared_unit = length * length;
    Real const outer = is_double ? Real(cutoff * cutoff + band) : cutoff * cutoff / squared_unit;
    Real const stand_in = cutoff * cutoff / 2;
    // NOLINTNEXTLINE(misc-const-correctness): some instantiations write it.
    Real farthest = 0;
    for (int lane = 0; lane < tile.size; ++lane) {
      Coordinates own[3];
      Point const& point = static_cast<Point const*>(list_.points)[tile.first + lane];
      unrolled<3>([&](auto a) { Cpu::splat(own[a], point.x[a]); });
      auto const of_i = Datas::broadcast(data_[tile.first + lane]);
      Triple<Real> sum{};
      std::uint32_t const* const end = words + 1 + *words;
      for (++words; words < end; ++words) {
        Strip& strip = staged[Strips::strip_of(*words)];
        Triple<Real> d;
        unrolled<3>([&](auto a) {
          if constexpr (is_double) {
            d[a].raw = strip.x[a] - own[a];
          } else {
            d[a].raw = __builtin_convertvector(
                reinterpret_cast<Raw<std::int32_t, bytes>>(strip.x[a] - own[a]),
                Raw<Scalar, bytes>);
          }
        });
        Real measured = d[0] * d[0];
        Cpu::add_product(measured.raw, d[1].raw, d[1].raw);
        Cpu::add_product(measured.raw, d[2].raw, d[2].raw);
        typename Cpu::Kept kept;
        Cpu::keep_less(kept, Strips::mask_of(*words), measured.raw, outer.raw);
        Pair<Real> pair{static_cast<int>(point.index), strip.particles, length * d, stand_in,
                        Strips::level_of(*words)};
        Cpu::take_kept(pair.squared_distance.raw, kept,
                       (is_double ? measured : measured * squared_unit).raw);
        if constexpr (is_double) Cpu::raise(farthest.raw, pair.squared_distance.raw);
        Real const found = call_with_data(force, pair, of_i, strip.data);
        Real scale = 0;
        Cpu::take_kept(scale.raw, kept, found.raw);
        unrolled<3>([&](auto a) {
          Cpu::add_product(sum[a].raw, scale.raw, d[a].raw);
          Cpu::add_product(strip.sum[a].raw, scale.raw, d[a].raw);
        });
      }
      given[lane] = Words::template add_up<Sum>(sum);
    }
    Real const inner = cutoff * cutoff - band;
    return !is_double || Cpu::bits_where_less(farthest.raw, inner.raw) == (1U << width) - 1;
  }

  /// Adds the staged sums to the thread's own. They may lie on two pages.
  void hand_over(Strip const& strip, int point) const {
    int const head = PagedSums<Cell>::page - point % PagedSums<Cell>::page;
    std::ptrdiff_t const first = pages_.cell_of(point);
    std::ptrdiff_t const gap = pages_.cell_of(point + width - 1) - (width - 1) - first;
    Cell* const cells = pages_.cells();
    auto const scatter = [&](auto const& cell) {
      Words::template scatter<Sum>(Real(unit()) * strip.sum, [&](int n) {
        return reinterpret_cast<Scalar*>(cells + cell(n));
      });
    };
    // Pages mostly follow each other.
    if (gap == 0) return scatter([&](int n) { return first + n; });
    scatter([&](int n) { return first + (gap & -std::ptrdiff_t{n >= head}) + n; });
  }

  compact::Arrays const& list_;
  Force const& force_;
  DataArray<Data> data_;
  PagedSums<Cell> pages_;
  Strip* staged_;
};

#endif

}  // namespace plesio::detail
