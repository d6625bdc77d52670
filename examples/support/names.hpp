#pragma once

// The words for options in flags, reports and benchmark names.

#include <plesio/combine.hpp>
#include <plesio/options.hpp>
#include <plesio/statistics.hpp>

namespace plesio::support {

constexpr char const* name_of(Layout layout) { return layout == Layout::csr ? "csr" : "padded"; }

constexpr char const* name_of(Algorithm algorithm) {
  if (algorithm == Algorithm::automatic) return "auto";
  if (algorithm == Algorithm::tree) return "tree";
  return algorithm == Algorithm::binned ? "binned" : "all-pairs";
}

constexpr char const* name_of(Combine combine) {
  if (combine == Combine::sum) return "sum";
  if (combine == Combine::own) return "own";
  return combine == Combine::maximum ? "max" : "min";
}

constexpr char const* name_of(Kernels kernels) {
  if (kernels == Kernels::automatic) return "auto";
  return kernels == Kernels::portable ? "portable" : "native";
}

constexpr char const* name_of(Filter filter) {
  if (filter == Filter::none) return "none";
  if (filter == Filter::scalar) return "scalar";
  return filter == Filter::simd ? "simd" : "tensor";
}

constexpr char const* name_of(Fill fill) {
  if (fill == Fill::none) return "none";
  return fill == Fill::masks ? "masks" : "search";
}

}  // namespace plesio::support
