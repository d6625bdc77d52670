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
  [[nodiscard]] bool is_batch() const { return !boxes.empty(); }

  /// Whether any box does.
  [[nodiscard]] bool needs_shifts(double cutoff) const;

  /// Adds `part` to a batch, with new ids. What one of the parts lacks, the batch lacks.
  void join(System const& part);

  /// The systems of a batch, whose `box` is open.
  std::vector<int> sizes;
  std::vector<Box> boxes;

  int ghosts = 0;
  std::optional<std::vector<int>> active;
  std::vector<std::uint32_t> groups;
};

}  // namespace plesio::support
