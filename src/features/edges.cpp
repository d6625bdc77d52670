#include <Kokkos_Core.hpp>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/list/csr_copy.hpp>
#include <plesio/edges.hpp>

#include "engine/list/buffer_list.hpp"
#include "engine/loops/float_lengths.hpp"
#include "features/edge_arrays.hpp"
#include "features/list_views.hpp"
#include "features/write_edges.hpp"
#include "portable/rows.hpp"
#include "rules/check_input.hpp"
#include "spaces/spaces.hpp"
#include "spaces/stream.hpp"

namespace plesio::detail {
namespace {

/// Writes the columns that are copies of the list's arrays. `lanes` threads share some consecutive
/// entries, and consecutive lanes take consecutive values.
template <int lanes>
struct CopyEntries {
  /// The entries of one thread. Their loads are in flight together.
  static constexpr int together = 4;

  Rows rows;
  EdgeColumns columns;
  std::int64_t room;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    std::int64_t const pairs = rows.offsets[rows.size];
    std::int64_t const first = thread / lanes * lanes * together;
    if (pairs > room || first >= pairs) return;
    auto const count =
        static_cast<unsigned>(min<std::int64_t>(pairs - first, std::int64_t{lanes} * together));
    auto const lane = static_cast<unsigned>(thread % lanes);
    bool const copies_shifts = columns.shifts.given() && rows.shifts != nullptr;
    int entries[together];
    int components[3 * together];
    for (unsigned k = 0; k < together; ++k) {
      unsigned const n = k * lanes + lane;
      entries[k] = n < count && columns.j.given() ? rows.indices[first + n] : 0;
    }
    for (unsigned k = 0; k < 3 * together; ++k) {
      unsigned const n = k * lanes + lane;
      components[k] = n < 3 * count && copies_shifts ? rows.shifts[3 * first + n] : 0;
    }
    for (unsigned k = 0; k < together; ++k) {
      unsigned const n = k * lanes + lane;
      if (n < count && columns.j.given()) columns.j.store(first + n, 0, index_of(entries[k]));
    }
    for (unsigned k = 0; k < 3 * together; ++k) {
      unsigned const n = k * lanes + lane;
      if (n < 3 * count && columns.shifts.given()) {
        columns.shifts.store(first + n / 3, n % 3, components[k]);
      }
    }
  }
};

/// Sets `count` values from row `first` on, if the column has no gaps. Compilers vectorize this.
template <class Value>
KOKKOS_FUNCTION void fill_dense(Integers const& column, std::int64_t first, std::int64_t count,
                                Value const& value) {
  auto const fill = [&](auto* target) {
    for (std::int64_t n = 0; n < count; ++n) target[n] = value(n);
  };
  void* const data = const_cast<void*>(column.data);
  column.is_wide ? fill(static_cast<std::int64_t*>(data) + first * column.row_stride)
                 : fill(static_cast<std::int32_t*>(data) + first * column.row_stride);
}

/// `CopyEntries` for the host, if the columns have no gaps.
struct CopyDenseEntries {
  static constexpr int together = 4096;

  Rows rows;
  EdgeColumns columns;
  std::int64_t room;

  [[nodiscard]] bool applies() const {
    Integers const& shifts = columns.shifts;
    return (!columns.j.given() || columns.j.row_stride == 1) &&
           (!shifts.given() ||
            (rows.shifts != nullptr && shifts.row_stride == 3 && shifts.column_stride == 1));
  }

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    std::int64_t const pairs = rows.offsets[rows.size];
    std::int64_t const first = thread * together;
    if (pairs > room || first >= pairs) return;
    auto const count = min<std::int64_t>(pairs - first, together);
    if (columns.j.given()) {
      int const* const entries = rows.indices + first;
      fill_dense(columns.j, first, count, [=](std::int64_t n) { return index_of(entries[n]); });
    }
    if (columns.shifts.given()) {
      int const* const components = rows.shifts + 3 * first;
      fill_dense(columns.shifts, first, 3 * count, [=](std::int64_t n) { return components[n]; });
    }
  }
};

