#pragma once

/// \file
/// Loops that hand over each `Pair` that is now within its cutoff. `pairs` is a `VerletList`, a
/// `ListPairs` or a `CellPairs`, on whose execution-space instance they run. Only those that return
/// a total wait for it. Use one `pairs` from one host thread at a time.
///
/// Your functions may write to their sums and to the data of particle `i`, without atomics. One
/// thread then takes all of a row. Loops are faster for a function that the compiler has found to
/// write only to its sums. If it cannot see that, as behind a call into another file, give the
/// function object a `static constexpr bool writes_only_sums = true`.
///
/// A `Sum` is any trivially copyable type for which `Sum{}` is zero and `+=` adds. With the same
/// input, program and number of threads, every sum rounds alike in every run.

#include <plesio/detail/list/list_storage.hpp>
#include <plesio/detail/loops/run_loop.hpp>
#include <plesio/pair.hpp>

namespace plesio {

/// For each row, calls `add(pair, Sum&)` for its pairs and then `store(i, Sum const&)` once. The
/// pairs of a row may be added to several sums, which are then added up.
template <class Sum, class Pairs, class Add, class Store>
void sum_per_particle(Pairs const& pairs, Add const& add, Store const& store) {
  detail::pair_loop<Sum>(detail::Access::storage(pairs), "sum_per_particle")
      .over_pairs(detail::Adding<Add>{add}, store);
}

/// The same for `interact(pair, Sum& on_i, Sum& on_j)`, which adds what the pair gives each of its
/// two particles. A row's sum is that of `on_i` for its pairs. Where it is faster, and a sample of
/// the pairs gives the same from both sides, (j, i) takes the `on_j` of (i, j) instead.
///
/// Ghosts get nothing. Throws `InvalidInput` if a pair may be in only one of its rows: in a half
/// list, among the nearest, with `Combine::own`, or after a predicate that is not symmetric.
template <class Sum, class Pairs, class Interact, class Store>
void sum_interactions(Pairs const& pairs, Interact const& interact, Store const& store) {
  detail::pair_loop<Sum>(detail::Access::storage(pairs), "sum_interactions",
                         detail::Needs::both_rows)
      .over_pairs(detail::Adding<Interact, true>{interact}, store);
}

/// Calls `add(pair, Sum&)` for the pairs of all rows, so for both (i, j) and (j, i), and returns
/// the total. A `Sum` with several members gives several totals at once.
template <class Sum, class Pairs, class Add>
[[nodiscard]] Sum sum_pairs(Pairs const& pairs, Add const& add) {
  auto const loop = detail::pair_loop<Sum>(detail::Access::storage(pairs), "sum_pairs");
  return loop.total([&](auto const& store) { loop.over_pairs(detail::Adding<Add>{add}, store); });
}

/// Calls `visit(pair)` for the same pairs.
template <class Pairs, class Visit>
void for_each_pair(Pairs const& pairs, Visit const& visit) {
  sum_per_particle<detail::NoSum>(pairs, visit, detail::NoStore{});
}

/// Calls `add(first, second, Sum&)` once for each two pairs of a row, and returns the total. Like
/// the next, it throws `InvalidInput` for the `ListPairs` of a half list.
template <class Sum, class Pairs, class Add>
[[nodiscard]] Sum sum_triplets(Pairs const& pairs, Add const& add) {
  auto const loop = detail::pair_loop<Sum>(detail::Access::storage(pairs), "sum_triplets",
                                           detail::Needs::full_rows);
  return loop.total(
      [&](auto const& store) { loop.over_triplets(detail::Adding<Add>{add}, store); });
}

/// Calls `visit(first, second)` for the same triplets.
template <class Pairs, class Visit>
void for_each_triplet(Pairs const& pairs, Visit const& visit) {
  detail::pair_loop<detail::NoSum>(detail::Access::storage(pairs), "for_each_triplet",
                                   detail::Needs::full_rows)
      .over_triplets(detail::Adding<Visit>{visit}, detail::NoStore{});
}

}  // namespace plesio
