#pragma once

#include <cstdint>

#include <plesio/triple.hpp>

namespace plesio::detail {

/// What stands for a pair that a row does not hold, and pads a table.
inline constexpr int no_neighbor = -1;

struct ListTotals {
  std::int64_t pairs;
  int max_count;
};

/// Where a list's entries are, in either layout.
struct Rows {
  int size;
  int* counts;
  std::int64_t* offsets;  ///< Null if padded.
  int* indices;
  int* shifts;  ///< Null unless shifts are stored.

  /// CSR: the entries that fit in all. Padded: the entries that fit in a row.
  std::int64_t capacity;

  /// The rows of a table that a build must write, if only with padding.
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

  [[nodiscard]] PLESIO_FUNCTION bool holds(ListTotals const& totals) const {
    return (padded() ? totals.max_count : totals.pairs) <= capacity;
  }

  PLESIO_FUNCTION void store(std::int64_t place, int entry, Shift const& shift) const {
    indices[place] = entry;
    if (shifts == nullptr) return;
    for (int a = 0; a < 3; ++a) shift_component(place, a) = shift[a];
  }

  [[nodiscard]] PLESIO_FUNCTION Shift shift(std::int64_t place) const {
    if (shifts == nullptr) return {};
    return {shift_component(place, 0), shift_component(place, 1), shift_component(place, 2)};
  }

  /// Pads a table's row `i` from `column` on.
  PLESIO_FUNCTION void pad(std::int64_t i, int column) const {
    for (; column < capacity; ++column) store(at(i, column), no_neighbor, {});
  }

 private:
  [[nodiscard]] PLESIO_FUNCTION int& shift_component(std::int64_t place, int axis) const {
    return shifts[place * shift_entry_stride + axis * shift_axis_stride];
  }
};

}  // namespace plesio::detail
