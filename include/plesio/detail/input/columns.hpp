#pragma once

// The caller's per-particle arrays with their view types erased, like `Positions`.

#include <cstdint>

#include <plesio/detail/input/positions.hpp>

namespace plesio::detail {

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

}  // namespace plesio::detail
