#pragma once

#include <Kokkos_Core.hpp>

namespace plesio::detail::spaces {

/// Shows a scope to Kokkos's profiling tools.
class Region {
 public:
  explicit Region(char const* name) { Kokkos::Profiling::pushRegion(name); }
  Region(Region const&) = delete;
  Region& operator=(Region const&) = delete;
  ~Region() { Kokkos::Profiling::popRegion(); }
};

}  // namespace plesio::detail::spaces
