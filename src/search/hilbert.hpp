#pragma once

#include <cstdint>

#include <plesio/triple.hpp>

namespace plesio::detail::search {

/// Numbers the cells of a cube so that consecutive ones share a face. The curve enters each cube at
/// one of 8 corners and leaves it along one of 3 axes, and those 24 states decide in which order it
/// visits the cube's octants: see C. Hamilton, Compact Hilbert Indices (2006).
class HilbertCurve {
 public:
  static constexpr int bits_per_axis = 10;
  static constexpr int key_bits = 3 * bits_per_axis;

  constexpr HilbertCurve() {
    // For each step of the curve in its first state: the octant, which is the step's Gray code, and
    // the corner and axis of the curve within that.
    constexpr unsigned octants[8]{0, 1, 3, 2, 6, 7, 5, 4};
    constexpr unsigned corners[8]{0, 0, 0, 3, 3, 6, 6, 5};
    constexpr unsigned axes[8]{0, 1, 1, 2, 2, 1, 1, 0};
    for (unsigned state = 0; state < states; ++state) {
      unsigned const corner = state % 8;
      unsigned const turn = (state / 8 + 1) % 3;
      for (unsigned step = 0; step < 8; ++step) {
        unsigned const next =
            (corner ^ turned(corners[step], turn)) + 8 * ((turn + axes[step]) % 3);
        steps_[8 * state + (corner ^ turned(octants[step], turn))] =
            static_cast<std::uint8_t>(8 * next + step);
      }
    }
  }

  [[nodiscard]] PLESIO_FUNCTION std::uint32_t key(Triple<unsigned> const& cell) const {
    std::uint32_t key = 0;
    unsigned row = 0;
    for (int bit = bits_per_axis - 1; bit >= 0; --bit) {
      unsigned const octant =
          (cell[0] >> bit & 1U) | (cell[1] >> bit & 1U) << 1U | (cell[2] >> bit & 1U) << 2U;
      unsigned const entry = steps_[row + octant];
      key = 8 * key + entry % 8;
      row = entry - entry % 8;
    }
    return key;
  }

  /// The same for the cells of a square, which have half as many bits again along each axis. A
  /// slice of the cube's curve would jump.
  PLESIO_FUNCTION static std::uint32_t key_in_plane(unsigned u, unsigned v) {
    std::uint32_t key = 0;
    for (int bit = key_bits / 2 - 1; bit >= 0; --bit) {
      unsigned const right = u >> bit & 1U;
      unsigned const upper = v >> bit & 1U;
      key = 4 * key + (3 * right ^ upper);
      // The curve in a lower quadrant is mirrored at one of the diagonals.
      unsigned const mirror = ((u ^ v) ^ -right) & (upper - 1);
      u ^= mirror;
      v ^= mirror;
    }
    return key;
  }

 private:
  static constexpr unsigned states = 24;

  static constexpr unsigned turned(unsigned octant, unsigned turn) {
    return (octant << turn | octant >> (3 - turn)) % 8;
  }

  /// Per state and octant: 8 times the next state, plus the step.
  std::uint8_t steps_[8 * states]{};
};

}  // namespace plesio::detail::search
