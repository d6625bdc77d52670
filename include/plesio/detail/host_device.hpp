#pragma once

/// Marks a function that host code, Kokkos kernels and native kernels all call. It stands in for
/// KOKKOS_INLINE_FUNCTION in headers that must not include Kokkos.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define PLESIO_FUNCTION __host__ __device__ inline
#else
#define PLESIO_FUNCTION inline
#endif

/// Marks a hot function into which GCC would not inline everything by itself.
#if defined(__GNUC__) && !defined(__CUDA_ARCH__)
#define PLESIO_FLATTEN __attribute__((flatten))
#else
#define PLESIO_FLATTEN
#endif
