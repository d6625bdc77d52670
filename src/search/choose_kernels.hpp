#pragma once

// Which kernels a build runs. It follows from the request and the device alone, never from what a
// builder did before. docs/architecture.md has it as a table.

#include <cstdint>

#include <plesio/options.hpp>
#include <plesio/statistics.hpp>

namespace plesio::detail::search {

enum class Family : std::uint8_t { portable, simd, cuda };

struct DeviceTraits {
  Family family;
  bool is_gpu;
  /// What the CUDA kernels were compiled for, such as 90 for compute capability 9.0.
  int architecture;
};

struct RequestTraits {
  Algorithm algorithm;
  /// The particles or the queries, whichever are more.
  int particles;
  bool is_batch;
  bool has_radii;
  /// How many kinds of types the rules tell apart.
  int kinds;
  int nearest;
  /// Whether a predicate or a rule for special partners removes pairs after the search.
  bool removes_later;
  bool lacks_cutoff;
  /// Whether shifts, special partners, queries or a compact list need the records of whole tiles.
  bool needs_tiles;
};

struct KernelChoice {
  Algorithm algorithm;
  /// That of the cells.
  Filter filter;
  /// See `SearchArgs::nearest`.
  int nearest;
  /// Whether a thread takes each row, should the cells turn out to hold few particles.
  bool tries_sparse;
};

/// The filter on tensor cores has one column for each kind's cutoff.
inline constexpr int tensor_kinds = 8;

/// The first compute capability with the instructions that that filter needs.
inline constexpr int tensor_architecture = 80;

KernelChoice choose_kernels(RequestTraits const& request, DeviceTraits const& device);

}  // namespace plesio::detail::search
