#pragma once

#include <array>
#include <cmath>

#include <plesio/box.hpp>

namespace plesio::support {

/// The periodic images that a box's geometry does not rule out for a cutoff, for the brute-force
/// reference.
class Images {
 public:
  /// The first of the tests of `for_each`, or in an open box the same along x. It rules out most
  /// pairs, and has plain numbers alone, which sanitizers leave in registers.
  struct Slab {
    double x;
    double y;
    double z;
    double reach;
    bool repeats;
  };

  Images(Box const& box, double cutoff) : slab_{1, 0, 0, 1.001 * cutoff, false} {
    for (int a = 0; a < 3; ++a) {
      if (box.is_periodic(a)) h_[a] = box.vector(a);
    }
    for (int a = 0; a < 3; ++a) {
      if (!box.is_periodic(a)) continue;
      bound_images(a, cutoff);
      if (!slab_.repeats) slab_ = {dual_[a][0], dual_[a][1], dual_[a][2], reach_[a], true};
    }
  }

  [[nodiscard]] PLESIO_FUNCTION Slab const& slab() const { return slab_; }

  /// Zero on an open axis.
  [[nodiscard]] PLESIO_FUNCTION Vector const& vector(int a) const { return h_[a]; }

  /// Calls `visit(shift)` for each shift that may bring `d` within the cutoff.
  template <class Visit>
  PLESIO_FUNCTION void for_each(Vector const& d, Visit const& visit) const {
    Shift low{};
    Shift high{};
    for (int a = 0; a < 3; ++a) {
      double const fraction = d[0] * dual_[a][0] + d[1] * dual_[a][1] + d[2] * dual_[a][2];
      low[a] = static_cast<int>(std::ceil(-fraction - reach_[a]));
      high[a] = static_cast<int>(std::floor(-fraction + reach_[a]));
      if (low[a] > high[a]) return;
    }
    for (int a = low[0]; a <= high[0]; ++a) {
      for (int b = low[1]; b <= high[1]; ++b) {
        for (int c = low[2]; c <= high[2]; ++c) visit(Shift{a, b, c});
      }
    }
  }

 private:
  /// Finds the part of vector `a` that is perpendicular to the other periodic vectors. A
  /// displacement's length is at least its component along that part, which bounds shift `a`.
  void bound_images(int a, double cutoff) {
    using Wide = std::array<long double, 3>;
    auto const widen = [&](int n) { return Wide{h_[n % 3][0], h_[n % 3][1], h_[n % 3][2]}; };
    auto const dot = [](Wide const& u, Wide const& v) {
      return u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
    };
    auto const reject = [&](Wide u, Wide const& v) {
      auto const along = dot(v, v) > 0 ? dot(u, v) / dot(v, v) : 0;
      for (int k = 0; k < 3; ++k) u.at(k) -= along * v.at(k);
      return u;
    };
    Wide const normal = reject(reject(widen(a), widen(a + 1)), reject(widen(a + 2), widen(a + 1)));
    for (int k = 0; k < 3; ++k) {
      dual_[a][k] = static_cast<double>(normal.at(k) / dot(normal, normal));
    }
    reach_[a] = cutoff / static_cast<double>(std::sqrt(dot(normal, normal))) + 1e-3;
  }

  Triple<Vector> h_{};
  Triple<Vector> dual_{};
  Vector reach_{};
  Slab slab_;
};

}  // namespace plesio::support
