// Selects the pairs of a `NeighborList`. Its loops are scalar, but have no branch that is hard to
// predict.

#include <plesio/detail/loops/simd/selection.hpp>

#include "geometry/geometry.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

/// Adds the pairs of `size` entries from `start` on to so many that are `taken`, and returns how
/// many there are then. A pair leads in the row of its lower index.
template <class Scalar, class Plain>
int select_entries(ListedRows const& listed, int i, std::int64_t start, int size,
                   Selection<Scalar>& selected, int taken) {
  ListedRow<Plain> const row(listed, i);
  int const* const entries = listed.rows.indices + start;
  auto const take = [&](int k) {
    Pair<> const pair = row.pair(start + k, entries[k]);
    selected.put(taken, pair_cast<Scalar>(pair), pair.j);
    taken += static_cast<int>(row.holds(pair));
  };
  if (!selected.cursor.takes_leaders) {
    for (int k = 0; k < size; ++k) take(k);
    return taken;
  }
  int leaders[staged_points];
  int count = 0;
  for (int k = 0; k < size; ++k) {
    int const j = index_of(entries[k]);
    leaders[count] = k;
    count += static_cast<int>(j > i);
    if (std::is_void_v<Plain> && j == i)
      count += static_cast<int>(geometry::direction(listed.rows.shift(start + k)) > 0);
  }
  for (int n = 0; n < count; ++n) take(leaders[n]);
  return taken;
}

/// On the host, a row is contiguous in either layout.
template <class Scalar, class Plain>
PLESIO_FLATTEN bool select_listed(LoopRows const& source, void* selection) {
  auto& selected = *static_cast<Selection<Scalar>*>(selection);
  auto& [tile, takes_leaders, needs_places, takes_entries, lane, column] = selected.cursor;
  selected.is_described = true;
  std::int64_t const first = tile * compact::tile_size;
  auto const rows = min<std::int64_t>(source.walk.size() - first, compact::tile_size);
  selected.first = selected.end = lane;
  for (int taken = 0; lane < rows && taken < selected.enough; ++lane) {
    int const i = source.walk.row(first + lane);
    int const rest = i >= 0 ? source.listed.rows.counts[i] - column : 0;
    if (rest > 0) {
      taken = select_entries<Scalar, Plain>(source.listed, i, source.listed.rows.at(i, column),
                                            min(rest, +staged_points), selected, taken);
    }
    selected.ends[selected.end++] = taken;
    column = rest > staged_points ? column + staged_points : 0;
    if (column > 0) break;
  }
  return selected.end > selected.first;
}

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
