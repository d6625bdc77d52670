// Sorts rows on a CPU, with the network of `search::bitonic_sort` in vectors.

#include <algorithm>

#include "search/sorting.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

/// Compares each lane with the one whose number differs by `flip`. Of the two, the one with the bit
/// `step` gets the greater key.
HWY_INLINE WordVector exchange(WordVector keys, int flip, int step) {
  IntVector const lane = hn::Iota(Ints(), 0);
  WordVector const others =
      hn::TableLookupLanes(keys, hn::IndicesFromVec(Words(), hn::Xor(lane, splat(flip))));
  return hn::IfThenElse(hn::RebindMask(Words(), hn::TestBit(lane, splat(step))),
                        hn::Max(keys, others), hn::Min(keys, others));
}

/// The steps from `step` down, within one vector.
template <int step>
HWY_INLINE WordVector merge_lanes(WordVector keys) {
  if constexpr (step > 0) keys = merge_lanes<step / 2>(exchange(keys, step, step));
  return keys;
}

template <int run = 1>
HWY_INLINE WordVector sort_lanes(WordVector keys) {
  if constexpr (run < lanes) {
    keys = sort_lanes<2 * run>(merge_lanes<run / 2>(exchange(keys, 2 * run - 1, run)));
  }
  return keys;
}

/// `size` is a multiple of the lanes.
inline void sort_keys(Mask* keys, int size) {
  for (int n = 0; n < size; n += lanes) store(sort_lanes(load(keys + n)), keys + n);
  for (int run = lanes; run < size; run *= 2) {
    for (int step = run; step >= lanes; step /= 2) {
      int const flip = step == run ? 2 * run - lanes : step;
      for (int b = step; b < size; b = (b + lanes) | step) {
        WordVector const low = load(keys + (b ^ flip));
        WordVector const high = step == run ? hn::Reverse(Words(), load(keys + b)) : load(keys + b);
        WordVector const greater = hn::Max(low, high);
        store(hn::Min(low, high), keys + (b ^ flip));
        store(step == run ? hn::Reverse(Words(), greater) : greater, keys + b);
      }
    }
    for (int n = 0; n < size; n += lanes) store(merge_lanes<lanes / 2>(load(keys + n)), keys + n);
  }
}

/// A key is an entry's index, followed by its flag, or by its column if the list has shifts.
class RowSorter {
 public:
  explicit RowSorter(Rows const& rows) : rows_(rows) {}

  void sort(int i) {
    search::RowSegment const row(rows_, i);
    if (row.count < 2) return;
    int* const entries = rows_.indices + row.first;
    if (row.count > most_keys) {
      rows_.shifts != nullptr ? search::heap_sort(row) : sort_in_place(entries, row.count);
      return;
    }
    if (rows_.shifts != nullptr) {
      sort_with_shifts(row, entries);
      return;
    }
    std::transform(entries, entries + row.count, keys_, key_of);
    sort_filled(row.count);
    std::transform(keys_, keys_ + row.count, entries, entry_of);
  }

 private:
  static constexpr int most_keys = 4096;

  static Mask key_of(int entry) { return static_cast<Mask>(entry) << 2U | special_of(entry); }
  static int entry_of(Mask key) { return static_cast<int>(key >> 2U | key << 30U); }

  static void sort_in_place(int* entries, int count) {
    auto* const keys = reinterpret_cast<Mask*>(entries);
    std::transform(entries, entries + count, keys, key_of);
    int const whole = count / lanes * lanes;
    sort_keys(keys, whole);
    for (Mask* rest = keys + whole; rest != keys + count; ++rest) {
      std::rotate(std::upper_bound(keys, rest, *rest), rest, rest + 1);
    }
    std::transform(keys, keys + count, entries, entry_of);
  }

  void sort_filled(int count) {
    store(splat(~Mask{0}), keys_ + count);
    sort_keys(keys_, round_up(count, lanes));
  }

  void sort_with_shifts(search::RowSegment const& row, int* entries) {
    unsigned column_bits = 1;
    while (row.count > 1 << column_bits) ++column_bits;
    int* const shifts = rows_.shifts + 3 * row.first;
    Mask all = 0;
    for (int k = 0; k < row.count; ++k) {
      all |= index_of(entries[k]);
      keys_[k] = static_cast<Mask>(index_of(entries[k])) << column_bits | k;
    }
    if (all >> (32 - column_bits) != 0) {
      search::heap_sort(row);
      return;
    }
    std::copy_n(entries, row.count, entries_);
    std::copy_n(shifts, 3 * row.count, shifts_);
    sort_filled(row.count);
    bool has_repeats = false;
    for (int k = 0; k < row.count; ++k) {
      std::size_t const column = keys_[k] & ((1U << column_bits) - 1);
      entries[k] = entries_[column];
      std::copy_n(shifts_ + 3 * column, 3, shifts + std::ptrdiff_t{3} * k);
      has_repeats |= k > 0 && (keys_[k] ^ keys_[k - 1]) >> column_bits == 0;
    }
    // Several images of one particle must still be ordered by their shifts.
    if (has_repeats) search::heap_sort(row);
  }

  alignas(64) Mask keys_[most_keys + lanes];
  Rows const& rows_;
  int entries_[most_keys];
  int shifts_[3 * most_keys];
};

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
