#pragma once

// The standard workloads, which docs/performance.md describes.

#include <cstdint>
#include <string>
#include <vector>

#include <plesio/io/snapshot.hpp>

namespace plesio::support {

enum class Order : std::uint8_t {
  spatial,  ///< Sorted by cell, as MD codes keep their atoms.
  shuffled,
};

struct Workload {
  std::vector<io::Snapshot> frames;
  double cutoff = 0;
};

inline constexpr std::uint64_t default_seed = 1;

std::vector<std::string> workload_names();

/// Throws `InvalidInput` for an unknown name. The two orders of one seed hold the same particles.
Workload make_workload(std::string const& name, Order order, std::uint64_t seed = default_seed);

/// The indices of the particles in the order of their cells, with x fastest. A sheared box is cut
/// like the upright one with the same sides.
std::vector<int> order_by_cell(io::Snapshot const& frame, double cutoff);

/// The undisturbed `lj` crystal of `cells` unit cells a side, with velocities for a temperature of
/// 1.44.
io::Snapshot hot_crystal(int cells);

}  // namespace plesio::support
