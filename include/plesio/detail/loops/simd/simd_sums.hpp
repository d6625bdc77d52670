#pragma once

// The sums of a loop on a CPU. The caller's function is plain scalar code. It is called in
// loops of a fixed length whose iterations are independent, which a compiler turns into SIMD code.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <plesio/detail/loops/simd/selection.hpp>

#if defined(__x86_64__) && defined(__GNUC__) && !defined(__AVX2__) && !defined(__CUDACC__)
/// A program for baseline x86-64 gets a second copy of the loop, for CPUs with AVX2.
#define PLESIO_AVX2_COPY __attribute__((target("avx2,fma")))
#endif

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

/// Some tiles of a loop. With `third_law` it takes only the pairs that lead, and adds what they
/// give their other particle to `others`. It then adds each row's own sum there too, instead of
/// storing it.
template <class Scalar, class Sum, class Interact, class Store, bool third_law>
struct SimdSums {
  LoopRows const& source;
  Interact interact;
  Store store;
  /// Per particle.
  Sum* others;

  [[nodiscard]] std::int64_t size() const {
    return source.store == LoopRows::Store::listed ? source.walk.size() : source.compact.size();
  }
  [[nodiscard]] int tiles() const { return divide_up<std::int64_t>(size(), tile_size); }
  [[nodiscard]] int row(std::int64_t n) const {
    return source.store == LoopRows::Store::listed ? source.walk.row(n) : source.compact.row(n);
  }

  /// With `third_law` it gives up, and returns false, if the function is not the same from both
  /// sides of a pair.
  bool operator()(int first, int end) const {
#ifdef PLESIO_AVX2_COPY
    if (source.kernels.has_avx2) return run_with_avx2(first, end);
#endif
    return run_as_compiled(first, end);
  }

 private:
  static constexpr int tile_size = compact::tile_size;
  static constexpr int lanes = 32 / sizeof(Scalar);

  /// The pairs whose sums are kept at a time.
  static constexpr int batch = sizeof(Sum) <= 64 ? 256 : lanes;

  struct Scratch {
    Selection<Scalar> selected;
    /// What each pair of a batch gives its two particles.
    LaneSums<Sum, batch + lanes> on_i;
    LaneSums<Sum, batch + lanes> on_j;
  };

#ifdef PLESIO_AVX2_COPY
  [[nodiscard]] PLESIO_AVX2_COPY PLESIO_FLATTEN bool run_with_avx2(int first, int end) const {
    return run(first, end);
  }
#endif
  [[nodiscard]] PLESIO_FLATTEN bool run_as_compiled(int first, int end) const {
    return run(first, end);
  }

  [[nodiscard]] bool run(int first, int end) const {
    Scratch scratch;
    int selections = 0;
    for (std::int64_t tile = first; tile < end; ++tile) {
      Sum sums[tile_size]{};
      scratch.selected.cursor = {tile, third_law, 0, 0};
      while (source.kernels.select(source, &scratch.selected)) {
        // The pairs of a small system are tried more densely.
        ++selections;
        if constexpr (third_law) {
          bool const tries = selections <= 256 || selections % 16 == 0;
          if (tries && !is_two_sided(scratch.selected, selections)) return false;
        }
        add_selected(scratch, sums);
      }
      for (int lane = 0; lane < min<std::int64_t>(tile_size, size() - tile * tile_size); ++lane) {
        int const i = row(tile * tile_size + lane);
        if (i < 0) continue;
        if constexpr (third_law) {
          others[i] += sums[lane];
        } else {
          store(i, sums[lane]);
        }
      }
    }
    return true;
  }

  /// Tries one of the selected pairs from both of its sides.
  [[nodiscard]] [[gnu::noinline]] bool is_two_sided(Selection<Scalar> const& selected,
                                                    int seed) const {
    int const count = selected.ends[selected.end - 1];
    if (count == 0) return true;
    Pair<Scalar> const pair = selected.pair(static_cast<int>(hash_of(seed) % count));
    if (pair.j >= source.rows) return true;
    Sum found[4]{};
    interact(pair, found[0], found[1]);
    interact(Pair<Scalar>{pair.j, pair.i, -pair.vector, pair.squared_distance, pair.special},
             found[2], found[3]);
    LaneSums<Sum, 4> words;
    for (int n = 0; n < 4; ++n) words.set(n, found[n]);
    return words.are_alike(0, 3) && words.are_alike(1, 2);
  }

  void add_selected(Scratch& scratch, Sum* sums) const {
    Selection<Scalar> const& selected = scratch.selected;
    int const pairs = selected.ends[selected.end - 1];
    for (int start = 0; start < pairs; start += batch) {
      int const count = std::min(pairs - start, +batch);
      interact_all(scratch, start, count);
      for (int lane = selected.first, from = 0; lane < selected.end; ++lane) {
        int const to = std::clamp(selected.ends[lane] - start, 0, count);
        if (from < to) sums[lane] += add_up(scratch, start, from, to);
        from = to;
      }
    }
  }

  /// For `count` of the selected pairs from `start` on.
  void interact_all(Scratch& scratch, int start, int count) const {
    // Nothing that the loop writes can change this copy.
    Interact const function = interact;
    auto const visit = [&](int k) {
      Sum on_i{};
      Sum on_j{};
      function(scratch.selected.pair(start + k), on_i, on_j);
      scratch.on_i.set(k, on_i);
      if constexpr (third_law) scratch.on_j.set(k, on_j);
    };
    int k = 0;
    for (; k + lanes <= count; k += lanes) {
      PLESIO_LANE_LOOP
      for (int lane = 0; lane < lanes; ++lane) visit(k + lane);
    }
    for (; k < count; ++k) visit(k);
  }

  /// Returns the sum of the batch's pairs `from` one `to` another, and gives the others their part.
  [[nodiscard]] Sum add_up(Scratch const& scratch, int start, int from, int to) const {
    // NOLINTNEXTLINE(misc-const-correctness): some instantiations write to it.
    Sum* const all = others;
    auto const take = [&](std::ptrdiff_t k, Sum& sum) {
      sum += scratch.on_i.get(k);
      if constexpr (third_law) {
        all[index_of(static_cast<int>(scratch.selected.neighbors[start + k]))] +=
            scratch.on_j.get(k);
      }
    };
    // Two sums hide the time that one addition takes, unless there is other work to do that.
    Sum sum{};
    std::ptrdiff_t k = from;
    if constexpr (!third_law) {
      Sum second{};
      for (; k + 1 < to; k += 2) {
        take(k, sum);
        take(k + 1, second);
      }
      sum += second;
    }
    for (; k < to; ++k) take(k, sum);
    return sum;
  }
};

}  // namespace plesio::detail
