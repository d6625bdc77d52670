#pragma once

// The float filter of the portable search, on candidates in a team's scratch memory.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <cstring>

#include <plesio/detail/arithmetic.hpp>

#include "search/search_args.hpp"
#include "search/tile_frame.hpp"

namespace plesio::detail::portable {

using search::block_size;
using search::Cutoffs;
using search::Mask;

/// The blocks that are staged at a time.
inline constexpr int chunk_blocks = 4;

template <bool on_host, Cutoffs cutoffs>
class FloatFilter {
  static constexpr int candidates = chunk_blocks * block_size;
  static constexpr bool varies = cutoffs != Cutoffs::same;

 public:
  /// One row's side of the filter.
  struct alignas(16) Row {
    float x;
    float y;
    float z;
    float constant;
  };

  /// The alignment lets a GPU load four candidates at once.
  struct alignas(16) Storage {
    float x[candidates];
    float y[candidates];
    float z[candidates];
    /// The squared norm, less the squared radius if cutoffs depend on that.
    float norm[candidates];
    float size[varies ? candidates : 4];
    Row rows[search::tile_size];
    float row_sizes[varies ? search::tile_size : 4];
  };

  struct Verdicts {
    Mask certain;
    Mask possible;
  };

  KOKKOS_FUNCTION FloatFilter(Storage& storage, rules::PairRules const& rules,
                              search::TileFrame const& frame)
      : storage_(storage),
        rules_(rules),
        frame_(frame),
        margin_(frame.error.float_margin(varies)) {}

  KOKKOS_FUNCTION void stage_row(int n, search::Point const& p) const {
    float const x = p.x - frame_.center()[0];
    float const y = p.y - frame_.center()[1];
    float const z = p.z - frame_.center()[2];
    float cutoff = cutoffs == Cutoffs::same ? frame_.geometry->floats.cutoff : 0;
    if (cutoffs == Cutoffs::by_radius) cutoff = size_of(p);
    storage_.rows[n] = {-2 * x, -2 * y, -2 * z,
                        search::squared_norm(x, y, z) - cutoff * cutoff + margin_};
    if constexpr (varies)
      storage_.row_sizes[n] = cutoffs == Cutoffs::by_radius ? -2 * cutoff : p.size;
  }

  /// Beyond a block's end stands a candidate that no margin reaches.
  KOKKOS_FUNCTION void stage(int n, search::Point const& given, bool is_present,
                             search::Floats3 const& offset) const {
    search::Point const p = is_present ? given : search::Point{1e15F, 0, 0, 0};
    float const x = storage_.x[n] = p.x + offset[0];
    float const y = storage_.y[n] = p.y + offset[1];
    float const z = storage_.z[n] = p.z + offset[2];
    float const size = size_of(p);
    if constexpr (varies) storage_.size[n] = size;
    storage_.norm[n] =
        search::squared_norm(x, y, z) - (cutoffs == Cutoffs::by_radius ? size * size : 0);
  }

  /// Tests row `n` against a staged `block` of that `length`.
  [[nodiscard]] KOKKOS_FUNCTION Verdicts test(Row const& row, int n, int block, int length) const {
    int const first = block * block_size;
    float const size = varies ? storage_.row_sizes[n] : 0;
    if constexpr (!on_host) {
      // A GPU takes fewer instructions to keep the signs, and the least value that is not negative.
      Mask signs = 0;
      Mask least = ~Mask{0};
      // The last block of a run is mostly short.
      constexpr int part = block_size / 4;
      PLESIO_UNROLL
      for (int start = block_size - part; start >= 0; start -= part) {
        if (start >= length) continue;
        PLESIO_UNROLL
        for (int quad = part - 4; quad >= 0; quad -= 4) {
          auto const four = [&](float const* values) {
            return *reinterpret_cast<Four const*>(values + first + start + quad);
          };
          Four const x = four(storage_.x);
          Four const y = four(storage_.y);
          Four const z = four(storage_.z);
          Four const norm = four(storage_.norm);
          Four const sizes = varies ? four(storage_.size) : Four{};
          PLESIO_UNROLL
          for (int k = 3; k >= 0; --k) {
            Mask const word = bits_of(
                raised_excess(row, size, {x.at[k], y.at[k], z.at[k], sizes.at[k]}, norm.at[k]));
            signs = signs << 1U | word >> 31U;
            least = min(least, word);
          }
        }
      }
      if (least > bits_of(2 * margin_)) return {signs, signs};
    }
    constexpr BitTable bits;
    Verdicts verdicts{};
    PLESIO_NO_UNROLL
    for (int k = 0; k < block_size; ++k) {
      int const c = first + k;
      float const value = raised_excess(
          row, size, {storage_.x[c], storage_.y[c], storage_.z[c], varies ? storage_.size[c] : 0},
          storage_.norm[c]);
      verdicts.certain |= bits.bit_if<on_host>(value < 0, k);
      verdicts.possible |= bits.bit_if<on_host>(value <= 2 * margin_, k);
    }
    return verdicts;
  }

 private:
  struct alignas(16) Four {
    float at[4];
  };

  [[nodiscard]] KOKKOS_FUNCTION float size_of(search::Point const& p) const {
    return cutoffs == Cutoffs::by_radius ? p.size * frame_.geometry->floats.largest_cutoff : p.size;
  }

  /// A product and a sum. A GPU fuses them, which is quicker and leaves out one rounding.
  KOKKOS_FUNCTION static float multiply_add(float a, float b, float c) {
    if constexpr (on_host) {
      return a * b + c;
    } else {
      return fmaf(a, b, c);
    }
  }

  /// The excess plus the margin. It is negative for a certain hit, and up to twice the margin for a
  /// borderline one.
  [[nodiscard]] KOKKOS_FUNCTION float raised_excess(Row const& row, [[maybe_unused]] float size,
                                                    search::Point const& p, float norm) const {
    // NOLINTNEXTLINE(misc-const-correctness): some instantiations write it.
    float sum = row.constant + norm;
    if constexpr (cutoffs == Cutoffs::by_radius) sum = multiply_add(size, p.size, sum);
    if constexpr (cutoffs == Cutoffs::by_kind) {
      sum -= search::squared_kind_cutoff(rules_, *frame_.geometry, static_cast<int>(size),
                                         static_cast<int>(p.size));
    }
    return multiply_add(row.x, p.x, multiply_add(row.y, p.y, multiply_add(row.z, p.z, sum)));
  }

  KOKKOS_FUNCTION static Mask bits_of(float value) {
    Mask bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
  }

  Storage& storage_;
  rules::PairRules const& rules_;
  search::TileFrame const& frame_;
  float margin_;
};

}  // namespace plesio::detail::portable
