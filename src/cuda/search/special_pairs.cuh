#pragma once

#include "cuda/device/warp.cuh"
#include "search/special_pairs.hpp"

namespace plesio::detail::cuda {

/// Each lane of a warp gives its `own` particle, which need have no row. Their numbers of partners
/// differ widely, so this numbers all those partners that have one of the `levels`, and gives each
/// lane one at a time. It calls `visit(lane, i, n)` for partner `n` of those of that lane's row
/// `i`.
template <int rows, class Visit>
__device__ void for_each_partner(search::SearchArgs const& args, int own, unsigned levels,
                                 Visit const& visit) {
  int const count =
      args.test.has_row(own) ? rules::Partners(args.test.i_set, own).count_at(levels) : 0;
  int const end = warp_inclusive_sum(count);
  int const total = from_lane(end, warp_size - 1);
  for (int first = 0; first < total; first += warp_size) {
    int const n = first + lane_index();
    int lane = 0;
#pragma unroll
    for (int step = rows / 2; step > 0; step /= 2) {
      if (from_lane(end, lane + step - 1) <= n) lane += step;
    }
    int const i = from_lane(own, lane);
    int const before = from_lane(end - count, lane);
    if (n < total) visit(lane, i, n - before);
  }
}

}  // namespace plesio::detail::cuda
