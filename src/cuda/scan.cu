// Device-wide exclusive scans, of cell counts and of row lengths. Each block owns one chunk. The
// first launch sums the chunks; in the second, a block adds up the sums before its own and scans
// from there. The number of cells is known on the device alone, so a library scan would have to
// cover the whole table or wait for the host.

#include <plesio/cuda/block_raking.cuh>

#include "cuda/kernels.cuh"
#include "cuda/warp.cuh"

namespace plesio::detail {
namespace {

using compiled::bin_block_size;
using kernels::scanned_per_thread;

template <class T>
using Raking = cuda::BlockRaking<T, bin_block_size>;

constexpr int step = bin_block_size * scanned_per_thread;

/// The calling block's share of `size` counts.
struct Chunk {
  __device__ explicit Chunk(std::int64_t size) {
    auto const length = round_up<std::int64_t>(divide_up<unsigned>(size, gridDim.x), step);
    begin = blockIdx.x * length;
    end = lesser(begin + length, size);
  }

  std::int64_t begin;
  std::int64_t end;
};

/// Stores the chunk's sum and returns it. `largest` gets the largest count that this thread saw.
template <class Sum>
__device__ Sum sum_chunk(int const* counts, int size, CudaScratch* scratch, int& largest) {
  __shared__ typename Raking<Sum>::Storage storage;
  Chunk const chunk(size);
  Sum sum = 0;
  for (auto n = chunk.begin + threadIdx.x; n < chunk.end; n += bin_block_size) {
    sum += counts[n];
    largest = greater(largest, counts[n]);
  }
  sum = Raking<Sum>(storage).sum(sum);
  if (threadIdx.x == 0) scratch->block_sums[blockIdx.x] = sum;
  return sum;
}

/// Writes the chunk's part of the `size + 1` starts. `starts` may be `counts` itself.
template <class Sum>
__device__ void scan_chunk(int const* counts, int size, CudaScratch const* scratch, Sum* starts) {
  __shared__ typename Raking<Sum>::Storage storage;
  Chunk const chunk(size);
  if (chunk.begin >= chunk.end) return;
  Raking<Sum> raking(storage);
  Sum carry = 0;
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += bin_block_size) {
    carry += static_cast<Sum>(scratch->block_sums[block]);
  }
  carry = raking.sum(carry);

  for (auto base = chunk.begin; base < chunk.end; base += step) {
    auto const first = base + std::int64_t{threadIdx.x} * scanned_per_thread;
    int own[scanned_per_thread];
    Sum sum = 0;
#pragma unroll
    for (int n = 0; n < scanned_per_thread; ++n) {
      own[n] = first + n < chunk.end ? counts[first + n] : 0;
      sum += own[n];
    }
    Sum total = 0;
    Sum start = carry + raking.exclusive_sum(sum, total);
    carry += total;
#pragma unroll
    for (int n = 0; n < scanned_per_thread; ++n) {
      if (first + n < chunk.end) starts[first + n] = start;
      start += own[n];
    }
  }
  if (chunk.end == size && threadIdx.x == 0) starts[size] = carry;
}

__global__ void __launch_bounds__(bin_block_size) sum_cells(Job const job, CudaScratch* scratch) {
  int unused = 0;
  sum_chunk<int>(job.own.bins.starts, job.own.table().size(), scratch, unused);
}

__global__ void __launch_bounds__(bin_block_size) scan_cells(Job const job, CudaScratch* scratch) {
  scan_chunk(job.own.bins.starts, job.own.table().size(), scratch, job.own.bins.starts);
}

__global__ void __launch_bounds__(bin_block_size) sum_rows(Job const job, CudaScratch* scratch) {
  __shared__ Raking<int>::Storage storage;
  int longest = 0;
  auto const pairs = sum_chunk<std::int64_t>(job.rows.counts, job.rows.size, scratch, longest);
  longest = Raking<int>(storage).reduce(longest, Greatest{});
  if (threadIdx.x != 0) return;
  atomicAdd(reinterpret_cast<unsigned long long*>(&job.status->totals.pairs), pairs);
  atomicMax(&job.status->totals.max_count, longest);
}

__global__ void __launch_bounds__(bin_block_size) scan_rows(Job const job, CudaScratch* scratch) {
  scan_chunk(job.rows.counts, job.rows.size, scratch, job.rows.offsets);
}

constexpr auto block_size = &cuda::Tuning::bin_block_size;

}  // namespace

Kernel const kernels::sum_cells{"plesio::sum_cells", detail::sum_cells, block_size};
Kernel const kernels::scan_cells{"plesio::scan_cells", detail::scan_cells, block_size};
Kernel const kernels::sum_rows{"plesio::sum_rows", detail::sum_rows, block_size};
Kernel const kernels::scan_rows{"plesio::scan_rows", detail::scan_rows, block_size};

}  // namespace plesio::detail
