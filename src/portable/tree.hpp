#pragma once

// The portable kernels that make a tree, and that search it.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <utility>

#include <plesio/detail/dispatch.hpp>

#include "portable/scan.hpp"
#include "search/build_tree.hpp"
#include "search/tree_nearest.hpp"
#include "search/tree_pairs.hpp"

namespace plesio::detail::portable {

using search::SortedKeys;

// A stable sort of keys with their indices, from the lowest digit up. Each thread takes a share of
// consecutive keys and has counters of its own, so the order needs no atomics.

/// One digit. As a series it has the counters, digit by digit.
struct RadixPass {
  SortedKeys source;
  SortedKeys target;
  int length;
  int share;
  int workers;
  int first_bit;
  int radix;
  int* counts;
  bool scatters;

  KOKKOS_FUNCTION void operator()(std::int64_t worker) const {
    int* const own = counts + worker * radix;
    for (int digit = 0; digit < radix && !scatters; ++digit) own[digit] = 0;
    auto const end = min<std::int64_t>((worker + 1) * share, length);
    for (auto n = worker * share; n < end; ++n) {
      std::uint64_t const key = source.keys[n];
      int const place = own[key >> first_bit & (radix - 1)]++;
      if (!scatters) continue;
      target.keys[place] = key;
      target.indices[place] = source.indices[n];
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return workers * radix; }
  [[nodiscard]] KOKKOS_FUNCTION int value(std::int64_t n) const { return counter(n); }
  KOKKOS_FUNCTION void store(std::int64_t n, std::int64_t sum) const {
    if (n < size()) counter(n) = static_cast<int>(sum);
  }

  [[nodiscard]] KOKKOS_FUNCTION int& counter(std::int64_t n) const {
    auto const place = static_cast<int>(n);
    return counts[place % workers * radix + place / workers];
  }
};

/// A whole pass in one thread of a CPU.
struct LoneRadixPass {
  RadixPass pass;

  KOKKOS_FUNCTION void operator()(std::int64_t /*unused*/) const {
    pass(0);
    for (int digit = 0, start = 0; digit < pass.radix; ++digit) {
      int const own = pass.counts[digit];
      pass.counts[digit] = start;
      start += own;
    }
    RadixPass scatter = pass;
    scatter.scatters = true;
    scatter(0);
  }
};

/// Sorts the first `size` of `sorted` by their lowest `bits`. It may swap that with `spare`.
/// `counts` has `digit_counts_for(size)`.
template <class ExecutionSpace>
void radix_sort(search::Queue const& queue, SortedKeys& sorted, SortedKeys& spare, int* counts,
                int size, int bits) {
  auto const& exec = spaces::exec_of<ExecutionSpace>(queue.stream);
  constexpr bool on_host = runs_on_host<ExecutionSpace>;
  constexpr int most_bits = on_host ? 11 : 6;
  int const share = max(2 << most_bits, on_host ? divide_up(size, concurrency(exec)) : 0);
  // Few keys would not fill many counters.
  int const widest = min(max(search::bits_for(size), 6), +most_bits);
  int const width = divide_up(bits, max(divide_up(bits, widest), 1));
  for (int bit = 0; bit < bits && size > 0; bit += width) {
    RadixPass pass{sorted, spare,      size,   share, divide_up(size, share),
                   bit,    1 << width, counts, false};
    if (on_host && pass.workers == 1) {
      spaces::for_each("plesio::sort::pass", exec, 1, LoneRadixPass{pass});
    } else {
      spaces::for_each("plesio::sort::count", exec, pass.workers, pass);
      Scan<ExecutionSpace, RadixPass>(queue, pass.size(), pass).run("plesio::sort::scan", queue);
      pass.scatters = true;
      spaces::for_each("plesio::sort::scatter", exec, pass.workers, pass);
    }
    std::swap(sorted, spare);
  }
}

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

struct SearchBalls {
  search::BallSearch args;

  KOKKOS_FUNCTION void operator()(std::int64_t task) const {
    auto const own = static_cast<int>(task);
    search::BallSeeker<search::ScalarLanes, 1>(args).run(own, own + 1);
  }
};

}  // namespace plesio::detail::portable
