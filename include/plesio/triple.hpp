#pragma once

#include <plesio/detail/host_device.hpp>

namespace plesio {

/// One value per axis, usable on the host and in kernels.
template <class T>
struct Triple {
  T values[3];

  PLESIO_FUNCTION T& operator[](int axis) { return values[axis]; }
  PLESIO_FUNCTION T const& operator[](int axis) const { return values[axis]; }

  friend PLESIO_FUNCTION bool operator==(Triple const& a, Triple const& b) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
  }
  friend PLESIO_FUNCTION bool operator!=(Triple const& a, Triple const& b) { return !(a == b); }
};

/// A position or a displacement.
using Vector = Triple<double>;

/// How many times each box vector is added to a particle to reach one of its periodic images.
using Shift = Triple<int>;

}  // namespace plesio
