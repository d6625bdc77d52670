#pragma once

// The rows of a `NeighborList` as the kernels of row_sums.hpp take them.

#include <climits>
#include <cstdint>

#include <plesio/detail/list/list_state.hpp>
#include <plesio/detail/list/listed_rows.hpp>
#include <plesio/schedule.hpp>

namespace plesio::detail {

/// The entries of a row that one thread takes: from the `first` on, one out of each `step`.
struct Share {
  int first = 0;
  int step = 1;
  /// Whether it counts from the row's start, even if the loop is over a later part.
  bool is_whole = false;
};

/// A pair, and the points of its two particles.
template <class Scalar>
struct PlacedPair : Pair<Scalar> {
  int own;
  int other;
};

/// See `DataArray`.
template <class Scalar>
PLESIO_FUNCTION int place_of_neighbor(Pair<Scalar> const& pair) {
  return pair.j;
}
template <class Scalar>
PLESIO_FUNCTION int place_of_neighbor(PlacedPair<Scalar> const& pair) {
  return pair.other;
}

/// Numbers for the entries of one row, which no other row has.
struct EntryNumbers {
  std::int64_t first;
  std::int64_t step;
};

/// The rows and columns that a loop visits.
struct RowWalk {
  static constexpr bool can_share = true;

  Rows rows;
  /// So many rows, which are those that are `chosen` unless that is null.
  int count;
  int const* chosen;
  /// Per row. Null stands for zeros.
  int const* begins;
  int const* ends;
  GraphGuard guard;

  [[nodiscard]] PLESIO_FUNCTION std::int64_t size() const { return count; }
  [[nodiscard]] PLESIO_FUNCTION int row(std::int64_t n) const {
    if (!guard.admits(n == 0)) return -1;
    return chosen != nullptr ? chosen[n] : static_cast<int>(n);
  }
  [[nodiscard]] PLESIO_FUNCTION int begin(int i) const { return begins != nullptr ? begins[i] : 0; }
  [[nodiscard]] PLESIO_FUNCTION int entries(int i) const { return ends[i] - begin(i); }

  [[nodiscard]] PLESIO_FUNCTION static int place_of_row(std::int64_t /*n*/, int i) { return i; }
  [[nodiscard]] PLESIO_FUNCTION EntryNumbers entry_numbers(std::int64_t /*n*/, int i) const {
    return {rows.at(i, 0), rows.column_stride};
  }

  /// Calls `visit(place, entry, column)` for a share of row `i`, for as long as it returns true.
  template <class Visit>
  PLESIO_FUNCTION void for_entries(int i, Share share, Visit const& visit) const {
    int const last = ends[i] - 1;
    int k = (share.is_whole ? 0 : begin(i)) + share.first;
    if (k > last) return;
    int const* place = rows.indices + rows.at(i, k);
    std::int64_t const step = rows.column_stride * share.step;
    // The next entry is on its way while this one is visited.
    for (int next = *place;; k += share.step, place += step) {
      int const entry = next;
      bool const more = last - k >= share.step;
      if (more) next = place[step];
      if (!visit(place - rows.indices, entry, k) || !more) return;
    }
  }
};

struct Entry {
  int i;
  Neighbor neighbor;
};

/// Its items are all the entries.
struct EntryRows : RowWalk {
  using Item = Entry;

  template <class Visit>
  PLESIO_FUNCTION void for_items(std::int64_t /*n*/, int i, Share share, Visit const& visit) const {
    for_entries(i, share, [&](std::int64_t place, int entry, int k) {
      return visit(Entry{i, {index_of(entry), special_of(entry), rows.shift(place), k}});
    });
  }
};

/// Its items are the pairs that are within their cutoff. See `ListedRow` for `Plain`.
template <class Scalar, class Plain = void>
struct PairRows : RowWalk {
  using Item = Pair<Scalar>;

  ListedRows listed;

  template <class Visit>
  PLESIO_FUNCTION void for_items(std::int64_t /*n*/, int i, Share share, Visit const& visit) const {
    ListedRow<Plain> const own(listed, i);
    for_entries(i, share, [&](std::int64_t place, int entry, int /*column*/) {
      Pair<> const pair = own.pair(place, entry);
      return !own.holds(pair) || visit(pair_cast<Scalar>(pair));
    });
  }
};

/// Who works on which rows.
struct RowPlan {
  /// The threads that share a row of up to `longest` entries. A team takes each longer one.
  int lanes = 1;
  int longest = INT_MAX;
};

/// The plan for `list` on a device that runs so many threads at once, or 0 for the host. Unless the
/// schedule asks for it, threads share a row only if they `may_share`. Throws `InvalidInput` if the
/// schedule does not suit the list.
RowPlan plan_rows(ListState const& list, Schedule const& wanted, int device_threads,
                  bool may_share);

/// Throws `InvalidInput` for a half list, which does not suit the `loop`.
void check_is_full(Options const& options, char const* loop);

}  // namespace plesio::detail
