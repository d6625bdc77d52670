#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <plesio/io/snapshot.hpp>

namespace plesio::support {

/// All that `Particles` can hold, on the host. An empty vector stands for a view that is not set.
struct System : io::Snapshot {
  System(io::Snapshot snapshot = {}) : io::Snapshot(std::move(snapshot)) {}

  [[nodiscard]] int size() const { return static_cast<int>(positions.size()); }
  [[nodiscard]] int owned() const { return size() - ghosts; }

  int ghosts = 0;
  std::optional<std::vector<int>> active;
  std::vector<std::uint32_t> groups;
  std::vector<double> radii;
};

}  // namespace plesio::support
