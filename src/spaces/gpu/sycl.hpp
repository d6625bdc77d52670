#pragma once

// See spaces/gpu.hpp.

#include <sycl/sycl.hpp>

#include <plesio/error.hpp>

#include "base/memory.hpp"

namespace plesio::detail::spaces::gpu {

/// MPI has no common way to say that it takes this memory.
inline constexpr char const* mpi_memory = "";

/// SYCL has no current device.
struct KeptDevice {};

inline void require_device() {
  if (sycl::device::get_devices().empty())
    throw Error("this build of Plesio needs a GPU: SYCL finds no device");
}

inline void* queue_of(Space const& exec) { return &exec.sycl_queue(); }

inline Space instance_on(void* queue) {
  if (queue == nullptr) return {};
  auto const& given = *static_cast<sycl::queue const*>(queue);
  if (!given.is_in_order()) throw InvalidInput("a SYCL queue must have the property in_order");
  return Space(given);
}

inline bool is_on(Space const& exec, void* queue) {
  return queue == nullptr || exec.sycl_queue() == *static_cast<sycl::queue const*>(queue);
}

inline void enter(void* /*queue*/, bool /*is_new_thread*/) {}

inline void wait(Space const& exec) { exec.sycl_queue().wait_and_throw(); }

inline void copy_to_host(Space const& exec, void* host, void const* device, std::size_t bytes) {
  exec.sycl_queue().memcpy(host, device, bytes).wait_and_throw();
}

inline void copy_to_device(Space const& exec, void* device, void const* host, std::size_t bytes) {
  exec.sycl_queue().memcpy(device, host, bytes).wait_and_throw();
}

inline bool is_capturing(Space const& exec) {
  using sycl::ext::oneapi::experimental::queue_state;
  if (exec.sycl_queue().ext_oneapi_get_state() != queue_state::recording) return false;
  throw InvalidInput("a SYCL graph cannot record Plesio's calls: end the recording first");
}

/// Where the driver does not tell, all of the device's memory counts as free.
inline double free_bytes(Space const& exec) {
  sycl::device const device = exec.sycl_queue().get_device();
  if (device.is_cpu()) return free_host_bytes();
  return static_cast<double>(device.has(sycl::aspect::ext_intel_free_memory)
                                 ? device.get_info<sycl::ext::intel::info::device::free_memory>()
                                 : device.get_info<sycl::info::device::global_mem_size>());
}

/// Memory that Kokkos's context does not know may be a GPU's in another context.
inline Reader reader_of(void const* memory) {
  auto const kind = sycl::get_pointer_type(memory, Space().sycl_queue().get_context());
  return kind == sycl::usm::alloc::device ? Reader::device : Reader::any;
}

}  // namespace plesio::detail::spaces::gpu
