#pragma once

// Portable kernels that divide rows into owned and ghost neighbors, and that list rows.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "search/common_kernels.hpp"
#include "search/sorting.hpp"

namespace plesio::detail::portable {

/// Leaves a row that is already divided, such as a sorted one, as it is.
struct SplitRow {
  Rows rows;
  int owned;
  int* inner_counts;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, int i) const {
    search::RowSegment const row(rows, i);
    auto const is_owned = [&](int k) { return index_of(rows.indices[row.at(k)]) < owned; };
    int inner = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, row.count), [&](int k, int& sum) { sum += is_owned(k); },
        inner);
    Kokkos::single(Kokkos::PerThread(team), [&] {
      inner_counts[i] = inner;
      for (int back = inner, front = 0; back < row.count; ++back) {
        if (!is_owned(back)) continue;
        while (is_owned(front)) ++front;
        row.swap(front, back);
      }
    });
  }
};

/// The series whose scan lists rows.
struct ChosenRows {
  search::RowListing list;

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return list.size; }

  [[nodiscard]] KOKKOS_FUNCTION int value(std::int64_t i) const {
    return static_cast<int>(list.attributes != nullptr ? list.attributes[i].key.active
                                                       : list.inner_counts[i] < list.counts[i]);
  }

  KOKKOS_FUNCTION void store(std::int64_t i, std::int64_t before) const {
    if (i == list.size) {
      *list.total = static_cast<int>(before);
    } else if (value(i) != 0) {
      list.listed[before] = static_cast<int>(i);
    } else {
      list.listed[list.size - 1 - (i - before)] = -1;
    }
  }
};

}  // namespace plesio::detail::portable
