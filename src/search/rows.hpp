#pragma once

#include <plesio/detail/list/rows.hpp>

#include "rules/pair_test.hpp"
#include "search/report.hpp"

namespace plesio::detail::search {

/// A column-major table has a multiple of this many rows and columns: one cache line of indices.
inline constexpr int table_block = 32;

constexpr int entry_bytes(bool shifts) { return shifts ? 16 : 4; }

/// The columns of each row that one search fills. Each search of a build goes on from the last.
struct RowPart {
  /// Null for the first search.
  int const* begins;
  int const* ends;

  [[nodiscard]] PLESIO_FUNCTION bool is_first() const { return begins == nullptr; }
  [[nodiscard]] PLESIO_FUNCTION int begin(int i) const { return is_first() ? 0 : begins[i]; }
  [[nodiscard]] PLESIO_FUNCTION int size(int i) const { return ends[i] - begin(i); }
};

}  // namespace plesio::detail::search
