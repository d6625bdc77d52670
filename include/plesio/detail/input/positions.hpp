#pragma once

#include <cstdint>

#include <plesio/triple.hpp>

namespace plesio::detail {

/// The caller's positions with their view type erased, so that every kernel is compiled once,
/// inside the library, for all scalar types, layouts and strides.
struct Positions {
  void const* data = nullptr;
  std::int64_t particle_stride = 0;
  std::int64_t axis_stride = 0;
  int size = 0;
  bool is_double = true;
  /// In an array of structures of arrays, a gap follows each block of 2^block_bits particles.
  std::uint8_t block_bits = 0;
  /// Whether there is no z, which then reads as zero.
  bool is_planar = false;
  std::int64_t block_gap = 0;

  PLESIO_FUNCTION Vector operator()(int i) const {
    return is_double ? read<double>(i) : read<float>(i);
  }

  /// Whether `read_plain` serves, which takes fewer instructions.
  [[nodiscard]] bool is_plain() const { return !is_planar && block_gap == 0; }

  template <class Scalar>
  [[nodiscard]] PLESIO_FUNCTION Vector read_plain(int i) const {
    auto const* x = static_cast<Scalar const*>(data) + i * particle_stride;
    return {x[0], x[axis_stride], x[2 * axis_stride]};
  }

 private:
  template <class Scalar>
  [[nodiscard]] PLESIO_FUNCTION Vector read(int i) const {
    std::int64_t const block = static_cast<unsigned>(i) >> block_bits;
    auto const* x = static_cast<Scalar const*>(data) + (i * particle_stride + block * block_gap);
    return {x[0], x[axis_stride], is_planar ? 0 : x[2 * axis_stride]};
  }
};

/// Positions in blocks of `length`, a power of two. Blocks are `stride` scalars apart, and each has
/// its x, then its y, and then its z.
inline Positions blocked_positions(void const* data, int size, int length, std::int64_t stride) {
  Positions positions{data, 1, length, size};
  while ((1U << positions.block_bits) < static_cast<unsigned>(length)) ++positions.block_bits;
  positions.block_gap = stride - length;
  return positions;
}

/// Throws `InvalidInput` unless a view of these extents can hold positions. Returns whether they
/// are planar.
[[nodiscard]] bool check_position_extents(std::uint64_t rows, std::uint64_t columns);

/// The first `size` of `positions`. Throws `InvalidInput` unless they have so many.
Positions first_positions(Positions positions, int size);

}  // namespace plesio::detail
