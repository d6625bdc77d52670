#pragma once

#include <climits>
#include <cstdint>

#include "search/rows.hpp"

namespace plesio::detail {

/// Where a search puts its rows. A warp finds one row at a time, and in a column-major table each
/// of its entries would dirty a sector of its own. So the search stores each block of 32 rows by 32
/// columns transposed, a line per row, and `transpose_table` then turns the blocks in place.
/// CSR is the special case in which a row's lines follow each other.
class RowWriter {
 public:
  __device__ explicit RowWriter(Rows const& rows)
      : line_stride_(rows.padded() ? table_block * rows.table_rows : table_block),
        columns_(rows.padded() ? static_cast<int>(rows.capacity) : INT_MAX) {}

  /// The place of the first entry of row `i`.
  __device__ static std::int64_t start(Rows const& rows, int i) {
    if (!rows.padded()) return rows.offsets[i];
    return i % table_block * rows.table_rows + (i - i % table_block);
  }

  __device__ std::int64_t at(std::int64_t start, unsigned column) const {
    return start + column / table_block * line_stride_ + column % table_block;
  }

  /// The distance between places that are 32 columns apart.
  __device__ std::int64_t line_stride() const { return line_stride_; }

  /// The columns that a row has room for.
  __device__ int columns() const { return columns_; }

 private:
  std::int64_t line_stride_;
  int columns_;
};

}  // namespace plesio::detail
