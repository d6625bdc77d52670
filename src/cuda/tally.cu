// Adds up the row lengths, and scans them into the offsets of a CSR list.

#include "cuda/kernels.cuh"
#include "cuda/scan.cuh"

namespace plesio::detail {
namespace {

__global__ void __launch_bounds__(bin_block_size) tally(Job const job, CudaScratch* scratch) {
  __shared__ Raking<int>::Storage storage;
  int longest = 0;
  auto const pairs = sum_chunk<std::int64_t>(job.rows.counts, job.rows.size, scratch, longest);
  longest = Raking<int>(storage).reduce(longest, Greatest{});
  if (threadIdx.x == 0) {
    atomicAdd(reinterpret_cast<unsigned long long*>(&job.status->totals.pairs), pairs);
    atomicMax(&job.status->totals.max_count, longest);
  }
  if (job.rows.padded()) return;
  wait_for_grid();
  scan_chunk(job.rows.counts, job.rows.size, scratch, job.rows.offsets);
}

}  // namespace

Kernel const kernels::tally{"plesio::tally", detail::tally, &cuda::Tuning::bin_block_size};

}  // namespace plesio::detail
