#pragma once

// A predicate is the caller's code, so its kernel cannot be compiled into the library. It leaves a
// bit for each entry of a list, and the library keeps the entries whose bits are set.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/bits.hpp>
#include <plesio/detail/kokkos_bridge.hpp>

namespace plesio::detail {

struct Marks {
  static constexpr int word_size = 32;

  std::uint32_t* words;
  /// Per row, how many are set.
  int* counts;
  /// Those of the marked list; null if it is padded.
  std::int64_t const* offsets;
  int rows;

  /// The marks of row `i` from `column` on, which is a multiple of the word size.
  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t& word(int i, int column) const {
    std::int64_t const n = column / word_size;
    return words[offsets != nullptr ? offsets[i] / word_size + i + n : n * rows + i];
  }
};

/// `row_test(i)` gives an object with row `i`'s `count()`, and `word(first, size)`: the marks of so
/// many entries from column `first` on. Even in CSR a thread per row beats lanes that merge their
/// bits.
template <class RowTest>
struct MarkRow {
  Marks marks;
  RowTest row_test;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    int const i = static_cast<int>(n);
    auto const test = row_test(i);
    int kept = 0;
    for (int first = 0, rest = test.count(); rest > 0;
         first += Marks::word_size, rest -= Marks::word_size) {
      std::uint32_t const word =
          test.word(first, rest < Marks::word_size ? rest : +Marks::word_size);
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
void mark_pairs(ExecutionSpace const& exec, Marks const& marks, RowTest const& row_test) {
  Kokkos::parallel_for("plesio::mark", range(exec, marks.rows), MarkRow<RowTest>{marks, row_test});
}

}  // namespace plesio::detail
