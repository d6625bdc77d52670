#pragma once

// A list as a graph or matrix of Kokkos Kernels, which your program links itself.

#include <KokkosSparse_CrsMatrix.hpp>
#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/list/csr_copy.hpp>
#include <plesio/traversal.hpp>

namespace plesio {

template <class Scalar, class ExecutionSpace = Kokkos::DefaultExecutionSpace>
using CrsMatrix =
    KokkosSparse::CrsMatrix<Scalar, int,
                            Kokkos::Device<ExecutionSpace, typename ExecutionSpace::memory_space>,
                            void, std::int64_t>;

template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
using CrsGraph = typename CrsMatrix<double, ExecutionSpace>::StaticCrsGraphType;

namespace detail {

template <class Values, class Offsets, class Function>
struct WriteValue {
  Values values;
  Offsets offsets;
  Function value;

  KOKKOS_FUNCTION void operator()(int i, Neighbor const& neighbor) const {
    values(offsets(i) + neighbor.column) = value(i, neighbor);
  }
};

}  // namespace detail

/// The rows of `list` as a graph. It shares the memory of a CSR list, and lasts until the next
/// rebuild. A list that is padded, has flags, or awaits `Builder::finish` is copied instead, which
/// waits for `exec`, as does any list of fixed capacity. With shifts, a row may name a particle
/// more than once. Throws `InvalidInput` if the list's overflow flag is set.
template <class ExecutionSpace>
[[nodiscard]] CrsGraph<ExecutionSpace> crs_graph(ExecutionSpace const& exec,
                                                 ListOf<ExecutionSpace> const& list) {
  auto const& storage = detail::Access::storage(list);
  if (list.offsets().size() > 0 && !storage.shape.has_flags && !storage.pending) {
    Kokkos::pair<std::int64_t, std::int64_t> const used(0, detail::current_pairs(exec, list));
    return {Kokkos::subview(storage.indices, used), list.offsets()};
  }
  auto const copy = detail::csr_copy(exec, list, detail::Entries::bare_indices);
  return {copy.indices, copy.offsets};
}

/// That graph as a `list.size()` by `list.particles()` matrix, with `value(i, Neighbor)` called in
/// a kernel for each entry. Only the values are allocated.
template <class Scalar = double, class ExecutionSpace, class Function>
[[nodiscard]] CrsMatrix<Scalar, ExecutionSpace> crs_matrix(ExecutionSpace const& exec,
                                                           ListOf<ExecutionSpace> const& list,
                                                           Function const& value) {
  using Values = typename CrsMatrix<Scalar, ExecutionSpace>::values_type;
  auto const graph = crs_graph(exec, list);
  auto const values = detail::allocate<Values>(exec, "plesio::values", graph.entries.extent(0));
  using Offsets = typename CrsGraph<ExecutionSpace>::row_map_type;
  for_each_pair(exec, list,
                detail::WriteValue<Values, Offsets, Function>{values, graph.row_map, value});
  return {"plesio::matrix", list.particles(), values, graph};
}

}  // namespace plesio
