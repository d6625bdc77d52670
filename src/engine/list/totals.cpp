#include "engine/list/totals.hpp"

#include <climits>

#include <plesio/error.hpp>

namespace plesio::detail::engine {
namespace {

Totals read_totals(Stream const& stream, ListSnapshot const& list, bool may_be_emptied) {
  if (!list.has_fixed_capacity()) return list.state.totals;
  Outcome const outcome = stream.read(list.outcome());
  bool const is_reported = outcome.needed == 0 && outcome.error_code == 0;
  if (outcome.emptied && !(may_be_emptied && is_reported)) {
    throw InvalidInput(
        "the list is empty because its last build overflowed or met a bad value: call "
        "Builder::finish, and build again");
  }
  return applicable_totals(list.state, outcome.totals);
}

}  // namespace

Totals current_totals(Stream const& stream, ListSnapshot const& list) {
  return read_totals(stream, list, true);
}

Totals totals_of_whole_list(Stream const& stream, ListSnapshot const& list) {
  return read_totals(stream, list, false);
}

Totals applicable_totals(ListState const& state, Totals recorded) {
  if (!state.shape.has_active) recorded.active_rows = 0;
  if (!state.options.split) recorded.border_rows = 0;
  return recorded;
}

Totals upper_bounds(ListSnapshot const& list) {
  Rows const rows = list.rows();
  return applicable_totals(list.state, {rows.padded() ? rows.size * rows.capacity : rows.capacity,
                                        static_cast<int>(min<std::int64_t>(rows.capacity, INT_MAX)),
                                        rows.size, rows.size});
}

}  // namespace plesio::detail::engine
