#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>

namespace plesio::perf {

/// The most bytes that `work` holds at once in Kokkos's memory spaces, beyond those held before.
template <class Work>
std::int64_t peak_bytes(Work const& work) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::int64_t held = 0;
  static std::int64_t peak = 0;
  held = peak = 0;
  struct Restore {
    tools::EventSet previous = tools::get_callbacks();
    ~Restore() { tools::set_callbacks(previous); }
  } const restore;
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, char const*, void const*, std::uint64_t bytes) {
        held += static_cast<std::int64_t>(bytes);
        peak = std::max(peak, held);
      });
  tools::set_deallocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, char const*, void const*, std::uint64_t bytes) {
        held -= static_cast<std::int64_t>(bytes);
      });
  work();
  return peak;
}

}  // namespace plesio::perf
