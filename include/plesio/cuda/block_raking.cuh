#pragma once

#include <cub/block/block_raking_layout.cuh>

namespace plesio::cuda {

/// Scan and reduce across a one-dimensional block of `block_size` threads, any from 1 to 1024.
/// Threads place their values in shared memory, and the first warp rakes them: each lane runs
/// through one segment, and the lanes combine their segments by shuffles.
///
/// `T` is an arithmetic type of 4 or 8 bytes. An operation must be associative, but need not
/// commute. Every thread of the block must make each call; calls may follow each other directly.
template <class T, int block_size>
class BlockRaking {
  static_assert(block_size >= 1 && block_size <= 1024, "a block has 1 to 1024 threads");
  static_assert(sizeof(T) == 4 || sizeof(T) == 8, "raking takes values of 4 or 8 bytes");

  static constexpr int warp_size = 32;

  // Rakers stay on different banks if segments have an odd length. CUB gets there by padding an
  // even one, but then a placing warp spans more than 32 banks and conflicts with itself. Laying
  // out a slightly larger block, whose segments are odd already, avoids both.
  static constexpr int segment_length = (block_size + warp_size - 1) / warp_size | 1;
  using Layout = cub::BlockRakingLayout<T, segment_length * warp_size>;
  static_assert(Layout::SEGMENT_LENGTH == segment_length && !Layout::USE_SEGMENT_PADDING);

  static constexpr int rakers = (block_size + segment_length - 1) / segment_length;
  static constexpr unsigned raker_mask = ~0U >> (warp_size - rakers);

 public:
  /// The caller places one of these in shared memory.
  struct Storage {
    typename Layout::TempStorage grid;
    T total;
  };

  __device__ explicit BlockRaking(Storage& storage) : storage_(storage) {}

  /// All threads' values, combined in the order of the threads. Every thread gets the result.
  template <class Operation>
  __device__ T reduce(T value, Operation operation) {
    place(value);
    if (threadIdx.x < rakers) rake(operation);
    __syncthreads();
    return storage_.total;
  }

  /// The values of all earlier threads, combined; `identity` in thread 0. `total` gets `reduce`'s.
  template <class Operation>
  __device__ T exclusive_scan(T value, T identity, Operation operation, T& total) {
    place(value);
    if (threadIdx.x < rakers) {
      T const before = __shfl_up_sync(raker_mask, rake(operation), 1);
      spread(threadIdx.x == 0 ? identity : before, operation);
    }
    __syncthreads();
    total = storage_.total;
    return *Layout::PlacementPtr(storage_.grid, threadIdx.x);
  }

  __device__ T sum(T value) { return reduce(value, Plus{}); }
  __device__ T exclusive_sum(T value, T& total) { return exclusive_scan(value, {}, Plus{}, total); }

 private:
  struct Plus {
    __device__ T operator()(T a, T b) const { return a + b; }
  };

  __device__ void place(T value) {
    *Layout::PlacementPtr(storage_.grid, threadIdx.x) = value;
    __syncthreads();
  }

  /// Whether element `n` of the caller's segment belongs to a thread.
  __device__ static bool holds(int n) { return threadIdx.x * segment_length + n < block_size; }

  /// Stores the total, and returns the combination of the segments up to the caller's own.
  template <class Operation>
  __device__ T rake(Operation operation) {
    T const* const segment = Layout::RakingPtr(storage_.grid, threadIdx.x);
    T partial = segment[0];
#pragma unroll
    for (int n = 1; n < segment_length; ++n) {
      if (holds(n)) partial = operation(partial, segment[n]);
    }
#pragma unroll
    for (int distance = 1; distance < rakers; distance *= 2) {
      T const earlier = __shfl_up_sync(raker_mask, partial, distance);
      if (threadIdx.x >= distance) partial = operation(earlier, partial);
    }
    if (threadIdx.x == rakers - 1) storage_.total = partial;
    return partial;
  }

  /// Replaces each element of the caller's segment by the combination of all before it.
  template <class Operation>
  __device__ void spread(T prefix, Operation operation) {
    T* const segment = Layout::RakingPtr(storage_.grid, threadIdx.x);
#pragma unroll
    for (int n = 0; n < segment_length; ++n) {
      if (!holds(n)) break;
      T const element = segment[n];
      segment[n] = prefix;
      prefix = operation(prefix, element);
    }
  }

  Storage& storage_;
};

}  // namespace plesio::cuda
