#pragma once

// How each thread of a GPU walks through the bits of a row of its own.

#include <Kokkos_Core.hpp>

#include "search/hit_masks.hpp"

namespace plesio::detail::portable {

/// The threads of a team that reads rows.
inline constexpr int reading_threads = 64;

/// Each thread's masks that are not empty, each with the first point of its block.
struct Rings {
  static constexpr int size = 16;

  struct alignas(8) Hits {
    search::Mask mask;
    int first;
  };

  Hits hits[size][reading_threads];
};

/// The first points of a row's blocks, as its record has them. The list has no shifts.
struct RecordedFirsts {
  KOKKOS_FUNCTION search::Quad operator()(search::RowMasks const& row, int block) const {
    return row.first_quad<false>(block);
  }
};

/// The points that a row holds in some of its blocks. Rows hold very different shares of a block,
/// so each thread reads ahead at its own pace, into its ring. All then give their points in step.
template <class Firsts>
class RowReader {
 public:
  static constexpr int step = 8;

  /// The blocks from `first` to `end` are whole quads. The row is read as if `skew` more entries,
  /// fewer than 32, came first.
  KOKKOS_FUNCTION RowReader(Rings& rings, int thread, search::RowMasks const& row, int first,
                            int end, int skew = 0)
      : ring_(&rings.hits[0][thread]),
        row_(row),
        block_(first),
        end_(end),
        ready_(skew),
        present_{(1U << skew) - 1, 0} {
    load_quad();
  }

  /// Gives the next points, and zeros beyond the last. Returns how many there were.
  KOKKOS_FUNCTION int read(int (&points)[step]) {
    // A thread that lacks entries for a step has fewer masks than that, and so has room.
    static_assert(step + search::quad_size <= Rings::size);
    do {
      if (block_ < end_ && tail_ - head_ <= Rings::size - search::quad_size) read_ahead();
    } while (ready_ < step && block_ < end_);
    int const count = min(ready_, +step);
    ready_ -= count;
    PLESIO_UNROLL
    for (int n = 0; n < step; ++n) {
      if (present_.mask == 0 && n < count) present_ = at(head_++);
      search::Mask const less = present_.mask - 1;
      points[n] = n < count ? present_.first + count_bits(less & ~present_.mask) : 0;
      present_.mask &= less;
    }
    return count;
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION Rings::Hits& at(unsigned place) const {
    unsigned const slot = place % Rings::size * reading_threads;
    return ring_[slot];
  }

  KOKKOS_FUNCTION void load_quad() {
    if (block_ >= end_) return;
    firsts_ = Firsts{}(row_, block_);
    PLESIO_UNROLL
    for (int n = 0; n < search::quad_size; ++n) masks_.words[n] = row_.mask(block_ + n);
  }

  KOKKOS_FUNCTION void read_ahead() {
    PLESIO_UNROLL
    for (int n = 0; n < search::quad_size; ++n) {
      // The place is free, so an empty mask may be stored too.
      at(tail_) = {masks_.words[n], static_cast<int>(firsts_.words[n])};
      tail_ += static_cast<unsigned>(masks_.words[n] != 0);
      ready_ += count_bits(masks_.words[n]);
    }
    block_ += search::quad_size;
    load_quad();
  }

  Rings::Hits* ring_;
  search::RowMasks row_;
  /// The next quad, which is on its way to `masks_` and `firsts_`.
  int block_;
  int end_;
  search::Quad masks_{};
  search::Quad firsts_{};
  unsigned head_ = 0;
  unsigned tail_ = 0;
  /// The entries that are in the ring, or in `present_`.
  int ready_;
  Rings::Hits present_;
};

}  // namespace plesio::detail::portable
