#pragma once

#include <cstdint>

namespace plesio::detail::cuda {

/// The atomics that the shared steps of a build ask for.
struct Atomics {
  __device__ static int add(int* place, int value) { return atomicAdd(place, value); }
  __device__ static std::uint64_t add(std::uint64_t* place, std::uint64_t value) {
    return atomicAdd(wide(place), value);
  }
  __device__ static std::int64_t add(std::int64_t* place, std::int64_t value) {
    return static_cast<std::int64_t>(atomicAdd(wide(place), static_cast<std::uint64_t>(value)));
  }

  __device__ static void max(int* place, int value) { atomicMax(place, value); }
  __device__ static void max(unsigned* place, unsigned value) { atomicMax(place, value); }
  __device__ static void max(std::uint64_t* place, std::uint64_t value) {
    atomicMax(wide(place), value);
  }

  /// Positive doubles rise with their bits as signed numbers, and negative ones fall with their
  /// bits.
  __device__ static void max(double* place, double value) {
    long long const bits = __double_as_longlong(value);
    if (bits >= 0) {
      atomicMax(reinterpret_cast<long long*>(place), bits);
    } else {
      atomicMin(wide(place), static_cast<unsigned long long>(bits));
    }
  }

  __device__ static int compare_exchange(int* place, int expected, int value) {
    return atomicCAS(place, expected, value);
  }

  __device__ static void clear_bits(unsigned* place, unsigned bits) { atomicAnd(place, ~bits); }

 private:
  __device__ static unsigned long long* wide(void* place) {
    return static_cast<unsigned long long*>(place);
  }
};

}  // namespace plesio::detail::cuda
