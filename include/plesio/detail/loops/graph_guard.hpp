#pragma once

// A CUDA graph keeps the addresses that a list had when it was captured. So the list counts
// *epochs*, and ends one before it changes what a graph relies on. The kernels of an older graph
// then do nothing but report that.

#include <cstdint>

#include <plesio/detail/host_device.hpp>

namespace plesio::detail {

enum class GraphFailure : std::uint8_t {
  none,
  /// A rebuild needed more memory than there was, or a particle was too far from the box.
  outgrown,
  stale,
  bad_input,
};

struct GraphGuard {
  /// On the device, where it is zero between two epochs. Null until a graph has been captured in
  /// this one, so that kernels need not look.
  int const* present_epoch = nullptr;
  int epoch = 0;
  /// Optional. The first since the last `finish`, where both the host and the device can reach it.
  GraphFailure volatile* failure = nullptr;

  /// Whether the calling kernel may touch the list. One of its threads `reports`.
  [[nodiscard]] PLESIO_FUNCTION bool admits(bool reports) const {
    if (present_epoch == nullptr || *present_epoch == epoch) return true;
    if (reports && failure != nullptr && *failure == GraphFailure::none)
      *failure = GraphFailure::stale;
    return false;
  }
};

}  // namespace plesio::detail
