#pragma once

#include <cstdint>

#include <plesio/detail/arithmetic.hpp>

namespace plesio::detail {

/// A bit for each entry of a list, which says whether a selection from it keeps the entry.
struct KeepMask {
  static constexpr int word_size = 32;

  std::uint32_t* words;
  /// Per row, how many bits are set.
  int* counts;
  /// Those of the marked list; null if it is padded.
  std::int64_t const* offsets;
  int rows;

  /// The word that holds the bit of row `i`'s `column`.
  [[nodiscard]] PLESIO_FUNCTION std::uint32_t& word(int i, int column) const {
    std::int64_t const n = column / word_size;
    return words[offsets != nullptr ? offsets[i] / word_size + i + n : n * rows + i];
  }

  /// Marks row `i` of so many entries. `bits(first, size)` gives so many marks from `first` on.
  template <class Bits>
  PLESIO_FUNCTION void mark(int i, int count, Bits const& bits) const {
    int kept = 0;
    for (int first = 0, rest = count; rest > 0; first += word_size, rest -= word_size) {
      kept += count_bits(word(i, first) = bits(first, rest < word_size ? rest : +word_size));
    }
    counts[i] = kept;
  }
};

/// A predicate is the caller's code, so its kernel cannot be compiled into the library.
template <class List, class Predicate>
struct MarkByPredicate {
  KeepMask marks;
  List list;
  Predicate keep;

  PLESIO_FUNCTION void operator()(std::int64_t n) const {
    int const i = static_cast<int>(n);
    marks.mark(i, list.count(i), [&](int first, int size) {
      std::uint32_t bits = 0;
      for (int k = 0; k < size; ++k) bits |= keep(i, list(i, first + k)) ? 1U << k : 0;
      return bits;
    });
  }
};

}  // namespace plesio::detail
