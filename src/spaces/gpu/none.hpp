#pragma once

// See spaces/gpu.hpp. This one is for a Kokkos without a GPU.

#include "base/memory.hpp"

namespace plesio::detail::spaces::gpu {

inline constexpr char const* mpi_memory = "";

struct KeptDevice {};

inline void require_device() {}
inline Reader reader_of(void const* /*memory*/) { return Reader::any; }
inline double free_bytes(Space const& /*exec*/) { return free_host_bytes(); }

}  // namespace plesio::detail::spaces::gpu
