#pragma once

// The portable kernels of a loop over rows. A thread collects the bonds of a row in an array of its
// own, and calls the function. The sources are those of row_sums.hpp.
//
// What a row gives a neighbor is a *gift*. It lies at the number of an entry of that row, and is
// chained to the neighbor's other gifts. A last kernel adds each particle's gifts up by their
// givers, so the order of the threads does not show in the result.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/loops/portable/row_sums.hpp>
#include <plesio/detail/loops/row_function.hpp>

namespace plesio::detail {

/// The bonds that a thread has room for. Longer rows are left to a second kernel.
inline constexpr int short_row = 32;

template <class Sum>
struct Gifts {
  struct alignas(8) Link {
    /// One more than the number of the next gift, or 0.
    std::uint32_t next;
    std::uint32_t giver;
  };
  struct alignas(Sum) alignas(sizeof(Sum) % 16 == 8 ? 16 : 8) Gift {
    Sum sum;
    Link link;
  };

  Gift* gifts;
  /// Per place: its last gift, and what its own row has given it.
  std::uint32_t* chains;
  Sum* own;

  /// Calls `visit(gift)` in the order of their givers, and of one giver's entries.
  template <class Visit>
  KOKKOS_FUNCTION void for_gifts(std::int64_t place, Visit const& visit) const {
    constexpr int batch = 12;
    constexpr std::uint64_t none = ~std::uint64_t{0};
    // Only constants index this, so that it stays in registers.
    std::uint64_t lowest[batch];
    for (std::uint64_t done = 0; done != none; done = lowest[batch - 1]) {
      for (std::uint64_t& key : lowest) key = none;
      int size = 0;
      for (std::uint32_t n = chains[place]; n != 0;) {
        Link const link = gifts[n - 1].link;
        std::uint64_t key = std::uint64_t{link.giver} << 32U | n;
        n = link.next;
        if (key <= done) continue;
        ++size;
        for (std::uint64_t& kept : lowest) {
          std::uint64_t const larger = max(kept, key);
          kept = min(kept, key);
          key = larger;
        }
      }
      for (std::uint64_t const key : lowest) {
        if (key != none) visit(gifts[static_cast<std::uint32_t>(key) - 1].sum);
      }
      if (size <= batch) return;
    }
  }
};

/// The rows that a first kernel leaves to a second, which has room for any.
struct LeftRows {
  /// Per work item.
  bool* flags;
  /// The size of the longest, or 0 if there are none.
  int* longest;

  template <class Source>
  KOKKOS_FUNCTION void measure(Source const& source, std::int64_t n, int i) const {
    int size = 0;
    source.for_items(n, i, {}, [&](typename Source::Item const& /*pair*/) { return ++size > 0; });
    spaces::raise(longest, max(size, 1));
  }
};

/// Starts a loop.
template <class Sum>
struct ClearGifts {
  Gifts<Sum> all;
  int* longest;
  bool has_idle_rows;

  KOKKOS_FUNCTION void operator()(std::int64_t place) const {
    if (place == 0) *longest = 0;
    all.chains[place] = 0;
    if (has_idle_rows) all.own[place] = Sum{};
  }
};

/// Ends it.
template <class Sum, class Store>
struct CollectGifts {
  Gifts<Sum> all;
  GraphGuard guard;
  /// The particle of each place, unless those are the same.
  int const* order;
  Store store;

  KOKKOS_FUNCTION void operator()(std::int64_t place) const {
    if (!guard.admits(false)) return;
    Sum sum = all.own[place];
    all.for_gifts(place, [&](Sum const& gift) { sum += gift; });
    store(order != nullptr ? order[place] : static_cast<int>(place), sum);
  }
};

template <class Scalar, class Sum, class Source, class Function>
struct GivingRows {
  using Bond = typename Function::template Bond<Scalar>;
  using Item = typename Row<Bond, Sum>::Item;

  /// Memory for the rows that are left.
  struct Pool {
    Item* items;
    int* places;
    int size;
  };

