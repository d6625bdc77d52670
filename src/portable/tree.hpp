#pragma once

// The portable kernels that make a tree, and that search it.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>

#include "portable/radix_sort.hpp"
#include "search/build_tree.hpp"
#include "search/tree_nearest.hpp"
#include "search/tree_pairs.hpp"

namespace plesio::detail::portable {

/// A thread takes a `share` of points.
struct MeasureTies : search::Ties {
  int share;

  KOKKOS_FUNCTION void operator()(std::int64_t worker) const {
    auto point = static_cast<int>(worker * share);
    int const end = min(point + share, size);
    for (int start = search::first_at_least(sorted.keys, point, sorted.keys[point]); point < end;
         start = point) {
      std::uint64_t const key = sorted.keys[start];
      int const first = point;
      for (; point < end && sorted.keys[point] == key; ++point) scratch.tie_starts[point] = start;
      int const beyond = start + search::longest_tie;
      if (beyond < size && sorted.keys[beyond] == key)
        measure(first, point, scratch.tie_bounds[start / search::longest_tie]);
    }
  }

  KOKKOS_FUNCTION void measure(int first, int end, search::TieBounds& bounds) const {
    Vector low = scratch.coordinates[sorted.indices[first]];
    Vector high = low;
    for (int point = first + 1; point < end; ++point) {
      Vector const x = scratch.coordinates[sorted.indices[point]];
      for (int k = 0; k < 3; ++k) {
        low[k] = min(low[k], x[k]);
        high[k] = max(high[k], x[k]);
      }
    }
    for (int k = 0; k < 3; ++k) {
      spaces::raise(bounds.largest + k, high[k]);
      spaces::raise(bounds.largest + 3 + k, -low[k]);
    }
  }
};

template <class ExecutionSpace>
struct TreeSteps {
  search::Queue const& queue;
  int* digit_counts;

  KOKKOS_FUNCTION static void raise_bound(double* place, double value) {
    spaces::raise(place, value);
  }

  template <class Step>
  void for_each(char const* label, std::int64_t count, Step const& step) const {
    spaces::for_each(label, spaces::exec_of<ExecutionSpace>(queue.stream), count, step);
  }

  void measure(search::Ties const& ties) const {
    constexpr int share = runs_on_host<ExecutionSpace> ? 4096 : 32;
    for_each("plesio::tree::ties", divide_up(ties.size, share), MeasureTies{ties, share});
  }

  void sort(SortedKeys& sorted, SortedKeys& spare, int size, int bits) const {
    radix_sort<ExecutionSpace>(queue, sorted, spare, digit_counts, size, bits);
  }
};

/// A thread for each worker.
template <bool finds_nearest>
struct SearchTree {
  search::TreeSearch args;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    auto const worker = static_cast<int>(n);
    if (!args.is_due()) return;
    if (worker == 0) args.announce(Filter::scalar);
    if constexpr (finds_nearest) {
      using Found = search::Candidates<search::ScalarLanes>;
      search::NearestSeeker<Found, spaces::Atomics>(args, worker, {args.work, worker}).run();
    } else {
      search::PairSeeker<search::ScalarLanes, spaces::Atomics>(args, worker).run();
    }
  }
};

}  // namespace plesio::detail::portable
