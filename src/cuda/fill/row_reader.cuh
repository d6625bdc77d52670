#pragma once

// How each lane of a warp walks through the bits of a row of its own.

#include "cuda/device/ptx.cuh"
#include "cuda/device/warp.cuh"
#include "search/hit_masks.hpp"

namespace plesio::detail::cuda {

/// Each lane's masks that are not empty, each with the first point of its block.
template <int threads>
struct Rings {
  static constexpr int size = 16;
  uint2 masks[size][threads];
};

/// The first points of a row's blocks, as its record has them.
struct RecordedFirsts {
  uint4 const* quad;

  __device__ uint4 next() { return ptx::load_with_line(quad++); }
};

/// The points that one lane's row holds. Rows hold very different shares of a block, so each lane
/// reads ahead at its own pace, into its ring.
template <int threads, class Firsts>
class RowReader {
  using Ring = Rings<threads>;

 public:
  static constexpr int step = 8;

  /// `firsts` gives the first points of its blocks, out of so many `points`. The row has `count`
  /// entries, and is read as if `skew` more, fewer than 32, came first.
  __device__ RowReader(Ring& rings, search::RowMasks const& row, Firsts const& firsts, int points,
                       int count, int skew)
      // The shuffle keeps the compiler from working the address out again for every entry.
      : ring_(from_lane(ptx::shared_address(rings.masks), 0)),
        head_(threadIdx.x * sizeof(uint2)),
        tail_(head_),
        last_point_(points - 1),
        next_masks_(reinterpret_cast<uint4 const*>(row.masks)),
        next_firsts_(firsts),
        rows_(row.rows),
        unread_(count),
        ready_(skew),
        mask_((1U << skew) - 1) {
    if (count > 0) load_quad();
  }

  /// The next points, and any points beyond the row's end. All lanes call this together.
  __device__ void read(unsigned (&points)[step]) {
    while (any_lane(ready_ < step && unread_ > 0)) read_ahead();
#pragma unroll
    for (unsigned& point : points) {
      pop_if_spent();
      unsigned const rest = mask_ & (mask_ - 1);
      point = min(first_ + ptx::highest_bit(mask_ ^ rest), last_point_);
      mask_ = rest;
    }
    ready_ -= step;
  }

 private:
  static constexpr unsigned pitch = threads * sizeof(uint2);

  __device__ static unsigned after(unsigned place) { return (place + pitch) % sizeof(Ring); }

  __device__ void pop_if_spent() {
    asm volatile(
        "{ .reg .pred p; .reg .u32 a; setp.eq.u32 p, %0, 0; add.u32 a, %2, %3; "
        "@p ld.shared.v2.u32 {%0, %1}, [a]; @p add.u32 %2, %2, %4; @p and.b32 %2, %2, %5; }"
        : "+r"(mask_), "+r"(first_), "+r"(head_)
        : "r"(ring_), "n"(pitch), "n"(sizeof(Ring) - 1));
  }

  /// The place is free, so an empty mask may be stored too.
  __device__ void push(unsigned mask, unsigned first) {
    asm volatile("st.shared.v2.u32 [%0], {%1, %2};" : : "r"(ring_ + tail_), "r"(mask), "r"(first));
    if (mask != 0) tail_ = after(tail_);
  }

  /// Also asks for the one after it, which does no harm if there is none.
  __device__ void load_quad() {
    masks_ = ptx::load_with_line(next_masks_);
    firsts_ = next_firsts_.next();
    if (rows_ > 1) ptx::prefetch(next_masks_ + rows_);
  }

  /// A lane that lacks entries for a step has fewer masks than that, and so has room.
  __device__ void read_ahead() {
    static_assert(step + search::quad_size < Ring::size);
    constexpr unsigned room = (Ring::size - search::quad_size) * pitch;
    bool const has_room = (tail_ - head_) % sizeof(Ring) < room;
    if (unread_ <= 0 || !has_room) return;
    push(masks_.x, firsts_.x);
    push(masks_.y, firsts_.y);
    push(masks_.z, firsts_.z);
    push(masks_.w, firsts_.w);
    int const entries = __popc(masks_.x) + __popc(masks_.y) + __popc(masks_.z) + __popc(masks_.w);
    ready_ += entries;
    unread_ -= entries;
    next_masks_ += rows_;
    if (unread_ > 0) load_quad();
  }

  unsigned ring_;
  unsigned head_;
  unsigned tail_;
  unsigned last_point_;
  /// The next quad, which is on its way to `masks_` and `firsts_`.
  uint4 const* next_masks_;
  Firsts next_firsts_;
  int rows_;  ///< Of the record.
  uint4 masks_{};
  uint4 firsts_{};
  int unread_;  ///< The entries that have yet to come into the ring.
  int ready_;   ///< Those that are in it, or in `mask_`.
  unsigned mask_;
  unsigned first_ = 0;
};

}  // namespace plesio::detail::cuda
