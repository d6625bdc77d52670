#pragma once

// The caller's arrays with their view types erased, so that every kernel is compiled once, inside
// the library, for all scalar types, layouts and strides.

#include <cstdint>
#include <optional>

#include <plesio/box.hpp>
#include <plesio/triple.hpp>

namespace plesio::detail {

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

  [[nodiscard]] PLESIO_FUNCTION std::int64_t start_of(int i) const {
    return i * particle_stride + std::int64_t{static_cast<unsigned>(i) >> block_bits} * block_gap;
  }

 private:
  template <class Scalar>
  [[nodiscard]] PLESIO_FUNCTION Vector read(int i) const {
    auto const* x = static_cast<Scalar const*>(data) + start_of(i);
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

/// A view of rank 1 or 2, whose elements have one of two types.
template <class Narrow, class Wide>
struct Column {
  void const* data = nullptr;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  /// Negative if the caller gave none.
  std::int64_t rows = -1;
  int columns = 0;
  bool is_wide = false;

  [[nodiscard]] PLESIO_FUNCTION bool given() const { return rows >= 0; }

  PLESIO_FUNCTION Wide operator()(std::int64_t i, int k = 0) const {
    std::int64_t const n = i * row_stride + k * column_stride;
    return is_wide ? static_cast<Wide const*>(data)[n] : static_cast<Narrow const*>(data)[n];
  }

  /// For the column of a view that may be written.
  template <class Value>
  PLESIO_FUNCTION void store(std::int64_t i, int k, Value value) const {
    std::int64_t const n = i * row_stride + k * column_stride;
    if (is_wide) {
      static_cast<Wide*>(const_cast<void*>(data))[n] = value;
    } else {
      static_cast<Narrow*>(const_cast<void*>(data))[n] = static_cast<Narrow>(value);
    }
  }
};

using Integers = Column<std::int32_t, std::int64_t>;
using Reals = Column<float, double>;

/// `Particles` without its types.
struct Columns {
  Positions positions;
  int owned = 0;
  Integers active;
  Integers types;
  Integers groups;
  Integers ids;
  Integers molecules;
  Reals radii;
  Integers special_counts;
  Integers special_partners;
};

/// A `Batch` without its views.
struct Systems {
  /// Negative if there is no batch.
  int count = -1;
  int particles = 0;
  /// Per system, and one more: where its particles start.
  int const* starts = nullptr;
  Box const* boxes = nullptr;
  /// Per particle.
  int const* system_of = nullptr;

  [[nodiscard]] PLESIO_FUNCTION bool given() const { return count >= 0; }
  [[nodiscard]] PLESIO_FUNCTION int size_of(int system) const {
    return starts[system + 1] - starts[system];
  }
};

/// What the caller says that a list was built from.
struct EdgeSources {
  Positions particles;
  std::optional<Positions> queries;
  /// Open in a batch.
  Box box;
  Systems systems;

  [[nodiscard]] Positions const& of_rows() const { return queries ? *queries : particles; }
};

}  // namespace plesio::detail
