#pragma once

// Loops that hand over each `Pair` that is now within its cutoff. `pairs` is a `VerletList`, a
// `ListPairs` or a `CellPairs`, on whose execution-space instance they run. Only those that return
// a total wait for it. Use one `pairs` from one host thread at a time.
//
// A `Sum` is any trivially copyable type for which `Sum{}` is zero and `+=` adds. With the same
// input, program and number of threads, every sum rounds alike in every run.

#include <plesio/detail/list/list_storage.hpp>
#include <plesio/detail/loops/pair_kernels.hpp>
#include <plesio/pair.hpp>

namespace plesio {

/// For each row, calls `add(pair, Sum&)` for its pairs and then `store(i, Sum const&)` once. The
/// pairs of a row may be added to several sums, which are then added up.
template <class Sum, class Pairs, class Add, class Store>
void sum_per_particle(Pairs const& pairs, Add const& add, Store const& store) {
  auto const& source = detail::Access::storage(pairs);
  source.check();
  detail::run_pair_sums<Sum, false>(source, detail::OneSided<Add>{add}, store);
}

/// The same for `interact(pair, Sum& on_i, Sum& on_j)`, which adds what the pair gives each of its
/// two particles, and must give the same from either side. Where that is faster, it is called for
/// only one of (i, j) and (j, i), so it must have no other effect. Ghosts get nothing. Throws
/// `InvalidInput` for the `ListPairs` of a half list.
template <class Sum, class Pairs, class Interact, class Store>
void sum_interactions(Pairs const& pairs, Interact const& interact, Store const& store) {
  auto const& source = detail::Access::storage(pairs);
  source.check("sum_interactions");
  detail::run_pair_sums<Sum, true>(source, interact, store);
}

/// Calls `add(pair, Sum&)` for the pairs of all rows, so for both (i, j) and (j, i), and returns
/// the total. A `Sum` with several members gives several totals at once.
template <class Sum, class Pairs, class Add>
[[nodiscard]] Sum sum_pairs(Pairs const& pairs, Add const& add) {
  auto const& source = detail::Access::storage(pairs);
  source.check();
  auto const sums = detail::SumArray<Sum>::zeros(source);
  sum_per_particle<Sum>(pairs, add, sums);
  return sums.total(source);
}

/// Calls `visit(pair)` for the same pairs. One thread visits all the pairs of a row.
template <class Pairs, class Visit>
void for_each_pair(Pairs const& pairs, Visit const& visit) {
  sum_per_particle<detail::NoSum>(pairs, detail::WithoutSum<Visit>{visit}, detail::NoStore{});
}

/// Calls `add(first, second, Sum&)` once for each two pairs of a row, and returns the total. Like
/// the next, it throws `InvalidInput` for the `ListPairs` of a half list.
template <class Sum, class Pairs, class Add>
[[nodiscard]] Sum sum_triplets(Pairs const& pairs, Add const& add) {
  auto const& source = detail::Access::storage(pairs);
  source.check("sum_triplets");
  auto const sums = detail::SumArray<Sum>::zeros(source);
  detail::run_triplet_sums<Sum>(source, add, sums);
  return sums.total(source);
}

/// Calls `visit(first, second)` for the same triplets. One thread visits all those of a row.
template <class Pairs, class Visit>
void for_each_triplet(Pairs const& pairs, Visit const& visit) {
  auto const& source = detail::Access::storage(pairs);
  source.check("for_each_triplet");
  detail::run_triplet_sums<detail::NoSum>(source, detail::WithoutSum<Visit>{visit},
                                          detail::NoStore{});
}

}  // namespace plesio
