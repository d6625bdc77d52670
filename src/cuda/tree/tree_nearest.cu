// Finds the nearest in a tree with a warp for each row.

#include <climits>

#include "cuda/device/atomics.cuh"
#include "cuda/device/ptx.cuh"
#include "cuda/device/warp_sort.cuh"
#include "cuda/launch/kernels.hpp"
#include "cuda/tree/tree_walk.cuh"
#include "search/tree_nearest.hpp"

namespace plesio::detail::cuda {
namespace {

using compiled::pair_block_size;
using search::Candidate;

constexpr int shared_room = 128;
static_assert(search::nearest_in_shared_memory + warp_size <= shared_room);

/// Orders at most `size` candidates a lane by keys, which have the leading bits of a distance and
/// then a place. Returns false if those bits leave the order open.
template <int size>
__device__ bool order_by_keys(Candidate* values, int count) {
  int leads[size];
  int largest = 0;
#pragma unroll
  for (int k = 0; k < size; ++k) {
    int const n = k * warp_size + lane_index();
    leads[k] = n < count ? __double2hiint(values[n].squared_distance) : 0;
    largest = max(largest, leads[k]);
  }
  int const least = warp_max(largest) - static_cast<int>(UINT_MAX / shared_room - 1);
  unsigned keys[size];
#pragma unroll
  for (int k = 0; k < size; ++k) {
    int const n = k * warp_size + lane_index();
    keys[k] = n < count ? max(leads[k] - least, 0) * unsigned{shared_room} + n : UINT_MAX;
  }
  sort_in_registers<warp_size>(keys);

  int const first = lane_index() * size;
  unsigned const after = __shfl_down_sync(all_lanes, keys[0], 1);
  bool is_open = false;
  Candidate own[size];
#pragma unroll
  for (int k = 0; k < size; ++k) {
    unsigned const next = k + 1 < size ? keys[k + 1] : after;
    is_open |= first + k + 1 < count && (keys[k] ^ next) < shared_room;
    own[k] = values[first + k < count ? keys[k] % shared_room : 0];
  }
  __syncwarp();
#pragma unroll
  for (int k = 0; k < size; ++k) {
    if (first + k < count) values[first + k] = own[k];
  }
  return !any_lane(is_open);
}

__device__ __noinline__ void order_candidates(Candidate* values, int count) {
  __syncwarp();
  bool is_ordered = false;
  if (count <= shared_room / 2) {
    is_ordered = order_by_keys<shared_room / 2 / warp_size>(values, count);
  } else if (count <= shared_room) {
    is_ordered = order_by_keys<shared_room / warp_size>(values, count);
  }
  __syncwarp();
  if (is_ordered) return;
  search::bitonic_sort(search::CandidateSegment{values, count}, lane_index(), warp_size,
                       [] { __syncwarp(); });
}

struct WarpMemory {
  WarpWalk::Memory walk;
  Candidate candidates[shared_room];
};

/// As `search::Candidates`, for the lanes of a warp.
class WarpCandidates {
 public:
  static constexpr int threads = warp_size;
  __device__ static int thread() { return lane_index(); }

  __device__ WarpCandidates(search::TreeWork const& work, int worker, WarpMemory& memory)
      : wanted_(work.nearest), values_(memory.candidates), walk_(memory.walk) {
    if (wanted_ <= search::nearest_in_shared_memory) return;
    room_ = search::nearest_room(wanted_);
    values_ = work.candidates + std::int64_t{room_} * worker;
  }

  [[nodiscard]] __device__ int size() const { return size_; }
  [[nodiscard]] __device__ bool has_enough() const { return size_ >= wanted_; }
  __device__ Candidate const& operator[](int n) const { return values_[n]; }

  __device__ void clear() { size_ = 0; }

  template <class Consider, class MakeRoom>
  __device__ void collect(search::Tree const& tree, search::PointRange const& points,
                          search::Probe const& probe, Consider const& consider,
                          MakeRoom const& make_room) {
    auto const is_near = [&](int /*slot*/, search::Node const& node, int child) {
      return squared_gap(probe.low, probe.low, corner(node.low, child), corner(node.high, child)) <=
                 probe.squared_reach &&
             (probe.highest_index == INT_MAX || node.lowest_indices[child] <= probe.highest_index);
    };
    WarpWalk walk(tree, walk_, lane_index() == 0 ? points : search::PointRange{});
    for (Sighting seen{}; (seen = walk.next(is_near)).is_step;) {
      Candidate candidate{};
      bool is_kept = false;
      if (seen.has_point) {
        int const j = __ldg(tree.indices + seen.point);
        Vector const d = corner(tree.leaves[seen.point / search::tree_width].coordinates,
                                lane_index() % search::tree_width) -
                         probe.low;
        is_kept = dot(d, d) <= probe.squared_reach && consider(j, dot(d, d), candidate);
      }
      unsigned const kept = ballot(is_kept);
      if (size_ + __popc(kept) > room_) {
        make_room();
        __syncwarp();
      }
      if (is_kept) values_[size_ + lanes_before(kept)] = candidate;
      size_ += __popc(kept);
    }
  }

  __device__ void keep_nearest() {
    if (size_ > 1) order_candidates(values_, size_);
    size_ = min(size_, wanted_);
  }

 private:
  int wanted_;
  int room_ = shared_room;
  Candidate* values_;
  WarpWalk::Memory& walk_;
  int size_ = 0;
};

template <bool is_general>
__global__ void __launch_bounds__(pair_block_size, 768 / pair_block_size)
    tree_nearest(__grid_constant__ search::TreeSearch const args) {
  constexpr int warps = pair_block_size / warp_size;
  __shared__ WarpMemory memory[warps];
  ptx::follow_previous_kernel();
  int const warp = warp_in_block();
  int const worker = static_cast<int>(blockIdx.x) * warps + warp;
  if (worker >= args.work.workers || !args.is_due()) return;
  if (worker == 0) args.announce(Filter::scalar);
  search::NearestSeeker<WarpCandidates, Atomics, is_general>(args, worker,
                                                             {args.work, worker, memory[warp]})
      .run();
}

}  // namespace

Kernel<search::TreeSearch> const kernels::tree_nearest{
    cuda::tree_nearest<false>, {"plesio::tree_nearest", &toolkit::Tuning::pair_block_size}};
Kernel<search::TreeSearch> const kernels::tree_nearest_general{
    cuda::tree_nearest<true>, {"plesio::tree_nearest_general", &toolkit::Tuning::pair_block_size}};

}  // namespace plesio::detail::cuda
