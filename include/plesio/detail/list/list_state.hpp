#pragma once

// All that the host knows about a list, apart from its arrays.

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>

#include <plesio/detail/host_device.hpp>
#include <plesio/options.hpp>
#include <plesio/rules.hpp>

namespace plesio::detail {

/// What a list is known to hold. All copies of its handle share this.
struct ListRecord {
  /// None for a list from a file or from the caller's arrays.
  std::optional<Rules> rules;
  double smallest_radius = 0;
  double largest_cutoff = HUGE_VAL;
  /// About the longest that an entry was or could be at the build, or 0 if that is not known.
  double longest = 0;
  /// Whether it may lack pairs for reasons that the rules do not tell, as after a predicate.
  bool is_filtered = true;
  /// Whether its box is so large that no row holds two images of a particle.
  bool has_unique_images = false;
  /// Whether a later build has taken over its memory.
  bool is_replaced = false;
};

/// A shared pointer in a handle that kernels copy. Copies on a device own nothing.
template <class T>
class HostPointer {
 public:
#ifdef PLESIO_ON_DEVICE
  PLESIO_FUNCTION HostPointer() {}
  PLESIO_FUNCTION HostPointer(HostPointer const& /*other*/) {}
  PLESIO_FUNCTION HostPointer& operator=(HostPointer const& /*other*/) { return *this; }
  PLESIO_FUNCTION ~HostPointer() {}
#else
  PLESIO_FUNCTION HostPointer() : pointer() {}
  PLESIO_FUNCTION HostPointer(HostPointer const& other) : pointer(other.pointer) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): a shared pointer handles that.
  PLESIO_FUNCTION HostPointer& operator=(HostPointer const& other) {
    pointer = other.pointer;
    return *this;
  }
  PLESIO_FUNCTION ~HostPointer() { pointer.~shared_ptr(); }
#endif

  union {
    std::shared_ptr<T> pointer;
  };
};

/// What a list is about, apart from its entries.
struct ListShape {
  int rows = 0;
  int particles = 0;
  int owned = 0;
  bool has_queries = false;
  bool has_active = false;
  bool has_flags = false;
  bool is_batch = false;
  bool lacks_cutoff = false;
  /// See `Anchors`.
  bool has_anchors = false;
};

/// What the host must read back to know a list.
struct Totals {
  std::int64_t pairs = 0;
  int max_count = 0;
  int active_rows = 0;
  int border_rows = 0;
};

/// The totals on the device, and what has gone wrong in builds that the host did not wait for.
struct Outcome {
  Totals totals;
  /// Whether the last build failed, and so left every row empty.
  bool emptied = false;
  /// Since the last `finish`: the capacity that would have been enough, and the first input error
  /// as its code and the index of what had it.
  int needed = 0;
  int error_code = 0;
  int error_index = 0;
};

struct ListState {
  ListShape shape;
  /// With a fixed capacity these may be out of date: see engine/list/totals.hpp.
  Totals totals;
  /// Whether `totals` are only upper bounds, because the host has not waited for the build.
  bool pending = false;
  /// The rows of a padded table from this one on hold nothing but padding.
  std::int64_t written_rows = 0;
  Options options;
  HostPointer<ListRecord> shared;

  [[nodiscard]] ListRecord const& record() const {
    static ListRecord const unknown;
    return shared.pointer ? *shared.pointer : unknown;
  }
};

// A CUDA graph keeps the addresses that a list had when it was captured. So the list counts
// *epochs*, and ends one before it changes what a graph relies on. The kernels of an older graph
// then do nothing but report that.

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
