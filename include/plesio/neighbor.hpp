#pragma once

#include <plesio/triple.hpp>

namespace plesio {

/// An entry of a list's plain views is an index, with the level of a flagged special partner in
/// bits 30 and 31, as in LAMMPS.
[[nodiscard]] PLESIO_FUNCTION constexpr int index_of(int entry) { return entry & 0x3FFFFFFF; }
[[nodiscard]] PLESIO_FUNCTION constexpr int special_of(int entry) {
  return static_cast<int>(static_cast<unsigned>(entry) >> 30U);
}

/// One entry of a row.
struct Neighbor {
  int index;
  /// 1, 2 or 3 for a flagged 1-2, 1-3 or 1-4 partner, and otherwise 0.
  int special;
  /// Zero unless the list has shifts.
  Shift shift;
  /// Its place in the row, for data that you keep per pair.
  int column;
};

}  // namespace plesio
