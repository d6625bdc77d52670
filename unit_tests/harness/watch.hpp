#pragma once

// Records kernels and allocations through Kokkos's profiling hooks.

#include <Kokkos_Core.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace plesio::test {

struct Events {
  std::vector<std::string> allocations;
  std::vector<std::string> kernels;
};

inline Events& recorded() {
  static Events events;
  return events;
}

template <class Work>
Events watch(Work const& work) {
  namespace tools = Kokkos::Tools::Experimental;
  recorded() = {};
  auto const previous = tools::get_callbacks();
  auto const on_kernel = [](char const* name, std::uint32_t, std::uint64_t*) {
    recorded().kernels.emplace_back(name);
  };
  tools::set_begin_parallel_for_callback(on_kernel);
  tools::set_begin_parallel_reduce_callback(on_kernel);
  tools::set_begin_parallel_scan_callback(on_kernel);
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, char const* name, void const*, std::uint64_t bytes) {
        // Kokkos reports 0 bytes of global scratch memory for each team launch on CUDA. On SYCL it
        // passes kernels through a ring of buffers, each of which grows when its turn first comes.
        if (bytes > 0 && std::string_view(name) != "Kokkos::SYCL::USMObjectMem")
          recorded().allocations.emplace_back(name);
      });
  work();
  tools::set_callbacks(previous);
  return recorded();
}

}  // namespace plesio::test