  Source source;
  Function function;
  Gifts<Sum> all;
  Pool pool;
  LeftRows left;

  /// Returns the size of the row, and does nothing else if that is more than `room`.
  KOKKOS_FUNCTION int run(std::int64_t n, int i, Item* items, int* places, int room) const {
    int const own = source.place_of_row(n, i);
    auto const of_i = function.data[own];
    int size = 0;
    source.for_items(n, i, {}, [&](typename Source::Item const& pair) {
      if (size < room) {
        places[size] = place_of_neighbor(pair);
        items[size] = {call_with_data(function.describe, static_cast<Pair<Scalar> const&>(pair),
                                      of_i, function.data[places[size]]),
                       Sum{}};
      }
      ++size;
      return true;
    });
    if (size > room) return size;
    Sum sum{};
    if (size > 0) {
      Row<Bond, Sum> const row(items, size);
      function.interact(row, sum);
      auto const [first, step] = source.entry_numbers(n, i);
      for (int k = 0; k < size; ++k) {
        auto const number = static_cast<std::uint32_t>(first + k * step);
        all.gifts[number] = {items[k].sum,
                             {Kokkos::atomic_exchange(all.chains + places[k], number + 1),
                              static_cast<std::uint32_t>(i)}};
      }
    }
    all.own[own] = sum;
    return size;
  }

  struct Short {
    GivingRows rows;

    PLESIO_FLATTEN KOKKOS_FUNCTION void operator()(std::int64_t n) const {
      int const i = rows.source.row(n);
      if (i < 0) return;
      Item items[short_row];
      int places[short_row];
      int const size = rows.run(n, i, items, places, short_row);
      rows.left.flags[n] = size > short_row;
      if (size > short_row) spaces::raise(rows.left.longest, size);
    }
  };

  /// So many `threads` share the pool as it has room for.
  struct Long {
    GivingRows rows;
    int threads;
    std::int64_t size;

    KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
      Pool const& memory = rows.pool;
      int const room = *rows.left.longest;
      if (room == 0) return;
      if (room > memory.size) Kokkos::abort("sum_rows: a row has more pairs than it takes");
      int const workers = min(threads, memory.size / room);
      for (std::int64_t n = thread; n < size && thread < workers; n += workers) {
        int const i = rows.source.row(n);
        if (i >= 0 && rows.left.flags[n])
          rows.run(n, i, memory.items + thread * room, memory.places + thread * room, room);
      }
    }
  };

  template <class ExecutionSpace>
  void take_short(ExecutionSpace const& exec) const {
    spaces::for_each("plesio::rows::short", exec, source.size(), Short{*this});
  }

  template <class ExecutionSpace>
  void take_left(ExecutionSpace const& exec) const {
    auto const threads =
        static_cast<int>(min<std::int64_t>(concurrency(exec) / 8 + 1, source.size()));
    spaces::for_each("plesio::rows::long", exec, threads, Long{*this, threads, source.size()});
  }
};

/// Its items are each two pairs of a row. Unless the row is long, it measures each pair once.
template <class Scalar, class Source>
struct PairTriplets : Source {
  using Item = Triplet<Pair<Scalar>>;

  template <class Visit>
  KOKKOS_FUNCTION void for_items(std::int64_t n, int i, Share /*whole*/, Visit const& visit) const {
    Pair<Scalar> kept[short_row];
    // Each walk keeps some pairs, and gives them their triplets with all later ones.
    for (int start = 0, size = 1; start < size; start += short_row) {
      size = 0;
      Source::for_items(n, i, {}, [&](Pair<Scalar> const& pair) {
        int const earlier = size++ - start;
        for (int k = 0; k < min(earlier, +short_row); ++k) visit(Item{kept[k], pair});
        if (earlier >= 0 && earlier < short_row) kept[earlier] = pair;
        return true;
      });
    }
  }
};

}  // namespace plesio::detail
