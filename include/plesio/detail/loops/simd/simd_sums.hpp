#pragma once

// Sums over a compact list on a CPU. The caller's function is plain scalar code. It is called in
// loops of a fixed length whose iterations are independent, which a compiler turns into SIMD code.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <plesio/detail/loops/simd/simd_pairs.hpp>
#include <plesio/neighbor.hpp>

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

namespace plesio::detail::compact {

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

 private:
  using Word = std::conditional_t<alignof(Sum) % 8 == 0, double,
                                  std::conditional_t<alignof(Sum) == 4, float, char>>;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a sum may be a single word.
  static constexpr int size = sizeof(Sum) / sizeof(Word);

  Word words_[size][lanes];
};

/// One task of a loop. With `third_law` it takes only the pairs that lead, and adds what they give
/// their other particle to `others`. It then adds each row's own sum there too, instead of storing
/// it.
template <class Scalar, class Sum, class Interact, class Store, bool third_law>
struct SimdSums {
  NativeList<Scalar> list;
  Interact interact;
  Store store;
  /// Per particle.
  Sum* others;
  int tasks;

  void operator()(int task) const {
    auto const first = static_cast<int>(std::int64_t{list.tile_count} * task / tasks);
    auto const end = static_cast<int>(std::int64_t{list.tile_count} * (task + 1) / tasks);
#ifdef PLESIO_AVX2_COPY
    if (list.kernels.has_avx2) {
      run_with_avx2(first, end);
      return;
    }
#endif
    run_as_compiled(first, end);
  }

 private:
  static constexpr int lanes = 32 / sizeof(Scalar);

  /// The pairs whose sums are kept at a time.
  static constexpr int batch = sizeof(Sum) <= 64 ? 256 : lanes;

  struct Scratch {
    /// Lanes beyond a row's end read any slot.
    Point<Scalar> staged[staged_points]{};
    SelectedPairs<Scalar> selected;
    /// What each pair of a batch gives its two particles.
    LaneSums<Sum, batch + lanes> on_i;
    LaneSums<Sum, batch + lanes> on_j;
  };

#ifdef PLESIO_AVX2_COPY
  PLESIO_AVX2_COPY PLESIO_FLATTEN void run_with_avx2(int first, int end) const { run(first, end); }
#endif
  PLESIO_FLATTEN void run_as_compiled(int first, int end) const { run(first, end); }

  void run(int first, int end) const {
    Scratch scratch;
    for (int n = first; n < end; ++n) {
      Tile const& tile = list.tiles[n];
      Sum sums[tile_size]{};
      Pack const* packs = list.packs + tile.first_pack;
      for (int block = 0; block < tile.blocks; block += staged_blocks) {
        packs = add_segment(tile, block, packs, scratch, sums);
      }
      for (int lane = 0; lane < tile.size; ++lane) {
        if ((tile.rows >> lane & 1U) == 0) continue;
        auto const i = static_cast<int>(list.points[tile.first + lane].index);
        if constexpr (third_law) {
          others[i] += sums[lane];
        } else {
          store(i, sums[lane]);
        }
      }
    }
  }

  /// The segment's packs start at `next`. Returns their end.
  Pack const* add_segment(Tile const& tile, int first_block, Pack const* next, Scratch& scratch,
                          Sum* sums) const {
    std::int64_t const number = tile.first_segment + first_block / staged_blocks;
    std::uint16_t const* const counts = list.counts + number * tile_size;
    std::array<Pack const*, tile_size + 1> packs{next};
    for (int lane = 0; lane < tile.size; ++lane)
      packs[lane + 1] = packs[lane] + packs_for(counts[lane]);
    int const absent = std::max(staged_blocks - (tile.blocks - first_block), 0);
    Segment const segment{tile, list.blocks + tile.first_block + first_block,
                          third_law ? list.leaders[number].blocks : ~std::uint64_t{0} >> absent,
                          third_law ? list.leaders[number].counts : counts, packs.data()};
    list.kernels.stage(list, segment, scratch.staged);
    for (int first = 0, end = 0; first < tile.size; first = end) {
      end = list.kernels.select(list, segment, scratch.staged, first, scratch.selected);
      int const* const ends = scratch.selected.ends;
      for (int start = 0; start < ends[end - 1]; start += batch) {
        int const count = std::min(ends[end - 1] - start, +batch);
        interact_all(scratch, start, count);
        for (int lane = first, from = 0; lane < end; ++lane) {
          int const to = std::clamp(ends[lane] - start, 0, count);
          if (from < to) sums[lane] += add_up(scratch, start, from, to);
          from = to;
        }
      }
    }
    return packs[tile.size];
  }

  /// For `count` of the selected pairs from `start` on.
  void interact_all(Scratch& scratch, int start, int count) const {
    // Nothing that the loop writes can change this copy.
    Interact const function = interact;
    SelectedPairs<Scalar> const& selected = scratch.selected;
    auto const visit = [&](int k) {
      auto const neighbor = static_cast<int>(selected.neighbors[start + k]);
      Sum on_i{};
      Sum on_j{};
      function(Pair<Scalar>{static_cast<int>(selected.particles[start + k]),
                            index_of(neighbor),
                            {selected.x[start + k], selected.y[start + k], selected.z[start + k]},
                            selected.squared_distances[start + k],
                            special_of(neighbor)},
               on_i, on_j);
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

}  // namespace plesio::detail::compact
