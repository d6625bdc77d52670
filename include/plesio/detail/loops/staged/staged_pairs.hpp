#pragma once

// How a thread of a GPU sums over its share of a row whose candidates are staged. The native and
// the portable kernels differ in who stages what, and in how the shares of a row are added up.

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <plesio/detail/loops/staged/stage.hpp>

namespace plesio::detail::compact {

/// The part of a row's segment that one thread takes.
struct RowShare {
  Pack const* first;
  int stride;
  /// The entries from its first pack to the segment's end, and from one of its packs to the next.
  int entries;
  int step;
  /// Its first pack.
  Pack loaded;
};

template <class Memory, class Scalar, bool cutoffs_vary, class Sum, class Add>
class StagedPairs {
  using Data = decltype(std::declval<Add>().data[0]);

  static constexpr bool is_double = std::is_same_v<Scalar, double>;
  static constexpr bool is_eager = is_central<decltype(Add::function)> && !cutoffs_vary;
  /// A function that has no data is likely to look its own up by index. So are cutoffs that vary,
  /// unless they go by kind, but those need the room more.
  static constexpr bool has_indices =
      cutoffs_vary ? Memory::most_slot_bytes > 64 : !has_data<Data> && !is_eager;
  /// So few have the squares of their cutoffs staged.
  static constexpr int few_kinds = 8;

 public:
  using Staged = Stages<Memory, Scalar, Data, cutoffs_vary, has_indices>;

  struct Squares {
    Scalar of_kinds[cutoffs_vary ? few_kinds * few_kinds : 1];
  };

  /// What a thread keeps of its row's particle.
  struct Own {
    Point<Scalar> point;
    Data data;
    /// With each kind, if there are few.
    Scalar const* squared_cutoffs;
  };

  StagedPairs(List<Scalar> const& all, Add const& adding) : list(all), add(adding) {
    auto const cutoff = static_cast<Scalar>(list.largest_cutoff);
    auto const width = static_cast<Scalar>(is_double ? list.borderline_width : 0);
    inner_ = cutoff * cutoff - width;
    outer_ = cutoff * cutoff + width;
  }

  /// All of at least 64 threads call it. The `squares` are ready after the next barrier.
  [[nodiscard]] PLESIO_FUNCTION Own own_of(int point, Squares& squares, int thread) const {
    Own own{list.point_at(point), add.data[point], squares.of_kinds};
    if (!has_few_kinds()) return own;
    int const kinds = list.cutoffs.kinds;
    if (thread < kinds * kinds) {
      auto const cutoff = static_cast<Scalar>(list.cutoffs.table[thread]);
      squares.of_kinds[thread] = cutoff * cutoff;
    }
    own.squared_cutoffs += kinds * list.point_kinds[point];
    return own;
  }

  /// The share that goes to `part`, out of so many `parts`, of a row with `count` entries.
  [[nodiscard]] PLESIO_FUNCTION RowShare share_of(std::int64_t first_pack, int stride, int count,
                                                  int part, int parts) const {
    int const skipped = part * stride;
    RowShare share{list.packs + (first_pack + skipped), stride * parts, count - part * pack_size,
                   pack_size * parts, 0};
    if (share.entries > 0) share.loaded = Memory::load_once(share.first);
    return share;
  }

  /// Stages a point, but for its image.
  PLESIO_FUNCTION void fetch(Staged const& stage, unsigned slot, unsigned point) const {
    stage.points.fetch(slot, list, point);
    stage.data.fetch(slot, add.data.stored, point);
    if (has_few_kinds()) stage.kinds.fetch(slot, list.point_kinds, point);
  }

  /// `point()` gives that of the row. Few rows need it.
  template <class PointOfRow>
  PLESIO_FUNCTION void add_share(Staged const& stage, RowShare const& share, Own const& own,
                                 PointOfRow const& point, Sum& sum) const {
    if constexpr (cutoffs_vary) {
      if (has_few_kinds()) return add_share_by<true>(stage, share, own, point, sum);
    }
    add_share_by<false>(stage, share, own, point, sum);
  }

  List<Scalar> list;
  Add add;

 private:
  struct Verdict {
    bool is_certain;
    bool is_possible;
  };

  [[nodiscard]] PLESIO_FUNCTION bool has_few_kinds() const {
    return cutoffs_vary && list.point_kinds != nullptr && list.cutoffs.kinds <= few_kinds;
  }

