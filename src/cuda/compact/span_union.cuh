#pragma once

// Finds the blocks that the tiles of a brick share. A *span* is a stretch of consecutive points in
// one image that has hits of one tile. Spans that overlap are joined, and then cut into blocks.

#include <cstdint>

#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/loops/compact_list.hpp>

#include "cuda/device/ptx.cuh"
#include "cuda/device/warp.cuh"
#include "search/hit_masks.hpp"

namespace plesio::detail::cuda {

/// It lies in shared memory.
struct SpanUnion {
  static constexpr int most_spans = 256;
  static constexpr int most_images = 1 << 24;

  /// Orders points by their image and then their number. Its lowest byte is free.
  using Key = std::uint64_t;

  __device__ static Key key_of(int image, int point) {
    return static_cast<Key>(image) << 40U | static_cast<Key>(point) << 8U;
  }
  __device__ static int point_of(Key key) { return static_cast<int>(key >> 8U); }

  /// What the union makes of one span.
  struct Placed {
    /// Leads from its points to their slots.
    int offset;
    /// The blocks that no span before it has needed.
    std::int16_t first_block;
    std::int16_t end_block;
  };

  /// It may exceed `most_spans`, and then there is no union.
  int count;
  int blocks;
  /// The first point of each span, with the span's number, and the point after its last.
  alignas(16) Key begins[most_spans];
  Key ends[most_spans];
  /// The spans by their first points.
  std::uint8_t order[most_spans];
  Placed placed[most_spans];

  /// The lanes of a warp give consecutive blocks of a tile, with the candidates that any row has
  /// `hit`. Each gets the number of its block's span.
  __device__ int add(int image, int first, unsigned hit) {
    Key const begin = key_of(image, first + lowest_bit(hit | 1U << 31U));
    Key const end = key_of(image, first + static_cast<int>(ptx::highest_bit(hit | 1U)) + 1);
    unsigned const used = ballot(hit != 0);
    unsigned const up_to_own = search::first_bits(lane_index() + 1);
    unsigned const before = used & up_to_own >> 1U;
    Key const previous = from_lane(end, static_cast<int>(ptx::highest_bit(before)));
    bool const starts = hit != 0 && (before == 0 || begin - previous >= key_of(0, warp_size));
    unsigned const starters = ballot(starts);
    int const claimed = any_lane(image >= most_images) ? most_spans + 1 : __popc(starters);
    int const span = from_lane(lane_index() == 0 ? atomicAdd(&count, claimed) : 0, 0) +
                     __popc(starters & up_to_own) - 1;
    if (hit == 0 || span >= most_spans) return 0;
    if (starts) begins[span] = begin | span;
    unsigned const later = used & ~up_to_own;
    if (later == 0 || (starters & later & -later) != 0) ends[span] = end;
    return span;
  }

  /// A thread for each span, once all are added.
  __device__ void sort(int span) {
    Key const own = begins[span];
    int rank = 0;
#pragma unroll 8
    for (int n = 0; n < count; ++n) rank += static_cast<int>(begins[n] < own);
    order[rank] = span;
  }

  /// One warp, once they are sorted.
  __device__ void join() {
    Key last_reach = 0;
    Key last_head = 0;
    int total = 0;
    for (int first = 0; first < count; first += warp_size) {
      int const span = order[min(first + lane_index(), count - 1)];
      Key const begin = begins[span] & ~Key{0xFF};
      // How far the spans before this one reach, and how far with it.
      Key const reach = max(inclusive_max(ends[span]), last_reach);
      Key const shifted = __shfl_up_sync(all_lanes, reach, 1);
      Key const reach_before = lane_index() > 0 ? shifted : last_reach;
      // A *head* starts a joined span.
      bool const is_head = reach_before < begin || first + lane_index() == 0;
      unsigned const heads = ballot(is_head) & search::first_bits(lane_index() + 1);
      Key const own_head = from_lane(begin, static_cast<int>(ptx::highest_bit(heads)));
      Key const head = heads != 0 ? own_head : last_head;
      int const needed = divide_up(point_of(reach - head), warp_size);
      int const added =
          needed - (is_head ? 0 : divide_up(point_of(reach_before - head), warp_size));
      int const end = total + warp_inclusive_sum(added);
      if (first + lane_index() < count) {
        placed[span] = {(end - needed) * warp_size - point_of(head),
                        static_cast<std::int16_t>(end - added), static_cast<std::int16_t>(end)};
      }
      last_reach = from_lane(reach, warp_size - 1);
      last_head = from_lane(head, warp_size - 1);
      total = from_lane(end, warp_size - 1);
    }
    if (lane_index() == 0) blocks = total;
  }

  /// A thread for each span, once they are joined.
  __device__ void write_blocks(int span, compact::Block* target) const {
    Placed const own = placed[span];
    for (int n = own.first_block; n < own.end_block; ++n) {
      target[n] = {n * warp_size - own.offset, static_cast<int>(begins[span] >> 40U)};
    }
  }

 private:
  __device__ static Key inclusive_max(Key key) {
#pragma unroll
    for (int distance = 1; distance < warp_size; distance *= 2) {
      key = max(key, __shfl_up_sync(all_lanes, key, distance));
    }
    return key;
  }
};

}  // namespace plesio::detail::cuda
