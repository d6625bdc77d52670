#pragma once

// A predicate is the caller's code, so its kernel cannot be compiled into the library. It leaves a
// bit for each entry of a list, and the library keeps the entries whose bits are set.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/bits.hpp>
#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/detail/list/keep_mask.hpp>

namespace plesio::detail {

/// `row_test(i)` gives an object with row `i`'s `count()`, and `word(first, size)`: the marks of so
/// many entries from column `first` on. Even in CSR a thread per row beats lanes that merge their
/// bits.
template <class RowTest>
struct MarkRow {
  KeepMask marks;
  RowTest row_test;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    int const i = static_cast<int>(n);
    auto const test = row_test(i);
    int kept = 0;
    for (int first = 0, rest = test.count(); rest > 0;
         first += KeepMask::word_size, rest -= KeepMask::word_size) {
      std::uint32_t const word =
          test.word(first, rest < KeepMask::word_size ? rest : +KeepMask::word_size);
      marks.word(i, first) = word;
      kept += count_bits(word);
    }
    marks.counts[i] = kept;
  }
};

/// A predicate of `(i, Neighbor)` as a test of rows.
template <class List, class Predicate>
struct ByPredicate {
  List list;
  Predicate keep;

  struct Test {
    ByPredicate const& all;
    int i;

    [[nodiscard]] KOKKOS_FUNCTION int count() const { return all.list.count(i); }

    [[nodiscard]] KOKKOS_FUNCTION std::uint32_t word(int first, unsigned size) const {
      std::uint32_t bits = 0;
      for (unsigned k = 0; k < size; ++k) {
        if (all.keep(i, all.list(i, first + k))) bits |= 1U << k;
      }
      return bits;
    }
  };

  KOKKOS_FUNCTION Test operator()(int i) const { return {*this, i}; }
};

template <class ExecutionSpace, class RowTest>
void mark_pairs(ExecutionSpace const& exec, KeepMask const& marks, RowTest const& row_test) {
  Kokkos::parallel_for("plesio::mark", range(exec, marks.rows), MarkRow<RowTest>{marks, row_test});
}

}  // namespace plesio::detail
