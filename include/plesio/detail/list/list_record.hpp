#pragma once

#include <cmath>
#include <memory>
#include <optional>

#include <plesio/rules.hpp>

namespace plesio::detail {

/// What a list is known to hold. All copies of its handle share this.
struct ListRecord {
  /// None for a list from a file or from the caller's arrays.
  std::optional<Rules> rules;
  double smallest_radius = 0;
  double largest_cutoff = HUGE_VAL;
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
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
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

}  // namespace plesio::detail
