#pragma once

// Chooses the nearest entries of each row of a finished list, by their distances in double.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>

#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/dispatch.hpp>

#include "portable/lanes.hpp"
#include "search/sorting.hpp"
#include "search/steps.hpp"

namespace plesio::detail::portable {

/// An entry that does not compete is infinitely far. Rows that keep all they have are not measured.
template <class Plain>
struct MeasureRow {
  search::NearestChoice args;

  template <class Team>
  KOKKOS_FUNCTION PLESIO_FLATTEN void operator()(Team const& team, int i) const {
    Rows const& rows = args.listed.rows;
    if (rows.counts[i] <= args.wanted) return;
    auto const first = rows.offsets[i];
    ListedRow<Plain> const row(args.listed, i);
    in_lanes(team, rows.counts[i], [&](int k) {
      bool const competes =
          !args.marked || (args.kept.word(i, k) >> (k % KeepMask::word_size) & 1U) != 0;
      args.squared_distances[first + k] = competes ? measure(row, first + k) : HUGE_VAL;
    });
  }

  [[nodiscard]] KOKKOS_FUNCTION double measure(ListedRow<Plain> const& row,
                                               std::int64_t place) const {
    return row.pair(place, args.listed.rows.indices[place]).squared_distance;
  }
};

/// The order of one row's entries: by distance, and then as in a sorted row.
class RowOrder {
 public:
  KOKKOS_FUNCTION RowOrder(search::NearestChoice const& args, int i)
      : rows_(args.listed.rows),
        first_(rows_.offsets[i]),
        squares_(args.squared_distances + first_),
        count_(rows_.counts[i]) {}

  [[nodiscard]] KOKKOS_FUNCTION int count() const { return count_; }

  [[nodiscard]] KOKKOS_FUNCTION bool precedes(int a, int b) const {
    if (squares_[a] != squares_[b]) return squares_[a] < squares_[b];
    return a != b && search::entry_precedes(rows_.indices[first_ + a], rows_.shift(first_ + a),
                                            rows_.indices[first_ + b], rows_.shift(first_ + b));
  }

  /// The column that exactly `rank` precede, which is less than the count.
  template <class Team>
  [[nodiscard]] KOKKOS_FUNCTION int column_of_rank(Team const& team, int rank) const {
    constexpr int few = 6;
    if (count_ - rank > few) return select(team, rank);
    int bound = -1;
    for (int step = rank; step < count_; ++step) {
      int last = -1;
      for (int k = 0; k < count_; ++k) {
        if ((bound < 0 || precedes(k, bound)) && (last < 0 || precedes(last, k))) last = k;
      }
      bound = last;
    }
    return bound;
  }

 private:
  /// A quickselect that moves nothing. In a scattered order, about 2 ln n entries lie between the
  /// bounds so far when their turn comes, and only those are ranked.
  template <class Team>
  [[nodiscard]] KOKKOS_FUNCTION int select(Team const& team, int rank) const {
    unsigned period = 1;
    while (period < static_cast<unsigned>(count_)) period *= 2;
    unsigned const step = static_cast<unsigned>(0.618 * period) | 1U;
    int below = -1;
    int above = -1;
    for (unsigned turn = 0; turn < period; ++turn) {
      auto const pivot = static_cast<int>(turn * step & (period - 1));
      if (pivot >= count_ || (below >= 0 && !precedes(below, pivot)) ||
          (above >= 0 && !precedes(pivot, above))) {
        continue;
      }
      int const before = sum_lanes<int>(
          team, count_, [&](int k, int& sum) { sum += static_cast<int>(precedes(k, pivot)); });
      if (before == rank) return pivot;
      (before < rank ? below : above) = pivot;
    }
    return -1;
  }

  Rows const& rows_;
  std::int64_t first_;
  double const* squares_;
  int count_;
};

struct MarkNearest {
  static constexpr int word_size = KeepMask::word_size;