template <class ExecutionSpace>
void copy_entries(ExecutionSpace const& exec, Rows const& rows, EdgeColumns const& columns) {
  std::int64_t const most = min(rows.capacity, columns.room());
  if constexpr (runs_on_host<ExecutionSpace>) {
    CopyDenseEntries const copy{rows, columns, columns.room()};
    if (copy.applies()) {
      return spaces::for_each("plesio::edges::copy_dense", exec,
                              divide_up<std::int64_t>(most, CopyDenseEntries::together), copy);
    }
  }
  constexpr int lanes = runs_on_host<ExecutionSpace> ? 1 : 32;
  using Copy = CopyEntries<lanes>;
  spaces::for_each("plesio::edges::copy", exec,
                   divide_up<std::int64_t>(most, lanes * Copy::together) * lanes,
                   Copy{rows, columns, columns.room()});
}

/// Writes what is no plain copy. So many `lanes` share a row.
template <class Plain, int lanes>
struct WriteRow {
  ListedRows listed;
  EdgeColumns columns;
  /// Set if a graph may have made the list longer than the `room` in the columns.
  Outcome* outcome;
  int* overflow;
  std::int64_t room;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    Rows const& rows = listed.rows;
    // Only one of the two kernels has work, unless there are rows to number.
    bool const measures = !listed.uses_shifts || listed.anchors.matter() == std::is_void_v<Plain>;
    if (!measures && !columns.i.given()) return;
    if (outcome != nullptr && rows.offsets[rows.size] > room) {
      if (thread == 0) portable::record_failure(*outcome, *overflow, 0, {rules::InputError::edges});
      return;
    }
    auto const i = static_cast<int>(thread / lanes);
    auto const lane = static_cast<int>(thread % lanes);
    std::int64_t const first = rows.offsets[i];
    std::int64_t const count = rows.offsets[i + 1] - first;
    if (lanes == 1 && columns.i.given() && columns.i.row_stride == 1) {
      fill_dense(columns.i, first, count, [=](std::int64_t /*entry*/) { return i; });
    } else if (columns.i.given()) {
      for (std::int64_t n = first + lane; n < first + count; n += lanes) columns.i.store(n, 0, i);
    }
    if (!measures || (!std::is_void_v<Plain> && !columns.measures())) return;
    ListedRow<Plain> const row(listed, i);
    for (std::int64_t n = first + lane; n < first + count; n += lanes) {
      Vector shift{};
      Pair<> const pair = row.pair(n, rows.indices[n], row.position(rows.indices[n]), shift);
      for (int k = 0; k < 3 && std::is_void_v<Plain> && columns.shifts.given(); ++k)
        columns.shifts.store(n, k, static_cast<int>(shift[k]));
      columns.store_lengths(n, pair);
    }
  }
};

template <class ExecutionSpace>
void write_csr_edges(ExecutionSpace const& exec, engine::ListSnapshot const& list,
                     EdgeSources const& sources, EdgeColumns const& columns) {
  ListShape const& shape = list.state.shape;
  if (shape.rows == 0) return;
  if (columns.j.given() || columns.shifts.given()) copy_entries(exec, list.rows(), columns);
  ListedRows listed = list.listed(sources);
  // An entry without a shift stands for the nearest image.
  listed.uses_shifts = list.state.options.shifts || !columns.measures() ||
                       periodic_vectors(sources.box) == Triple<Vector>{};
  // Shifts alone may be asked for without the positions of the build.
  bool const has_sources =
      sources.particles.size == shape.particles && sources.of_rows().size >= shape.rows &&
      sources.queries.has_value() == shape.has_queries && sources.systems.given() == shape.is_batch;
  if (!has_sources || !(columns.measures() || columns.shifts.given())) listed.anchors = {};
  search::run({spaces::SpaceStream(exec), nullptr},
              search::Anchoring{search::Anchoring::look, listed});

  constexpr int lanes = runs_on_host<ExecutionSpace> ? 1 : 16;
  WriteRow<FreshShifts, lanes> const usual{listed, columns,
                                           list.has_fixed_capacity() ? list.outcome() : nullptr,
                                           list.ints(engine::ListArray::overflow), columns.room()};
  if (!listed.uses_shifts) {
    return spaces::for_each(
        "plesio::edges::nearest_images", exec, std::int64_t{shape.rows} * lanes,
        WriteRow<void, lanes>{listed, columns, usual.outcome, usual.overflow, usual.room});
  }
  spaces::for_each("plesio::edges", exec, std::int64_t{shape.rows} * lanes, usual);
  WriteRow<void, 1> wrapped{listed, columns, usual.outcome, usual.overflow, usual.room};
  wrapped.columns.i = {};
  if (listed.anchors.of[0] != nullptr)
    spaces::for_each("plesio::edges::wrapped", exec, shape.rows, wrapped);
}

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

}  // namespace

