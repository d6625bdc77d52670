#include "gradients.hpp"

#include <cmath>

#include "spaces/stream.hpp"

namespace plesio::detail::python {
namespace {

/// A thread takes a `run` of consecutive edges, most of which have the same `i`. On a GPU it takes
/// one axis of them, so that the atomics of three neighboring threads meet in one transaction.
template <class Real, bool on_host>
struct PullEdges : PullBack {
  static constexpr int axes = on_host ? 3 : 1;

  std::int64_t run;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    auto const* const all_i = static_cast<std::int64_t const*>(edges.i.data);
    auto const* const all_j = static_cast<std::int64_t const*>(edges.j.data);
    auto* const sums = static_cast<Real*>(const_cast<void*>(by_positions.data));
    int const axis = on_host ? 0 : static_cast<int>(thread % 3);
    std::int64_t const task = on_host ? thread : thread / 3;
    std::int64_t const end = min((task + 1) * run, edges.i.rows);
    // Padding comes last.
    for (std::int64_t edge = task * run; edge < end && all_i[edge] >= 0;) {
      std::int64_t const i = all_i[edge];
      double own[axes]{};
      for (; edge < end && all_i[edge] == i; ++edge) {
        double pulls[axes];
        gather(edge, axis, pulls);
        for (int k = 0; k < axes; ++k) {
          own[k] -= pulls[k];
          add(sums + 3 * all_j[edge] + axis + k, pulls[k]);
        }
        if (by_cells != nullptr) pull_cell(edge, i, task, axis, pulls);
      }
      for (int k = 0; k < axes; ++k) add(sums + 3 * i + axis + k, own[k]);
    }
  }

  /// The gradient by an edge's vector, along the thread's axes.
  KOKKOS_FUNCTION void gather(std::int64_t edge, int axis, double* pulls) const {
    double const scale = by_lengths.given() ? per_length(edge) : 0;
    for (int k = 0; k < axes; ++k) {
      pulls[k] = by_lengths.given() ? scale * at(edges.vectors, edge, axis + k) : 0;
      if (by_vectors.given()) pulls[k] += at(by_vectors, edge, axis + k);
    }
  }

  KOKKOS_FUNCTION static double at(Reals const& array, std::int64_t edge, int k) {
    return static_cast<Real const*>(array.data)[edge * array.row_stride + k * array.column_stride];
  }

  template <class Sum>
  KOKKOS_FUNCTION static void add(Sum* sum, double value) {
    if constexpr (on_host) {
      *sum += static_cast<Sum>(value);
    } else {
      Kokkos::atomic_add(sum, static_cast<Sum>(value));
    }
  }

  /// A length of zero has no derivative, and gets none.
  [[nodiscard]] KOKKOS_FUNCTION double per_length(std::int64_t edge) const {
    Vector const d{at(edges.vectors, edge, 0), at(edges.vectors, edge, 1),
                   at(edges.vectors, edge, 2)};
    double const square = dot(d, d);
    return square == 0 ? 0 : at(by_lengths, edge, 0) / std::sqrt(square);
  }

  KOKKOS_FUNCTION void pull_cell(std::int64_t edge, std::int64_t i, std::int64_t task, int axis,
                                 double const* pulls) const {
    auto const* const shift = static_cast<std::int32_t const*>(edges.shifts.data) + 3 * edge;
    // A call that has failed has no shifts, and may have any number as a system.
    if ((shift[0] | shift[1] | shift[2]) == 0) return;
    std::int64_t const copy = on_host ? 0 : task % copies;
    double* const cell = by_cells + 9 * (copy * cells + (system.given() ? system(i) : 0));
    for (std::int64_t a = 0; a < 3; ++a) {
      for (int k = 0; k < axes && shift[a] != 0; ++k)
        add(cell + 3 * a + axis + k, shift[a] * pulls[k]);
    }
  }
};

}  // namespace

void pull_back(Stream const& stream, PullBack const& step) {
  spaces::with_space(stream, [&](auto const& exec) {
    constexpr bool on_host = runs_on_host<std::decay_t<decltype(exec)>>;
    std::int64_t const run = on_host ? step.edges.i.rows : 4;
    std::int64_t const threads = on_host ? 1 : 3 * divide_up(step.edges.i.rows, run);
    constexpr char const* label = "plesio::python::pull_back";
    step.by_positions.is_wide
        ? spaces::for_each(label, exec, threads, PullEdges<double, on_host>{step, run})
        : spaces::for_each(label, exec, threads, PullEdges<float, on_host>{step, run});
  });
}

}  // namespace plesio::detail::python