  search::NearestChoice args;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, int i) const {
    RowOrder const row(args, i);
    int const first_left_out =
        row.count() > args.wanted ? row.column_of_rank(team, args.wanted) : -1;
    auto const mark_word = [&](int n, int& sum) {
      int const size = min(+word_size, row.count() - n * word_size);
      std::uint32_t& word = args.kept.word(i, n * word_size);
      std::uint32_t bits = args.marked ? word : search::first_bits(size);
      for (int bit = 0; bit < size && first_left_out >= 0; ++bit) {
        bits &= ~(static_cast<std::uint32_t>(!row.precedes(n * word_size + bit, first_left_out))
                  << bit);
      }
      word = bits;
      sum += count_bits(bits);
    };
    int const words = row.count() > 0 ? (row.count() - 1) / word_size + 1 : 0;
    int const kept = sum_lanes<int>(team, words, mark_word);
    in_one_lane(team, [&] { args.kept.counts[i] = kept; });
  }
};

/// After a search that has left few more than are wanted, a thread measures a row, and drops the
/// farthest entry until the rest are few enough.
template <class Plain, bool on_host>
struct MarkThinnedRow {
  static constexpr int longest = KeepMask::word_size;

  MeasureRow<Plain> measuring;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, int i) const {
    search::NearestChoice const& args = measuring.args;
    int const count = args.listed.rows.counts[i];
    std::uint32_t kept = search::first_bits(count);
    if (count > longest || (count > args.wanted && !drop_farthest(i, count, kept))) {
      measuring(team, i);
      return MarkNearest{args}(team, i);
    }
    if (count > 0) args.kept.word(i, 0) = kept;
    args.kept.counts[i] = min(count, args.wanted);
  }

  /// A key is a squared distance as a float, with the column in its last bits. Rounding keeps the
  /// order of distances, but may make two equal. Returns false if that leaves the choice open.
  KOKKOS_FUNCTION PLESIO_FLATTEN bool drop_farthest(int i, int count, std::uint32_t& kept) const {
    ListedRow<Plain> const row(measuring.args.listed, i);
    double const scale = 1 / (measuring.args.listed.reach * measuring.args.listed.reach);
    auto const first = measuring.args.listed.rows.offsets[i];
    std::uint32_t measured[longest];
    for (int k = 0; k < count; ++k) {
      auto const square = static_cast<float>(scale * measuring.measure(row, first + k));
      memcpy(measured + k, &square, sizeof square);
    }
    // With a fixed length, a GPU keeps the keys in registers. The first stands in for the absent.
    int const length = on_host ? count : longest;
    std::uint32_t keys[longest];
    for (int k = 0; k < length; ++k) {
      keys[k] = k < count ? measured[k] / longest * longest + k : keys[0];
    }
    std::uint32_t bound = 1U << 31U;
    for (int left = count;; --left) {
      // As unsigned numbers, the differences of lower keys are the largest.
      std::uint32_t step = 0;
      for (int k = 0; k < length; ++k) step = max(step, keys[k] - bound);
      std::uint32_t const farthest = bound + step;
      if (left == measuring.args.wanted) return farthest / longest != bound / longest;
      kept &= ~(1U << farthest % longest);
      bound = farthest;
    }
  }
};

template <class Plain, class ExecutionSpace>
void mark_nearest(ExecutionSpace const& exec, search::NearestChoice const& args, Plain* /*tag*/) {
  using Thinned = MarkThinnedRow<Plain, runs_on_host<ExecutionSpace>>;
  int const rows = args.listed.rows.size;
  if (args.thinned && args.wanted <= Thinned::longest / 2) {
    return for_rows("plesio::nearest", exec, rows, 1, Thinned{{args}});
  }
  constexpr int lanes = 8;
  for_rows("plesio::nearest::measure", exec, rows, lanes, MeasureRow<Plain>{args});
  for_rows("plesio::nearest::mark", exec, rows, lanes, MarkNearest{args});
}

}  // namespace plesio::detail::portable
