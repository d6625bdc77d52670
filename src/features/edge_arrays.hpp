#pragma once

#include <string_view>

#include <plesio/edges.hpp>

#include "search/edge_columns.hpp"
#include "spaces/views.hpp"

namespace plesio::detail::features {

/// Throws `InvalidInput` unless all `quantities` are among the `known`.
inline void check_quantities(std::string_view quantities, std::string_view known,
                             char const* in_words) {
  auto const unknown = quantities.find_first_not_of(known);
  if (unknown == std::string_view::npos) return;
  throw InvalidInput(message("the quantity '", quantities[unknown], "' is none of ", in_words));
}

template <class MemorySpace>
EdgeColumns columns_of(EdgeViews<MemorySpace> const& views) {
  return {views.i.column(), views.j.column(), views.shifts.column(), views.vectors.column(),
          views.distances.column()};
}

/// Allocates those of the `arrays` that `quantities` names, for so many `pairs`.
template <class ExecutionSpace, class Scalar, class MemorySpace>
EdgeViews<MemorySpace> allocate_edges(ExecutionSpace const& exec,
                                      Edges<Scalar, MemorySpace>& arrays,
                                      std::string_view quantities, std::int64_t pairs) {
  EdgeViews<MemorySpace> views;
  auto const wants = [&](char letter) { return quantities.find(letter) != std::string_view::npos; };
  auto const each_array = [&](auto const& visit) {
    if (wants('i')) visit(arrays.i, views.i, "plesio::edges::i", 1);
    if (wants('j')) visit(arrays.j, views.j, "plesio::edges::j", 1);
    if (wants('S')) visit(arrays.shifts, views.shifts, "plesio::edges::shifts", 3);
    if (wants('D')) visit(arrays.vectors, views.vectors, "plesio::edges::vectors", 3);
    if (wants('d')) visit(arrays.distances, views.distances, "plesio::edges::distances", 1);
  };
  double bytes = 0;
  each_array([&](auto& array, auto& /*view*/, char const* /*label*/, int width) {
    bytes += static_cast<double>(pairs * width * sizeof *array.data());
  });
  check_bytes(spaces::SpaceAllocator(exec), "this set of edge arrays", bytes);
  each_array([&](auto& array, auto& view, char const* label, int /*width*/) {
    spaces::reallocate(exec, array, label, pairs);
    view = array;
  });
  return views;
}

}  // namespace plesio::detail::features
