#pragma once

// A CUDA graph keeps the addresses that a `VerletList` had when it was captured. So the list counts
// *epochs*, and starts a new one before it changes what a graph relies on. The kernels of an older
// graph then do nothing but report that.

#include <cstdint>

#include <plesio/detail/host_device.hpp>

namespace plesio::detail {

enum class GraphFailure : std::uint8_t {
  none,
  /// A rebuild needed more memory than there was, or a particle was too far from the box.
  outgrown,
  stale,
  bad_position,
};

struct GraphGuard {
  /// On the device. It is zero after a failure.
  int const* present_epoch = nullptr;
  int epoch = 0;
  /// The first since the last `finish`, in memory that both the host and the device can reach.
  GraphFailure volatile* failure = nullptr;
  /// Whether any graph has been captured in this epoch. Until then, kernels need not look.
  mutable bool is_captured = false;

  /// Whether the calling kernel may touch the list. One of its threads `reports`.
  [[nodiscard]] PLESIO_FUNCTION bool admits(bool reports) const {
    if (!is_captured || *present_epoch == epoch) return true;
    if (reports && *failure == GraphFailure::none) *failure = GraphFailure::stale;
    return false;
  }

  /// Throws `Error` if a failure has come in.
  void check() const;
};

}  // namespace plesio::detail
