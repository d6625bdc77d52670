#pragma once

// The sums of described pairs. The caller's function is plain scalar code. It is called in loops of
// a fixed length whose iterations are independent, which a compiler turns into SIMD code.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <plesio/detail/loops/adding.hpp>
#include <plesio/detail/loops/simd/selection.hpp>
#include <plesio/detail/loops/simd/tile_loop.hpp>

#if defined(__GNUC__) && !defined(__CUDACC__)
/// GCC would unroll a short loop before it tries to vectorize it.
#define PLESIO_LANE_LOOP _Pragma("GCC unroll 1")
#else
#define PLESIO_LANE_LOOP
#endif

namespace plesio::detail {

/// A `Sum` for each of some lanes, with each of its words in an array of its own.
template <class Sum, int lanes>
class LaneSums {
 public:
  [[nodiscard]] Sum get(std::ptrdiff_t lane) const {
    Word own[size];
    for (int n = 0; n < size; ++n) own[n] = words_[n][lane];
    Sum sum;
    std::memcpy(static_cast<void*>(&sum), own, sizeof sum);
    return sum;
  }

  void set(std::ptrdiff_t lane, Sum const& sum) {
    Word own[size];
    std::memcpy(own, &sum, sizeof sum);
    for (int n = 0; n < size; ++n) words_[n][lane] = own[n];
  }

  /// Whether two lanes differ by no more than rounding. Integers look subnormal, or like NaN.
  [[nodiscard]] bool are_alike(std::ptrdiff_t lane, std::ptrdiff_t other) const {
    return std::all_of(std::begin(words_), std::end(words_), [&](Word const* word) {
      Word const a = word[lane];
      Word const b = word[other];
      // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits may be an integer's.
      if (std::memcmp(&a, &b, sizeof a) == 0) return true;
      if (std::is_same_v<Word, char> || !std::isnormal(a)) return a == b;
      return std::fabs(a - b) <= (sizeof a == 8 ? 1e-9 : 1e-4) * std::fabs(a);
    });
  }

 private:
  using Word = std::conditional_t<alignof(Sum) % 8 == 0, double,
                                  std::conditional_t<alignof(Sum) == 4, float, char>>;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a sum may be a single word.
  static constexpr int size = sizeof(Sum) / sizeof(Word);

  Word words_[size][lanes];
};

template <class Scalar, class Sum, class Cell, class Function, bool interacts, class Data>
class DescribedSums {
 public:
  using Add = Adding<Function, interacts, Data>;

  /// With `third_law` it adds what the pairs give their other particle to the `pages`.
  DescribedSums(LoopRows const& rows, Add const& add, PagedSums<Cell> pages, bool third_law)
      : rows_(rows), add_(add), pages_(pages), third_law_(third_law) {}

  void add(Selection<Scalar> const& selected, Sum* sums) {
    int const pairs = selected.ends[selected.end - 1];
    for (int start = 0; start < pairs; start += batch) {
      int const count = std::min(pairs - start, +batch);
      auto const for_rows = [&](auto const& visit) {
        for (int lane = selected.first, from = 0; lane < selected.end; ++lane) {
          int const to = std::clamp(selected.ends[lane] - start, 0, count);
          if (from < to) visit(lane, from, to);
          from = to;
        }
      };
      if constexpr (has_data<Data>) {
        for_rows([&](int lane, int from, int to) {
          Data const own = add_.data[selected.place_of_row(rows_, lane)];
          for (int k = from; k < to; ++k) {
            of_i_.set(k, own);
            of_j_.set(k, add_.data[selected.places[start + k]]);
          }
        });
      }
      interact_all(selected, start, count);
      for_rows([&](int lane, int from, int to) {
        sums[lane] += add_up(selected.places + start, from, to);
      });
    }
  }

 private:
  static constexpr int lanes = 32 / sizeof(Scalar);

  /// The pairs whose data and sums are kept at a time.
  static constexpr int batch = sizeof(Sum) + sizeof(Data) <= 96 ? 256 : lanes;

  /// For `count` of the selected pairs from `start` on.
  void interact_all(Selection<Scalar> const& selected, int start, int count) {
    // Nothing that the loop writes can change this copy.
    Add const function = add_;
    auto const visit = [&](int k) {
      Sum on_i{};
      Sum on_j{};
      if constexpr (has_data<Data>) {
        function(selected.pair(start + k), of_i_.get(k), of_j_.get(k), on_i, on_j);
      } else {
        function(selected.pair(start + k), on_i, on_j);
      }
      on_i_.set(k, on_i);
      if constexpr (interacts) on_j_.set(k, on_j);
    };
    int k = 0;
    for (; !takes_lanes<Function> && k + lanes <= count; k += lanes) {
      PLESIO_LANE_LOOP
      for (int lane = 0; lane < lanes; ++lane) visit(k + lane);
    }
    for (; k < count; ++k) visit(k);
  }

  /// Returns the sum of the batch's pairs `from` one `to` another, and gives the others their part.
  [[nodiscard]] Sum add_up([[maybe_unused]] int const* places, int from, int to) const {
    Sum sum{};
    std::ptrdiff_t k = from;
    if constexpr (interacts) {
      for (; third_law_ && k < to; ++k) {
        sum += on_i_.get(k);
        pages_[places[k]].sum += on_j_.get(k);
      }
    }
    // Two sums hide the time that one addition takes.
    Sum second{};
    for (; k + 1 < to; k += 2) {
      sum += on_i_.get(k);
      second += on_i_.get(k + 1);
    }
    if (k < to) sum += on_i_.get(k);
    sum += second;
    return sum;
  }

  LoopRows const& rows_;
  Add const& add_;
  PagedSums<Cell> pages_;
  bool third_law_;

  /// Per pair of a batch.
  LaneSums<Data, batch + lanes> of_i_;
  LaneSums<Data, batch + lanes> of_j_;
  LaneSums<Sum, batch + lanes> on_i_;
  LaneSums<Sum, batch + lanes> on_j_;
};

}  // namespace plesio::detail
