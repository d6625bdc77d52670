#pragma once

#include <plesio/box.hpp>

namespace plesio::detail {

/// A `Batch` without its views.
struct Systems {
  /// Negative if there is no batch.
  int count = -1;
  int particles = 0;
  /// Per system, and one more: where its particles start.
  int const* starts = nullptr;
  Box const* boxes = nullptr;
  /// Per particle.
  int const* system_of = nullptr;

  [[nodiscard]] PLESIO_FUNCTION bool given() const { return count >= 0; }
  [[nodiscard]] PLESIO_FUNCTION int size_of(int system) const {
    return starts[system + 1] - starts[system];
  }
};

}  // namespace plesio::detail
