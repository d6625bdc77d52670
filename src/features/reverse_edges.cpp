#include <Kokkos_Core.hpp>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/list/csr_copy.hpp>
#include <plesio/edges.hpp>

#include "engine/list/buffer_list.hpp"
#include "features/list_views.hpp"
#include "spaces/spaces.hpp"

namespace plesio {
namespace detail {
namespace {

/// A hash table of each row's columns, twice as long as the row.
struct ColumnTables {
  static constexpr int none = -1;

  Rows rows;
  int* columns;

  /// Where row `i` has the entry (j, S), or else where that would go. The row is not empty.
  [[nodiscard]] KOKKOS_FUNCTION int& place(int i, int j, Shift const& shift) const {
    std::int64_t const first = rows.offsets[i];
    auto const size = 2 * static_cast<std::uint64_t>(rows.counts[i]);
    std::uint32_t hash = hash_of(j);
    for (int const component : shift.values) hash = hash_of(std::int64_t{hash} + component);
    for (std::uint64_t n = hash * size >> 32U;; n = n + 1 < size ? n + 1 : 0) {
      int& column = columns[2 * first + n];
      if (column == none ||
          (index_of(rows.indices[first + column]) == j && rows.shift(first + column) == shift)) {
        return column;
      }
    }
  }
};

struct EnterColumns {
  ColumnTables tables;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    Rows const& rows = tables.rows;
    std::int64_t const first = rows.offsets[i];
    for (std::int64_t n = 2 * first; n < 2 * rows.offsets[i + 1]; ++n) {
      tables.columns[n] = ColumnTables::none;
    }
    for (int k = 0; k < rows.counts[i]; ++k) {
      tables.place(i, index_of(rows.indices[first + k]), rows.shift(first + k)) = k;
    }
  }
};

struct FindReverses {
  ColumnTables tables;
  std::int64_t* reverses;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    Rows const& rows = tables.rows;
    for (std::int64_t n = rows.offsets[i]; n < rows.offsets[i + 1]; ++n) {
      int const j = index_of(rows.indices[n]);
      bool const has_row = j < rows.size && rows.counts[j] > 0;
      int const column = has_row ? tables.place(j, i, -rows.shift(n)) : ColumnTables::none;
      reverses[n] = column == ColumnTables::none ? -1 : rows.offsets[j] + column;
    }
  }
};

}  // namespace
}  // namespace detail

template <class ExecutionSpace>
Kokkos::View<std::int64_t*, typename ExecutionSpace::memory_space> reverse_edges(
    ExecutionSpace const& exec, ListOf<ExecutionSpace> const& list) {
  using MemorySpace = typename ExecutionSpace::memory_space;
  using namespace detail;
  engine::ListSnapshot source = features::snapshot_of(Access::storage(list));
  if (source.state.shape.has_queries) {
    throw InvalidInput("an edge of a query has no reverse, because particles have no rows");
  }
  std::int64_t const pairs = current_pairs(exec, list);
  Context const context = spaces::context_of(exec);
  engine::BufferList copy(*context.allocator);
  if (list.options().layout != Layout::csr) source = features::copy_as_csr(context, source, copy);

  Kokkos::View<std::int64_t*, MemorySpace> reverses;
  Kokkos::View<int*, MemorySpace> columns;
  spaces::reallocate(exec, reverses, "plesio::edges::reverses", pairs);
  spaces::reallocate(exec, columns, "plesio::edges::columns", 2 * pairs);
  ColumnTables const tables{source.rows(), columns.data()};
  spaces::for_each("plesio::edges::enter", exec, list.size(), EnterColumns{tables});
  spaces::for_each("plesio::edges::reverse", exec, list.size(),
                   FindReverses{tables, reverses.data()});
  wait_for(exec);
  return reverses;
}

#define PLESIO_INSTANTIATE(Space)                                                       \
  template Kokkos::View<std::int64_t*, Space::memory_space> reverse_edges(Space const&, \
                                                                          ListOf<Space> const&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
