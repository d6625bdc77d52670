#pragma once

// A list as flat arrays with an element per entry, row after row, as ASE and vesin give them.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>

#include <plesio/batch.hpp>
#include <plesio/detail/input/erase.hpp>
#include <plesio/detail/input/erased.hpp>
#include <plesio/neighbor_list.hpp>
#include <plesio/particles.hpp>

namespace plesio {

/// Arrays that `edges` has allocated. Those that were not asked for are empty.
template <class Scalar = double, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
struct Edges {
  Kokkos::View<int*, MemorySpace> i;
  Kokkos::View<int*, MemorySpace> j;
  Kokkos::View<int* [3], Kokkos::LayoutRight, MemorySpace> shifts;
  /// `x[j] - x[i] + S·H`, worked out in double, and its length.
  Kokkos::View<Scalar* [3], Kokkos::LayoutRight, MemorySpace> vectors;
  Kokkos::View<Scalar*, MemorySpace> distances;
};

/// The members of `EdgeViews`. Each takes a view of its `rank` to write to.
template <class MemorySpace, int rank = 1>
using IntegerOutput = detail::Field<MemorySpace, detail::Integers, rank, true>;
template <class MemorySpace, int rank = 1>
using RealOutput = detail::Field<MemorySpace, detail::Reals, rank, true>;

/// The same five, in your own memory. Assign views to those that you want: of 32- or 64-bit values
/// in any layout or stride, with at least `list.pairs()` rows.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
struct EdgeViews {
  IntegerOutput<MemorySpace> i;
  IntegerOutput<MemorySpace> j;
  IntegerOutput<MemorySpace, 2> shifts;
  RealOutput<MemorySpace, 2> vectors;
  RealOutput<MemorySpace> distances;
};

namespace detail {

/// The views must have room for so many `pairs`.
template <class ExecutionSpace>
void run_edges(ExecutionSpace const& exec, ListOf<ExecutionSpace> const& list,
               EdgeSources const& sources,
               EdgeViews<typename ExecutionSpace::memory_space> const& views, std::int64_t pairs);

template <class Scalar, class ExecutionSpace>
Edges<Scalar, typename ExecutionSpace::memory_space> make_edges(ExecutionSpace const& exec,
                                                                ListOf<ExecutionSpace> const& list,
                                                                EdgeSources const& sources,
                                                                std::string_view quantities);

template <class ExecutionSpace, class Input>
EdgeSources edge_sources(Input const& particles, Boxes<ExecutionSpace> const& boxes) {
  return {erase_particles<ExecutionSpace>(particles).positions, {}, boxes.box, boxes.systems};
}

}  // namespace detail

/// The arrays that `quantities` names by ASE's letters: `i`, `j`, `S` for shifts, `D` for vectors
/// and `d` for distances, which are float or double. `particles` and `box`, which may be a `Batch`,
/// are as in the build, but the particles may have moved. Waits for `exec`.
///
/// Throws `InvalidInput` if the arguments are not those of the list, or it awaits `finish`. `S`,
/// `D` and `d` need a list with shifts, unless it is of one open box.
template <class Scalar = double, class ExecutionSpace, class Input>
[[nodiscard]] Edges<Scalar, typename ExecutionSpace::memory_space> edges(
    ExecutionSpace const& exec, ListOf<ExecutionSpace> const& list, Input const& particles,
    BoxOrBatch<ExecutionSpace> const& box, std::string_view quantities = "ijSDd") {
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>,
                "vectors and distances are float or double");
  return detail::make_edges<Scalar>(exec, list, detail::edge_sources(particles, box), quantities);
}

/// Writes them to the front of `views` instead, and leaves the rest as it is. For a CSR list that
/// only queues a kernel, so the list may await `finish`. Throws `InvalidInput` if a view is too
/// short, before it writes any. If a graph has rebuilt the list with more pairs than a view holds,
/// nothing is written, the list's `overflow` flag is set, and `Builder::finish` throws.
template <class ExecutionSpace, class Input>
void write_edges(ExecutionSpace const& exec, ListOf<ExecutionSpace> const& list,
                 Input const& particles, BoxOrBatch<ExecutionSpace> const& box,
                 EdgeViews<typename ExecutionSpace::memory_space> const& views) {
  detail::run_edges(exec, list, detail::edge_sources(particles, box), views, list.pairs());
}

/// The same for the list of `Builder::query`, in which `i` is a query.
template <class ExecutionSpace, class Queries, class Input>
void write_edges(ExecutionSpace const& exec, ListOf<ExecutionSpace> const& list,
                 Queries const& queries, Input const& particles, Box const& box,
                 EdgeViews<typename ExecutionSpace::memory_space> const& views) {
  auto sources = detail::edge_sources<ExecutionSpace>(particles, box);
  sources.queries = detail::erase_particles<ExecutionSpace>(queries).positions;
  detail::run_edges(exec, list, sources, views, list.pairs());
}

/// For each edge (i, j, S), the number of the edge (j, i, -S), or -1 if the list lacks that. Edges
/// are numbered row after row, as in `edges`. Waits for `exec`. Throws `InvalidInput` for a list of
/// queries, or one whose `overflow` flag is set.
template <class ExecutionSpace>
[[nodiscard]] Kokkos::View<std::int64_t*, typename ExecutionSpace::memory_space> reverse_edges(
    ExecutionSpace const& exec, ListOf<ExecutionSpace> const& list);

}  // namespace plesio
