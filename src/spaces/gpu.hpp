#pragma once

// What the library needs of a GPU's runtime beyond Kokkos. Each back end has a file in gpu/, which
// defines the functions that are declared here.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

#include "base/context.hpp"
#include "spaces/spaces.hpp"

namespace plesio::detail::spaces::gpu {

using Space = Kokkos::DefaultExecutionSpace;

/// Throws `Error` if there is none, where Kokkos would end the program.
inline void require_device();

/// Who is known to be the only one that can read some memory.
enum class Reader : std::uint8_t { any, host, device };
inline Reader reader_of(void const* memory);

/// See `Allocator`.
inline double free_bytes(Space const& exec);

#ifdef PLESIO_HAS_GPU

/// A *queue* is a `cudaStream_t`, a `hipStream_t`, or the address of a `sycl::queue`.
inline void* queue_of(Space const& exec);
inline Space instance_on(void* queue);

/// Whether `exec`, which was made for this address, still serves it. A `sycl::queue` may be another
/// by now.
inline bool is_on(Space const& exec, void* queue);

/// Prepares the calling thread for work on a queue of the caller's.
inline void enter(void* queue, bool is_new_thread);

/// See `Stream`.
inline void wait(Space const& exec);
inline void copy_to_host(Space const& exec, void* host, void const* device, std::size_t bytes);
inline void copy_to_device(Space const& exec, void* device, void const* host, std::size_t bytes);
inline bool is_capturing(Space const& exec);

#endif

// Each file also has `KeptDevice`, at whose end a thread has the current GPU that it had at its
// start, and `mpi_memory`, which names its memory for `mpi_takes`.

}  // namespace plesio::detail::spaces::gpu

#ifdef KOKKOS_ENABLE_CUDA
#include "spaces/gpu/cuda.hpp"
#elif defined(KOKKOS_ENABLE_HIP)
#include "spaces/gpu/hip.hpp"
#elif defined(KOKKOS_ENABLE_SYCL)
#include "spaces/gpu/sycl.hpp"
#else
#include "spaces/gpu/none.hpp"
#endif
