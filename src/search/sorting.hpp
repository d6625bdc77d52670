#pragma once

// Sorting in place, by one thread or by a team. A *segment* has `size()`, and `less(a, b)` and
// `swap(a, b)` on its own positions.

#include <cstdint>

#include <plesio/neighbor.hpp>

#include "search/search_args.hpp"

namespace plesio::detail::search {

template <class Segment>
PLESIO_FUNCTION void sift_down(Segment const& segment, int root, int size) {
  while (root < size / 2) {
    int child = 2 * root + 1;
    if (child + 1 < size && segment.less(child, child + 1)) ++child;
    if (!segment.less(root, child)) return;
    segment.swap(root, child);
    root = child;
  }
}

template <class Segment>
PLESIO_FUNCTION void heap_sort(Segment const& segment) {
  int sorted = 1;
  while (sorted < segment.size() && !segment.less(sorted, sorted - 1)) ++sorted;
  if (sorted >= segment.size()) return;
  for (int root = segment.size() / 2 - 1; root >= 0; --root) {
    sift_down(segment, root, segment.size());
  }
  for (int size = segment.size() - 1; size > 0; --size) {
    segment.swap(0, size);
    sift_down(segment, 0, size);
  }
}

/// Some `workers` do one `step` of merging sorted runs of the length `run`. This is the form of the
/// network in which every comparison puts the lesser element first, so that a size that is no power
/// of two just skips the partners beyond the end.
template <class Segment>
PLESIO_FUNCTION void bitonic_step(Segment const& segment, unsigned run, unsigned step, int worker,
                                  int workers) {
  auto const size = static_cast<unsigned>(segment.size());
  unsigned const flip = step == run ? 2 * run - 1 : step;
  unsigned const comparisons = ((size / 2) | (step - 1)) + 1;
  for (unsigned n = worker; n < comparisons; n += workers) {
    unsigned const a = 2 * n - (n & (step - 1));  // `n` with a zero put in at the step's bit.
    unsigned const b = a ^ flip;
    if (b < size && segment.less(b, a)) segment.swap(a, b);
  }
}

/// Some `workers` sort together, and wait for each other in `barrier()`.
template <class Segment, class Barrier>
PLESIO_FUNCTION void bitonic_sort(Segment const& segment, int worker, int workers,
                                  Barrier const& barrier) {
  auto const size = static_cast<unsigned>(segment.size());
  for (unsigned run = 1; run < size; run *= 2) {
    for (unsigned step = run; step > 0; step /= 2) {
      bitonic_step(segment, run, step, worker, workers);
      barrier();
    }
  }
}

/// Ints in memory, ordered by `Less`.
template <class Less>
struct IntSegment {
  int* values;
  int count;
  Less precedes;

  [[nodiscard]] PLESIO_FUNCTION int size() const { return count; }
  [[nodiscard]] PLESIO_FUNCTION bool less(std::int64_t a, std::int64_t b) const {
    return precedes(values[a], values[b]);
  }
  PLESIO_FUNCTION void swap(std::int64_t a, std::int64_t b) const {
    int const kept = values[a];
    values[a] = values[b];
    values[b] = kept;
  }
};

/// The order of indices, and of entries that may have flags.
struct ByIndex {
  PLESIO_FUNCTION bool operator()(int a, int b) const { return index_of(a) < index_of(b); }
};

/// The order of sorted rows: by index, and then by shift.
PLESIO_FUNCTION bool entry_precedes(int entry, Shift const& s, int other, Shift const& other_s) {
  if (index_of(entry) != index_of(other)) return index_of(entry) < index_of(other);
  return geometry::direction({s[0] - other_s[0], s[1] - other_s[1], s[2] - other_s[2]}) < 0;
}

/// One row where the list keeps it, with its shifts.
struct RowSegment {
  Rows const& rows;
  std::int64_t first;
  int count;

  PLESIO_FUNCTION RowSegment(Rows const& all, int i)
      : rows(all), first(all.at(i, 0)), count(all.counts[i]) {}

  [[nodiscard]] PLESIO_FUNCTION int size() const { return count; }
  [[nodiscard]] PLESIO_FUNCTION std::int64_t at(std::int64_t k) const {
    return first + k * rows.column_stride;
  }
  [[nodiscard]] PLESIO_FUNCTION bool less(std::int64_t a, std::int64_t b) const {
    return entry_precedes(rows.indices[at(a)], rows.shift(at(a)), rows.indices[at(b)],
                          rows.shift(at(b)));
  }
  PLESIO_FUNCTION void swap(std::int64_t a, std::int64_t b) const {
    int const entry = rows.indices[at(a)];
    Shift const shift = rows.shift(at(a));
    rows.store(at(a), rows.indices[at(b)], rows.shift(at(b)));
    rows.store(at(b), entry, shift);
  }
};

}  // namespace plesio::detail::search
