#pragma once

// Device-wide exclusive scans within a cooperative kernel. Each block owns one chunk and sums it.
// After a barrier it adds up the sums before its own, and scans from there. The number of bins is
// known on the device alone, so a library scan would have to cover the whole table or wait for the
// host.

#include <cooperative_groups.h>

#include <plesio/cuda/block_raking.cuh>

#include "cuda/device/warp.cuh"
#include "cuda/launch/kernels.hpp"

namespace plesio::detail::cuda {

using compiled::bin_block_size;

template <class T>
using Raking = toolkit::BlockRaking<T, bin_block_size>;

/// An odd number keeps threads on different banks.
inline constexpr int scanned_per_thread = 7;
inline constexpr int scan_step = bin_block_size * scanned_per_thread;

__device__ inline void wait_for_grid() { cooperative_groups::this_grid().sync(); }

/// The calling block's share of `size` counts.
struct Chunk {
  __device__ explicit Chunk(std::int64_t size) {
    auto const length = round_up<std::int64_t>(divide_up<unsigned>(size, gridDim.x), scan_step);
    begin = blockIdx.x * length;
    end = min(begin + length, size);
  }

  std::int64_t begin;
  std::int64_t end;
};

/// The sum of `count(n)` over the chunk.
template <class Sum, class Count>
__device__ Sum sum_chunk(int size, Count const& count) {
  __shared__ typename Raking<Sum>::Storage storage;
  Chunk const chunk(size);
  Sum sum = 0;
#pragma unroll scanned_per_thread
  for (auto n = chunk.begin + threadIdx.x; n < chunk.end; n += bin_block_size) sum += count(n);
  return Raking<Sum>(storage).sum(sum);
}

/// Writes the chunk's part of the `size + 1` starts. They may take the place of the counts.
template <class Sum, class Count>
__device__ void scan_chunk(int size, Count const& count, search::KernelScratch const* scratch,
                           Sum* starts) {
  __shared__ typename Raking<Sum>::Storage storage;
  Chunk const chunk(size);
  if (size == 0 && blockIdx.x == 0 && threadIdx.x == 0) starts[0] = 0;
  if (chunk.begin >= chunk.end) return;
  Raking<Sum> raking(storage);
  Sum carry = 0;
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += bin_block_size) {
    carry += static_cast<Sum>(scratch->block_sums[block]);
  }
  if (blockIdx.x > 0) carry = raking.sum(carry);

  // A thread scans consecutive counts, which pass through shared memory to be read and written by
  // whole sectors.
  __shared__ Sum staged[scan_step];
  Sum* const own = staged + threadIdx.x * scanned_per_thread;
  for (auto base = chunk.begin; base < chunk.end; base += scan_step) {
    auto const left = static_cast<int>(chunk.end - base);
#pragma unroll
    for (int k = 0; k < scanned_per_thread; ++k) {
      int const n = k * bin_block_size + static_cast<int>(threadIdx.x);
      staged[n] = n < left ? count(base + n) : 0;
    }
    __syncthreads();
    Sum sum = 0;
#pragma unroll
    for (int k = 0; k < scanned_per_thread; ++k) sum += own[k];
    Sum total = 0;
    Sum start = carry + raking.exclusive_sum(sum, total);
    carry += total;
#pragma unroll
    for (int k = 0; k < scanned_per_thread; ++k) {
      Sum const value = own[k];
      own[k] = start;
      start += value;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < scanned_per_thread; ++k) {
      int const n = k * bin_block_size + static_cast<int>(threadIdx.x);
      if (n < left) starts[base + n] = staged[n];
    }
  }
  if (chunk.end == size && threadIdx.x == 0) starts[size] = carry;
}

}  // namespace plesio::detail::cuda
