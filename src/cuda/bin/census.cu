// Counts the particles of each size class. A block counts in shared memory, and hands in once.

#include <plesio/cuda/launch_shape.hpp>

#include "cuda/device/atomics.cuh"
#include "cuda/device/ptx.cuh"
#include "cuda/device/warp.cuh"
#include "cuda/launch/kernels.hpp"

namespace plesio::detail::cuda {
namespace {

using compiled::bin_block_size;
using rules::max_size_classes;

__global__ void __launch_bounds__(bin_block_size)
    take_census(__grid_constant__ search::Counting const parameters) {
  static_assert(max_size_classes <= bin_block_size);
  constexpr int warps = bin_block_size / warp_size;
  __shared__ int counts[max_size_classes];
  __shared__ double largest_radii[max_size_classes];
  __shared__ double bounds[6][warps];
  ptx::follow_previous_kernel();
  auto const thread = static_cast<int>(threadIdx.x);
  if (thread < max_size_classes) largest_radii[thread] = counts[thread] = 0;
  __syncthreads();

  Columns const& columns = parameters.columns;
  Vector highest{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  Vector negated_lowest = highest;
  for (auto i = static_cast<int>(toolkit::thread_index()); i < columns.positions.size;
       i += static_cast<int>(gridDim.x) * bin_block_size) {
    Vector const x = columns.positions(i);
    search::Size const size = parameters.classifier.size_of(columns, i);
    if (size.error != rules::InputError::none) continue;
    // The high half of a double takes a native atomic. Rounding up leaves it a bound.
    atomicMax(reinterpret_cast<int*>(largest_radii + size.size_class) + 1,
              __double2hiint(size.radius) + static_cast<int>(__double2loint(size.radius) != 0));
    atomicAdd(counts + size.size_class, 1);
    for (int k = 0; k < 3; ++k) {
      highest[k] = max(highest[k], x[k]);
      negated_lowest[k] = max(negated_lowest[k], -x[k]);
    }
  }
  for (int k = 0; k < 6; ++k) {
    double const bound = warp_max(k < 3 ? highest[k] : negated_lowest[k - 3]);
    if (lane_index() == 0) bounds[k][thread / warp_size] = bound;
  }
  __syncthreads();

  rules::Census& census = *parameters.census;
  if (thread < 6) {
    double bound = -HUGE_VAL;
    for (double const value : bounds[thread]) bound = max(bound, value);
    Atomics::max(thread < 3 ? &census.highest[thread] : &census.negated_lowest[thread - 3], bound);
  }
  if (thread >= max_size_classes || counts[thread] == 0) return;
  Atomics::add(census.counts + thread, counts[thread]);
  Atomics::max(census.largest_radii + thread,
               min(largest_radii[thread], parameters.classifier.classes.largest_radius(thread)));
}

}  // namespace

Kernel<search::Counting> const kernels::take_census{
    cuda::take_census, {"plesio::take_census", &toolkit::Tuning::bin_block_size}};

}  // namespace plesio::detail::cuda
