#pragma once

// The execution spaces that the library is compiled for: those that this Kokkos has.

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_SERIAL
#define PLESIO_IF_SERIAL(apply) apply(Kokkos::Serial)
#else
#define PLESIO_IF_SERIAL(apply)
#endif

#ifdef KOKKOS_ENABLE_OPENMP
#define PLESIO_IF_THREADED(apply) apply(Kokkos::OpenMP)
#elif defined(KOKKOS_ENABLE_THREADS)
#define PLESIO_IF_THREADED(apply) apply(Kokkos::Threads)
#else
#define PLESIO_IF_THREADED(apply)
#endif

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define PLESIO_HAS_GPU
#define PLESIO_IF_DEVICE(apply) apply(Kokkos::DefaultExecutionSpace)
#else
#define PLESIO_IF_DEVICE(apply)
#endif

/// Expands `apply(Space)` once for each execution space.
#define PLESIO_FOR_EACH_SPACE(apply) \
  PLESIO_IF_SERIAL(apply) PLESIO_IF_THREADED(apply) PLESIO_IF_DEVICE(apply)
