#pragma once

#include <plesio/triple.hpp>

namespace plesio {

/// The periodicity of a system: three box vectors, each periodic or open. A box has no origin,
/// because neighbors depend on differences of positions alone, and particles may lie outside it.
class Box {
 public:
  /// No periodic axis.
  Box() = default;

  /// Any orthogonal or triclinic box. The vector of an open axis has no effect and may be zero.
  /// Throws `InvalidInput` if a value is not finite or the periodic vectors are linearly dependent.
  Box(Vector const& a, Vector const& b, Vector const& c,
      Triple<bool> const& periodic = {true, true, true});

  /// No periodic axis.
  [[nodiscard]] static Box open() { return {}; }

  /// An orthogonal box, periodic along all three axes.
  [[nodiscard]] static Box periodic(double lx, double ly, double lz) {
    return {{lx, 0, 0}, {0, ly, 0}, {0, 0, lz}};
  }

  [[nodiscard]] PLESIO_FUNCTION Vector const& vector(int axis) const { return vectors_[axis]; }
  [[nodiscard]] PLESIO_FUNCTION bool is_periodic(int axis) const { return periodic_[axis]; }

  /// S·H: what `shift` adds to `x[j] - x[i]`.
  [[nodiscard]] PLESIO_FUNCTION Vector translation(Shift const& shift) const {
    Vector sum{};
    for (int k = 0; k < 3; ++k) {
      sum[k] = shift[0] * vectors_[0][k] + shift[1] * vectors_[1][k] + shift[2] * vectors_[2][k];
    }
    return sum;
  }

  /// True if two images of one particle can both be within `cutoff` of another, so that a list
  /// needs `Options::shifts` to tell them apart.
  [[nodiscard]] bool needs_shifts(double cutoff) const;

 private:
  Triple<Vector> vectors_{};
  Triple<bool> periodic_{};
};

}  // namespace plesio
