#pragma once

// A stable sort of keys with their indices, from the lowest digit up. Each thread takes a share of
// consecutive keys and has counters of its own, so the order needs no atomics.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <utility>

#include "portable/scan.hpp"
#include "search/build_tree.hpp"

namespace plesio::detail::portable {

using search::SortedKeys;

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

/// Sorts the first `size` of `sorted` by their lowest `bits`. It may swap that with `spare`.
/// `counts` has `digit_counts_for(size)`.
template <class ExecutionSpace>
void radix_sort(search::Queue const& queue, SortedKeys& sorted, SortedKeys& spare, int* counts,
                int size, int bits) {
  auto const& exec = spaces::exec_of<ExecutionSpace>(queue.stream);
  constexpr bool on_host = runs_on_host<ExecutionSpace>;
  constexpr int widest = on_host ? 11 : 6;
  int const share = max(2 << widest, on_host ? divide_up(size, concurrency(exec)) : 0);
  int const width = divide_up(bits, max(divide_up(bits, widest), 1));
  for (int bit = 0; bit < bits && size > 0; bit += width) {
    RadixPass pass{sorted, spare,      size,   share, divide_up(size, share),
                   bit,    1 << width, counts, false};
    spaces::for_each("plesio::sort::count", exec, pass.workers, pass);
    Scan<ExecutionSpace, RadixPass>(queue, pass.size(), pass).run("plesio::sort::scan", queue);
    pass.scatters = true;
    spaces::for_each("plesio::sort::scatter", exec, pass.workers, pass);
    std::swap(sorted, spare);
  }
}

}  // namespace plesio::detail::portable
