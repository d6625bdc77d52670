#pragma once

// The words for options in flags, reports and benchmark names.

#include <plesio/options.hpp>

namespace plesio::support {

constexpr char const* name_of(Layout layout) { return layout == Layout::csr ? "csr" : "padded"; }

constexpr char const* name_of(Algorithm algorithm) {
  if (algorithm == Algorithm::automatic) return "auto";
  return algorithm == Algorithm::binned ? "binned" : "all-pairs";
}

constexpr char const* name_of(Kernels kernels) {
  if (kernels == Kernels::automatic) return "auto";
  return kernels == Kernels::portable ? "portable" : "native";
}

}  // namespace plesio::support
