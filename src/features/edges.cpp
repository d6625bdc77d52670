#include <Kokkos_Core.hpp>
#include <cmath>

#include <plesio/detail/compact.hpp>
#include <plesio/edges.hpp>

#include "engine/list_room.hpp"
#include "engine/phase_clock.hpp"
#include "features/edge_columns.hpp"
#include "geometry/separations.hpp"
#include "kokkos/spaces.hpp"

namespace plesio::detail {
namespace {

/// `lanes` threads share a row of a CSR list.
template <int lanes>
struct WriteEdges {
  Rows rows;
  Separations separations;
  EdgeColumns columns;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    auto const i = static_cast<int>(thread / lanes);
    std::int64_t const first = rows.offsets[i] + thread % lanes;
    std::int64_t const end = rows.offsets[i + 1];
    if (!columns.measures()) {
      for (auto n = first; n < end; n += lanes) write_pair(n, i, rows.indices[n], rows.shift(n));
      return;
    }
    Separations::Row const vector_to(separations, i);
    for (auto n = first; n < end; n += lanes) {
      int const entry = rows.indices[n];
      Shift const shift = rows.shift(n);
      Vector const d = vector_to(entry, shift);
      write_pair(n, i, entry, shift);
      for (int k = 0; k < 3 && columns.vectors.given(); ++k) columns.vectors.store(n, k, d[k]);
      if (columns.distances.given()) columns.distances.store(n, 0, std::sqrt(dot(d, d)));
    }
  }

  KOKKOS_FUNCTION void write_pair(std::int64_t n, int i, int entry, Shift const& shift) const {
    if (columns.i.given()) columns.i.store(n, 0, i);
    if (columns.j.given()) columns.j.store(n, 0, index_of(entry));
    for (int a = 0; a < 3 && columns.shifts.given(); ++a) columns.shifts.store(n, a, shift[a]);
  }
};

template <class ExecutionSpace>
void write_rows(ExecutionSpace const& exec, Rows const& rows, EdgeSources const& sources,
                EdgeColumns const& columns) {
  constexpr int lanes = runs_on_host<ExecutionSpace> ? 1 : 16;
  Separations const separations{sources.queries.value_or(sources.particles), sources.particles,
                                sources.box, sources.systems};
  Kokkos::parallel_for("plesio::edges", range(exec, std::int64_t{rows.size} * lanes),
                       WriteEdges<lanes>{rows, separations, columns});
}

}  // namespace

template <class ExecutionSpace>
void run_edges(ExecutionSpace const& exec, ListOf<ExecutionSpace> const& list,
               EdgeSources const& sources,
               EdgeViews<typename ExecutionSpace::memory_space> const& views) {
  Region const region("plesio::edges");
  EdgeColumns const columns{views.i.column(), views.j.column(), views.shifts.column(),
                            views.vectors.column(), views.distances.column()};
  auto const& storage = Access::storage(list);
  check_edges(columns, sources, storage.scope, list.options().shifts, list.pairs());
  if (list.options().layout == Layout::csr) {
    write_rows(exec, rows_of(storage), sources, columns);
    return;
  }
  auto const copy = compact(exec, list, Entries::whole);
  write_rows(exec, rows_of(copy), sources, columns);
  wait_for(exec);
}

template <class Scalar, class ExecutionSpace>
Edges<Scalar, typename ExecutionSpace::memory_space> make_edges(ExecutionSpace const& exec,
                                                                ListOf<ExecutionSpace> const& list,
                                                                EdgeSources const& sources,
                                                                std::string_view quantities) {
  if (Access::storage(list).pending) {
    throw InvalidInput("the number of edges is not known before Builder::finish");
  }
  auto const unknown = quantities.find_first_not_of("ijSDd");
  if (unknown != std::string_view::npos) {
    throw InvalidInput(
        message("the quantity '", quantities[unknown], "' is none of i, j, S, D and d"));
  }
  Edges<Scalar, typename ExecutionSpace::memory_space> arrays;
  EdgeViews<typename ExecutionSpace::memory_space> views;
  double bytes = 0;
  auto const provide = [&](char letter, auto& array, auto& view, char const* label) {
    if (quantities.find(letter) == std::string_view::npos) return;
    reallocate(exec, array, label, list.pairs());
    view = array;
    bytes += static_cast<double>(array.size() * sizeof *array.data());
  };
  provide('i', arrays.i, views.i, "plesio::edges::i");
  provide('j', arrays.j, views.j, "plesio::edges::j");
  provide('S', arrays.shifts, views.shifts, "plesio::edges::shifts");
  provide('D', arrays.vectors, views.vectors, "plesio::edges::vectors");
  provide('d', arrays.distances, views.distances, "plesio::edges::distances");
  // A device has already taken them from its free memory. The host will once they are filled.
  if (runs_on_host<ExecutionSpace>) check_bytes(exec, "this set of edge arrays", bytes);
  run_edges(exec, list, sources, views);
  wait_for(exec);
  return arrays;
}

#define PLESIO_INSTANTIATE_SCALAR(Space, Scalar)                  \
  template Edges<Scalar, Space::memory_space> make_edges<Scalar>( \
      Space const&, ListOf<Space> const&, EdgeSources const&, std::string_view);
#define PLESIO_INSTANTIATE(Space)                                                 \
  template void run_edges(Space const&, ListOf<Space> const&, EdgeSources const&, \
                          EdgeViews<Space::memory_space> const&);                 \
  PLESIO_INSTANTIATE_SCALAR(Space, float) PLESIO_INSTANTIATE_SCALAR(Space, double)
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
