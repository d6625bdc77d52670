#pragma once

/// Marks a function that host code, Kokkos kernels and native kernels all call. It stands in for
/// KOKKOS_INLINE_FUNCTION in headers that must not include Kokkos.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define PLESIO_FUNCTION __host__ __device__ inline
#else
#define PLESIO_FUNCTION inline
#endif

/// Defined while code is compiled for a GPU.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define PLESIO_ON_DEVICE
#endif

/// Marks a hot function into which GCC would not inline everything by itself. With
/// AddressSanitizer, such a function would take many minutes to compile.
#if defined(__GNUC__) && !defined(PLESIO_ON_DEVICE) && !defined(__SANITIZE_ADDRESS__)
#define PLESIO_FLATTEN __attribute__((flatten))
#else
#define PLESIO_FLATTEN
#endif

/// Keeps a function that a CUDA kernel seldom calls out of it.
#ifdef __CUDA_ARCH__
#define PLESIO_COLD __attribute__((noinline))
#else
#define PLESIO_COLD
#endif

/// These stand before a loop that a GPU's compiler must unroll, or must not.
#ifdef PLESIO_ON_DEVICE
#define PLESIO_UNROLL _Pragma("unroll")
#define PLESIO_NO_UNROLL _Pragma("unroll 1")
#else
#define PLESIO_UNROLL
#define PLESIO_NO_UNROLL
#endif
