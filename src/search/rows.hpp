#pragma once

#include <cstdint>

#include <plesio/triple.hpp>

namespace plesio::detail {

/// A column-major table has a multiple of this many rows and columns: one cache line of indices.
inline constexpr int table_block = 32;

/// The value of a padded table's unused entries.
inline constexpr int no_neighbor = -1;

constexpr int entry_bytes(bool shifts) { return shifts ? 16 : 4; }

/// Where kernels write a list, in either layout.
struct Rows {
  int size;
  int* counts;
  std::int64_t* offsets;  ///< Null if padded.
  int* indices;
  int* shifts;  ///< Null unless shifts are stored.

  /// CSR: the entries that fit in all. Padded: the entries that fit in a row.
  std::int64_t capacity;

  std::int64_t table_rows;
  std::int64_t row_stride;
  std::int64_t column_stride;
  std::int64_t shift_entry_stride;
  std::int64_t shift_axis_stride;

  [[nodiscard]] PLESIO_FUNCTION bool padded() const { return offsets == nullptr; }

  /// The place of entry `k` of row `i`.
  [[nodiscard]] PLESIO_FUNCTION std::int64_t at(std::int64_t i, std::int64_t k) const {
    return padded() ? i * row_stride + k * column_stride : offsets[i] + k;
  }

  /// Whether a fill may start. A padded one always may, and drops what does not fit a row.
  [[nodiscard]] PLESIO_FUNCTION bool can_fill(std::int64_t pairs) const {
    return padded() || pairs <= capacity;
  }

  [[nodiscard]] PLESIO_FUNCTION bool holds(std::int64_t pairs, int max_count) const {
    return (padded() ? max_count : pairs) <= capacity;
  }

  [[nodiscard]] PLESIO_FUNCTION bool has_column(int k) const { return k < capacity; }

  PLESIO_FUNCTION void store(std::int64_t place, int j, Shift const& shift) const {
    indices[place] = j;
    if (shifts == nullptr) return;
    for (int a = 0; a < 3; ++a) shift_component(place, a) = shift[a];
  }

  [[nodiscard]] PLESIO_FUNCTION Shift shift(std::int64_t place) const {
    if (shifts == nullptr) return {};
    return {shift_component(place, 0), shift_component(place, 1), shift_component(place, 2)};
  }

 private:
  [[nodiscard]] PLESIO_FUNCTION int& shift_component(std::int64_t place, int axis) const {
    return shifts[place * shift_entry_stride + axis * shift_axis_stride];
  }
};

}  // namespace plesio::detail
