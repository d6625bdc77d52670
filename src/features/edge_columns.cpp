#include "features/edge_columns.hpp"

#include <plesio/detail/arithmetic.hpp>
#include <plesio/error.hpp>

#include "base/message.hpp"
#include "rules/check_input.hpp"

namespace plesio::detail::features {
namespace {

template <class Column>
void check_view(char const* name, Column const& column, std::int64_t pairs, int width = 0) {
  if (!column.given()) return;
  if (column.rows < pairs) {
    throw InvalidInput(message("EdgeViews::", name, " has room for ", column.rows,
                               " edges, but the list has ", pairs));
  }
  if (pairs > 0 && column.columns != width) {
    throw InvalidInput(
        message("EdgeViews::", name, " has ", column.columns, " columns, but needs ", width));
  }
}

}  // namespace

void check_edges(EdgeColumns const& columns, EdgeSources const& sources, ListShape const& shape,
                 bool shifts, std::int64_t pairs) {
  if (columns.measures() || columns.shifts.given()) {
    if (!shifts && (shape.is_batch || periodic_vectors(sources.box) != Triple<Vector>{})) {
      throw InvalidInput(
          "shifts, vectors and distances in a periodic box or a batch need a list with shifts");
    }
  }
  if (columns.measures()) rules::check_sources(shape, sources);
  check_view("i", columns.i, pairs);
  check_view("j", columns.j, pairs);
  check_view("shifts", columns.shifts, pairs, 3);
  check_view("vectors", columns.vectors, pairs, 3);
  check_view("distances", columns.distances, pairs);
}

}  // namespace plesio::detail::features