  /// Borderline pairs are left to a second pass over the share.
  template <bool by_kind, class PointOfRow>
  PLESIO_FUNCTION void add_share_by(Staged const& stage, RowShare const& share, Own const& own,
                                    [[maybe_unused]] PointOfRow const& point, Sum& sum) const {
    bool const has_borderline = add_certain<by_kind>(stage, share, own, sum);
    if constexpr (is_double) {
      if (!has_borderline) return;
      Pack const* place = share.first;
      for (int left = share.entries; left > 0; left -= share.step, place += share.stride) {
        PLESIO_NO_UNROLL
        for (int k = 0; k < min(left, +pack_size); ++k) {
          auto const entry = static_cast<std::uint16_t>(*place >> 16 * k);
          Pair<Scalar> pair = pair_at(stage, own.point, entry);
          Verdict const verdict = verdict_on<by_kind>(stage, own, pair, entry);
          if (verdict.is_certain || !verdict.is_possible) continue;
          int const image = stage.blocks[(entry >> level_bits) / block_size].image;
          if (list.measure(pair, point(), point_of(stage.blocks, entry), image))
            add_pair(stage, own, pair, entry, true, sum);
        }
      }
    }
  }

  /// Returns whether a pair may be borderline.
  template <bool by_kind>
  PLESIO_FUNCTION bool add_certain(Staged const& stage, RowShare const& share, Own const& own,
                                   Sum& sum) const {
    constexpr int together = 2;
    int has_borderline = 0;
    Pack next = share.loaded;
    Pack const* place = share.first;
    for (int left = share.entries; left > 0; left -= share.step) {
      Pack const pack = next;
      place += share.stride;
      if (left > share.step) next = Memory::load_once(place);
      PLESIO_UNROLL
      for (int first = 0; first < pack_size; first += together) {
        auto const entry = [&](int k) { return static_cast<unsigned>(pack >> 16 * (first + k)); };
        Pair<Scalar> pairs[together];
        PLESIO_UNROLL
        for (int k = 0; k < together; ++k) pairs[k] = pair_at(stage, own.point, entry(k));
        PLESIO_UNROLL
        for (int k = 0; k < together; ++k) {
          Verdict const verdict = verdict_on<by_kind>(stage, own, pairs[k], entry(k));
          has_borderline = verdict.is_possible && !verdict.is_certain ? 1 : has_borderline;
          add_pair(stage, own, pairs[k], entry(k), verdict.is_certain && first + k < left, sum);
        }
      }
    }
    return has_borderline != 0;
  }

  PLESIO_FUNCTION void add_pair(Staged const& stage, Own const& own, Pair<Scalar> const& pair,
                                unsigned entry, bool is_pair, Sum& sum) const {
    if constexpr (is_eager) {
      // Some thread nearby has a pair anyway, and without a branch several entries overlap.
      Pair<Scalar> given = pair;
      if (!is_pair) given.squared_distance = outer_ / 2;
      Scalar const scale = call_with_data(add.function.function.force, given, own.data,
                                          stage.data_at(add.data, Memory::without_level(entry)));
      sum -= (is_pair ? scale : 0) * pair.vector;
    } else if (is_pair) {
      Sum unused{};
      add(pair, own.data, stage.data_at(add.data, Memory::without_level(entry)), sum, unused);
    }
  }

  [[nodiscard]] PLESIO_FUNCTION Pair<Scalar> pair_at(Staged const& stage, Point<Scalar> const& own,
                                                     unsigned entry) const {
    return list.pair_of(own, stage.points.get(Memory::without_level(entry)), entry);
  }

  template <bool by_kind>
  [[nodiscard]] PLESIO_FUNCTION Verdict verdict_on(Staged const& stage, Own const& own,
                                                   Pair<Scalar> const& pair, unsigned entry) const {
    Scalar const squared = pair.squared_distance;
    if constexpr (by_kind) {
      // The slots of padding may hold anything.
      Scalar const limit =
          own.squared_cutoffs[stage.kinds.get(Memory::without_level(entry)) & (few_kinds - 1)];
      if constexpr (!is_double) return {squared < limit, false};
      Scalar const excess = squared - limit;
      return {excess < -list.borderline_width, excess <= list.borderline_width};
    }
    Verdict verdict{squared < inner_, squared <= outer_};
    if (!cutoffs_vary || !verdict.is_possible) return verdict;
    if constexpr (is_double) {
      double const cutoff = list.cutoffs.between(pair.i, pair.j);
      double const excess = std::fma(-cutoff, cutoff, squared);
      return {excess < -list.borderline_width, excess <= list.borderline_width};
    } else {
      return {squared < list.squared_cutoff(pair.i, pair.j), false};
    }
  }

  /// The square of the largest cutoff, less and plus the borderline width.
  Scalar inner_;
  Scalar outer_;
};

}  // namespace plesio::detail::compact