void features::write_edges(Context const& context, engine::ListSnapshot list,
                           EdgeSources const& sources, EdgeColumns const& columns,
                           std::int64_t pairs, bool spares_shifts) {
  spaces::Region const region("plesio::edges");
  auto const crew = context.stream->crew(list.state.options.threads, list.state.shape.rows);
  check_edges(columns, sources, list.state.shape, list.state.options.shifts || spares_shifts,
              pairs);
  auto const is_float = [](Reals const& column) { return column.given() && !column.is_wide; };
  // The vectors between floats are on the scale of floats.
  if (sources.particles.is_double && (is_float(columns.vectors) || is_float(columns.distances)))
    engine::check_floats_hold(list.state.record().longest, false);
  engine::BufferList copy(*context.allocator);
  bool const copies = list.state.options.layout != Layout::csr;
  if (copies) {
    list = copy_as_csr(context, list, copy);
    check_edges(columns, sources, list.state.shape, list.state.options.shifts,
                list.state.totals.pairs);
  }
  spaces::with_space(*context.stream,
                     [&](auto const& exec) { write_csr_edges(exec, list, sources, columns); });
  if (copies) context.stream->wait();
}

template <class ExecutionSpace>
void run_edges(ExecutionSpace const& exec, ListOf<ExecutionSpace> const& list,
               EdgeSources const& sources,
               EdgeViews<typename ExecutionSpace::memory_space> const& views, std::int64_t pairs) {
  features::write_edges(spaces::context_of(exec), features::snapshot_of(Access::storage(list)),
                        sources, features::columns_of(views), pairs);
}

template <class Scalar, class ExecutionSpace>
Edges<Scalar, typename ExecutionSpace::memory_space> make_edges(ExecutionSpace const& exec,
                                                                ListOf<ExecutionSpace> const& list,
                                                                EdgeSources const& sources,
                                                                std::string_view quantities) {
  if (Access::storage(list).pending) {
    throw InvalidInput("the number of edges is not known before Builder::finish");
  }
  features::check_quantities(quantities, "ijSDd", "i, j, S, D and d");
  Edges<Scalar, typename ExecutionSpace::memory_space> arrays;
  std::int64_t const pairs = current_pairs(exec, list);
  run_edges(exec, list, sources, features::allocate_edges(exec, arrays, quantities, pairs), pairs);
  wait_for(exec);
  return arrays;
}

#define PLESIO_INSTANTIATE_SCALAR(Space, Scalar)                  \
  template Edges<Scalar, Space::memory_space> make_edges<Scalar>( \
      Space const&, ListOf<Space> const&, EdgeSources const&, std::string_view);
#define PLESIO_INSTANTIATE(Space)                                                 \
  template void run_edges(Space const&, ListOf<Space> const&, EdgeSources const&, \
                          EdgeViews<Space::memory_space> const&, std::int64_t);   \
  PLESIO_INSTANTIATE_SCALAR(Space, float) PLESIO_INSTANTIATE_SCALAR(Space, double)
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio::detail
