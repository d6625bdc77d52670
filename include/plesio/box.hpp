#pragma once

#include <cmath>

#include <plesio/detail/basis.hpp>
#include <plesio/triple.hpp>

namespace plesio {
namespace detail::geometry {
struct BoxMaker;
}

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

  /// A rectangle that is periodic along x and y, for positions in a plane. Its volume is its area.
  [[nodiscard]] static Box periodic(double lx, double ly) {
    return {{lx, 0, 0}, {0, ly, 0}, {0, 0, 1}, {true, true, false}};
  }

  /// A cell as crystallographers give it: the lengths of a, b and c, and in degrees the angles
  /// between b and c, a and c, and a and b. Its a lies along x, and its b in the xy plane. Throws
  /// `InvalidInput` if no cell has these angles.
  [[nodiscard]] static Box from_angles(Vector const& lengths, Vector const& degrees,
                                       Triple<bool> const& periodic = {true, true, true});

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

  /// The volume that the three vectors span, those of open axes included.
  [[nodiscard]] PLESIO_FUNCTION double volume() const {
    return std::fabs(detail::determinant(vectors_));
  }

  /// The coordinates of `x` along the three vectors. If those span no volume, each open axis gets a
  /// unit vector that is perpendicular to the others.
  [[nodiscard]] PLESIO_FUNCTION Vector fractional(Vector const& x) const {
    auto const rows = duals();
    return {dot(x, rows[0]), dot(x, rows[1]), dot(x, rows[2])};
  }

  /// The image of `x` in the box that has its corner at `origin`. Along periodic axes its
  /// fractional coordinates are from 0 to 1. Rounding may put one that lies on a face just beyond
  /// it.
  [[nodiscard]] PLESIO_FUNCTION Vector wrap(Vector x, Vector const& origin = {}) const {
    Vector const fractions = fractional(x - origin);
    for (int a = 0; a < 3; ++a) {
      if (periodic_[a]) x -= std::floor(fractions[a]) * vectors_[a];
    }
    return x;
  }

  /// The shortest vector that differs from `d` by whole periods, however skewed the box is.
  [[nodiscard]] PLESIO_FUNCTION Vector minimum_image(Vector const& d) const {
    auto const rows = duals();
    Vector image = d;
    for (int a = 0; a < 3; ++a) {
      if (periodic_[a]) image -= std::rint(dot(d, rows[a])) * vectors_[a];
    }
    // An image is the shortest if it is shorter than half of each distance between two faces.
    bool is_short = true;
    for (int a = 0; a < 3; ++a) {
      is_short = is_short && (!periodic_[a] || 4 * dot(image, image) * dot(rows[a], rows[a]) <= 1);
    }
    return is_short ? image : detail::shortest_image(image, periods());
  }

  /// True if two images of one particle can both be within `cutoff` of another, so that a list
  /// needs `Options::shifts` to tell them apart.
  [[nodiscard]] bool needs_shifts(double cutoff) const;

 private:
  friend struct detail::geometry::BoxMaker;

  [[nodiscard]] PLESIO_FUNCTION detail::Basis periods() const {
    detail::Basis basis{};
    for (int a = 0; a < 3; ++a) basis[a] = periodic_[a] ? vectors_[a] : Vector{};
    return basis;
  }

  [[nodiscard]] PLESIO_FUNCTION detail::Basis duals() const {
    bool const spans = volume() > 1e-12 * norm(vectors_[0]) * norm(vectors_[1]) * norm(vectors_[2]);
    return detail::duals_of(spans ? vectors_ : detail::completed(periods()));
  }

  Triple<Vector> vectors_{};
  Triple<bool> periodic_{};
};

}  // namespace plesio
