#pragma once

// Asks a CPU for memory that it will soon need.

#include <cstdint>

#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/input/erased.hpp>

namespace plesio::detail {
inline namespace base {

inline constexpr int cache_line_bytes = 64;

inline void prefetch(void const* address) {
  __builtin_prefetch(address);
  // GCC drops the calls of a function that does nothing else.
  asm volatile("");
}

inline void prefetch(void const* address, int bytes) {
  auto const* const first = static_cast<char const*>(address);
  for (int byte = 0; byte < bytes - 1; byte += cache_line_bytes) prefetch(first + byte);
  if (bytes > 0) prefetch(first + bytes - 1);
}

inline void prefetch(Positions const& positions, int i) {
  prefetch(static_cast<char const*>(positions.data) +
           positions.start_of(i) * (positions.is_double ? 8 : 4));
}

/// The start of row `i`, if the table is given and its rows have no gaps.
template <class Narrow, class Wide>
void prefetch(Column<Narrow, Wide> const& table, int i) {
  if (!table.given() || table.column_stride != 1) return;
  int const bytes = table.is_wide ? sizeof(Wide) : sizeof(Narrow);
  char const* const row = static_cast<char const*>(table.data) + i * table.row_stride * bytes;
  prefetch(row, min(table.columns, 8 * cache_line_bytes / bytes) * bytes);
}

}  // namespace base
}  // namespace plesio::detail
