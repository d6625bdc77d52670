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

/// The most particles for which all pairs is the faster algorithm.
inline int all_pairs_limit(DeviceTraits const& device) {
  if (!device.is_gpu) return 16;
  return device.family == Family::cuda ? 1024 : 128;
}

inline Algorithm choose_algorithm(RequestTraits const& request, DeviceTraits const& device) {
  if (request.lacks_cutoff || request.algorithm == Algorithm::tree) return Algorithm::tree;
  if (request.is_batch) return Algorithm::binned;
  if (request.algorithm != Algorithm::automatic) return request.algorithm;
  return request.particles <= all_pairs_limit(device) ? Algorithm::all_pairs : Algorithm::binned;
}

inline Filter choose_filter(RequestTraits const& request, DeviceTraits const& device) {
  if (device.family == Family::simd) return Filter::simd;
  bool const tensor = device.family == Family::cuda && device.architecture >= tensor_architecture &&
                      (request.has_radii || request.kinds <= tensor_kinds);
  return tensor ? Filter::tensor : Filter::scalar;
}

inline bool tries_sparse(RequestTraits const& request, DeviceTraits const& device) {
  // With fewer, another launch would show in the time of a dense system.
  constexpr int fewest_particles = 1 << 16;
  return device.family == Family::cuda && request.particles >= fewest_particles &&
         !request.is_batch && !request.needs_tiles && request.nearest == 0 &&
         (request.has_radii || request.kinds <= 1);
}

inline KernelChoice choose_kernels(RequestTraits const& request, DeviceTraits const& device) {
  Algorithm const algorithm = choose_algorithm(request, device);
  if (algorithm != Algorithm::binned) return {algorithm, Filter::none, 0, false};
  bool const thins = device.family != Family::portable && !request.removes_later &&
                     !request.has_radii && request.kinds <= 1;
  return {Algorithm::binned, choose_filter(request, device), thins ? request.nearest : 0,
          tries_sparse(request, device)};
}

}  // namespace plesio::detail::search
