// What `search::build_tree` asks of a kernel family. CUB sorts the keys.

#include "cuda/launch/launcher.hpp"

#include <cub/device/device_radix_sort.cuh>
#include <type_traits>
#include <utility>

#include <plesio/cuda/check.hpp>

#include "cuda/device/atomics.cuh"
#include "cuda/device/ptx.cuh"
#include "cuda/device/warp.cuh"
#include "search/build_tree.hpp"

namespace plesio::detail::cuda {
namespace {

using compiled::bin_block_size;
constexpr auto block_size = &toolkit::Tuning::bin_block_size;

template <class Step>
struct StepParameters {
  Step step;
  std::int64_t count;
};

template <class Step>
__global__ void __launch_bounds__(bin_block_size)
    take_step(__grid_constant__ StepParameters<Step> const parameters) {
  ptx::follow_previous_kernel();
  std::int64_t const n = toolkit::thread_index();
  if constexpr (std::is_same_v<Step, search::RefineKey>) {
    // Lanes that read different entries of the curve's table would take turns with a parameter.
    constexpr unsigned words = sizeof(Step) / sizeof(int);
    static_assert(words <= bin_block_size);
    __shared__ __align__(alignof(Step)) int copy[words];
    if (threadIdx.x < words)
      copy[threadIdx.x] = reinterpret_cast<int const*>(&parameters.step)[threadIdx.x];
    __syncthreads();
    if (n < parameters.count) (*reinterpret_cast<Step const*>(copy))(n);
  } else if (n < parameters.count) {
    parameters.step(n);
  }
}

/// The box around the points of one long tie that a lane has met.
class TieBox {
 public:
  /// All lanes call this. Those with a negative `start` have no point of a long tie.
  __device__ void include(search::TreeScratch const& scratch, int start, Vector const& x) {
    if (any_lane(start >= 0 && start_ >= 0 && start != start_)) hand_in(scratch);
    if (start < 0) return;
    for (int k = 0; k < 3; ++k) {
      largest_[k] = start_ < 0 ? x[k] : max(largest_[k], x[k]);
      largest_[3 + k] = start_ < 0 ? -x[k] : max(largest_[3 + k], -x[k]);
    }
    start_ = start;
  }

  __device__ void hand_in(search::TreeScratch const& scratch) {
    for (int start = 0; (start = warp_max(start_)) >= 0;) {
      double* const bounds = scratch.tie_bounds[start / search::longest_tie].largest;
      for (int k = 0; k < 6; ++k) {
        double const value = warp_max(start_ == start ? largest_[k] : -HUGE_VAL);
        if (lane_index() == 0) Atomics::max(bounds + k, value);
      }
      if (start_ == start) start_ = -1;
    }
  }

 private:
  int start_ = -1;
  double largest_[6]{};
};

/// A thread takes so many points.
constexpr int tie_turns = 8;

__global__ void __launch_bounds__(bin_block_size)
    measure_ties(__grid_constant__ search::Ties const ties) {
  ptx::follow_previous_kernel();
  auto const first = static_cast<int>(toolkit::thread_index() / warp_size * warp_size * tie_turns);
  if (first >= ties.size) return;
  std::uint64_t const* const keys = ties.sorted.keys;
  int start = search::first_at_least(keys, first, keys[first]);
  TieBox box;
  for (int turn = 0; turn < tie_turns; ++turn) {
    int const base = first + turn * warp_size;
    int const point = min(base + lane_index(), ties.size - 1);
    bool const has_point = point == base + lane_index();
    std::uint64_t const key = keys[point];
    unsigned const starts = ballot(has_point && point > 0 && keys[point - 1] != key);
    unsigned const so_far = starts & ((2U << lane_index()) - 1);
    if (so_far != 0) start = base + static_cast<int>(ptx::highest_bit(so_far));
    if (has_point) ties.scratch.tie_starts[point] = start;
    int const beyond = start + search::longest_tie;
    bool const is_long = has_point && beyond < ties.size && keys[beyond] == key;
    box.include(ties.scratch, is_long ? start : -1,
                is_long ? ties.scratch.coordinates[ties.sorted.indices[point]] : Vector{});
    start = from_lane(start, warp_size - 1);
  }
  box.hand_in(ties.scratch);
}

struct TreeSteps {
  Launcher& launcher;
  search::Queue const& queue;
  int* digit_counts;

  /// It rounds up to the high half of a double, since a warp's atomics on one int become one.
  PLESIO_FUNCTION static void raise_bound([[maybe_unused]] double* place,
                                          [[maybe_unused]] double value) {
#ifdef __CUDA_ARCH__
    if (!(value > *place)) return;
    atomicMax(reinterpret_cast<int*>(place) + 1,
              min(__double2hiint(value) + 1, __double2hiint(HUGE_VAL)));
#endif
  }

  template <class Step>
  void for_each(char const* label, std::int64_t count, Step const& step) const {
    if (count == 0) return;
    launcher.launch(Kernel<StepParameters<Step>>{take_step<Step>, {label, block_size}},
                    Grid::covering, count, queue, {step, count});
  }

  void measure(search::Ties const& ties) const {
    launcher.launch(
        Kernel<search::Ties>{measure_ties, {"plesio::tree::ties", block_size}}, Grid::covering,
        std::int64_t{warp_size} * divide_up(ties.size, warp_size * tie_turns), queue, ties);
  }

  void sort(search::SortedKeys& sorted, search::SortedKeys& spare, int size, int bits) const {
    DeviceGuard const guard(launcher.device());
    cub::DoubleBuffer<std::uint64_t> keys(sorted.keys, spare.keys);
    cub::DoubleBuffer<int> indices(sorted.indices, spare.indices);
    std::size_t bytes = sizeof(int) * search::digit_counts_for(size);
    toolkit::check(
        cub::DeviceRadixSort::SortPairs(digit_counts, bytes, keys, indices, size, 0, bits,
                                        static_cast<cudaStream_t>(queue.stream.native())),
        "plesio::tree::sort");
    if (keys.Current() != sorted.keys) std::swap(sorted.keys, spare.keys);
    if (indices.Current() != sorted.indices) std::swap(sorted.indices, spare.indices);
  }
};

}  // namespace

void build_tree(Launcher& launcher, search::Queue const& queue, search::TreeBuild const& args) {
  search::build_tree(TreeSteps{launcher, queue, args.scratch.digit_counts}, queue.stream, args);
}

}  // namespace plesio::detail::cuda
