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

  PLESIO_FUNCTION Vector operator()(int i) const {
    return is_double ? read<double>(i) : read<float>(i);
  }

 private:
  template <class Scalar>
  [[nodiscard]] PLESIO_FUNCTION Vector read(int i) const {
    auto const* x = static_cast<Scalar const*>(data) + i * particle_stride;
    return {x[0], x[axis_stride], x[2 * axis_stride]};
  }
};

/// Throws `InvalidInput` unless a view of these extents can hold positions.
void check_position_extents(std::uint64_t rows, std::uint64_t columns);

}  // namespace plesio::detail
