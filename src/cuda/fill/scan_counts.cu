// Sums the lengths of the rows, and turns them into the offsets of a CSR list.

#include "cuda/device/atomics.cuh"
#include "cuda/device/ptx.cuh"
#include "cuda/device/scan.cuh"

namespace plesio::detail::cuda {
namespace {

__global__ void __launch_bounds__(bin_block_size) scan_counts(ScanParameters const parameters) {
  ptx::follow_previous_kernel();
  Rows const& rows = parameters.rows;
  __shared__ int block_longest;
  if (threadIdx.x == 0) block_longest = 0;
  int longest = 0;
  auto const sum = sum_chunk<std::int64_t>(rows.size, [&](std::int64_t i) {
    longest = max(longest, rows.counts[i]);
    return rows.counts[i];
  });
  longest = warp_max(longest);
  if (lane_index() == 0) Atomics::max(&block_longest, longest);
  __syncthreads();
  if (threadIdx.x == 0) {
    Atomics::add(&parameters.totals->pairs, sum);
    Atomics::max(&parameters.totals->max_count, block_longest);
  }
  if (rows.padded()) return;
  if (threadIdx.x == 0) parameters.scratch->block_sums[blockIdx.x] = sum;
  wait_for_grid();
  scan_chunk(
      rows.size, [&](std::int64_t i) { return rows.counts[i]; }, parameters.scratch, rows.offsets);
}

}  // namespace

Kernel<ScanParameters> const kernels::scan_counts{
    cuda::scan_counts, {"plesio::scan_counts", &toolkit::Tuning::bin_block_size}};

}  // namespace plesio::detail::cuda
