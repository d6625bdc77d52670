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

#include <plesio/detail/loops/run_loop.hpp>
#include <plesio/math.hpp>
#include <plesio/pair.hpp>
#include <plesio/row.hpp>

namespace plesio {

/// Stands for `pairs` in one loop, whose function then gets the data of both particles after each
/// pair: `interact(pair, of_i, of_j, on_i, on_j)`. The loop first takes `load(i)` for each particle
/// and ghost, which may be any small, trivially copyable value. A view of rank 1 is such a `load`.
/// The loop throws `InvalidInput` if the rows are queries.
template <class Pairs, class Load>
[[nodiscard]] auto with_data(Pairs const& pairs, Load const& load) {
  return detail::WithData<Pairs, Load>{pairs, load, false};
}

/// The same for data that only owned particles have. The ghosts of an `mpi::VerletList` get those
/// of their owners. Any other list must have no ghosts.
template <class Pairs, class Load>
[[nodiscard]] auto with_owners_data(Pairs const& pairs, Load const& load) {
  return detail::WithData<Pairs, Load>{pairs, load, true};
}

/// Marks a function that writes only to its sums, and is a template of its `Real`: see math.hpp. A
/// CPU then gives it several pairs or rows at once. Its sums and data are a `Real`, or a template
/// of one such as `Triple`. A sum has only `Real` members, and data may have or be an `Int`.
template <class Function>
[[nodiscard]] auto in_lanes(Function const& function) {
  return detail::InLanes<Function>{function};
}

/// An `interact` for `sum_interactions` with a `Triple` as its sum. `force(pair)`, with
/// any data after that, returns the repulsion over the distance, and must be the same from both
/// sides. It takes lanes, and may also be called for particles that are no pair. That is fastest
/// for a function of a few operations.
template <class Force>
[[nodiscard]] auto central_force(Force const& force) {
  return in_lanes(detail::Central<Force>{force});
}

/// For each row, calls `add(pair, Sum&)` for its pairs and then `store(i, Sum const&)` once. The
/// pairs of a row may be added to several sums, which are then added up.
template <class Sum, class Pairs, class Add, class Store>
void sum_per_particle(Pairs const& pairs, Add const& add, Store const& store) {
  detail::pair_loop<Sum>(pairs, "sum_per_particle").template over_pairs<false>(add, store);
}

/// The same for `interact(pair, Sum& on_i, Sum& on_j)`, which adds what the pair gives each of its
/// two particles. A row's sum is that of `on_i` for its pairs. Where it is faster, and a sample of
/// the pairs gives the same from both sides, (j, i) takes the `on_j` of (i, j) instead.
///
/// Ghosts get nothing, unless the list has `PairOptions::newton`. Their sums are then stored too,
/// and belong to their owners, to which an `mpi::VerletList` adds them instead.
///
/// Throws `InvalidInput` if a pair may be in only one of its rows: in the `ListPairs` of a half
/// list, among the nearest, with `Combine::own`, or after a predicate that is not symmetric.
template <class Sum, class Pairs, class Interact, class Store>
void sum_interactions(Pairs const& pairs, Interact const& interact, Store const& store) {
  detail::pair_loop<Sum>(pairs, "sum_interactions", detail::Needs::both_rows)
      .template over_pairs<true>(interact, store);
}

/// Calls `add(pair, Sum&)` for the pairs of all rows, so for both (i, j) and (j, i), and returns
/// the total. A `Sum` with several members gives several totals at once.
template <class Sum, class Pairs, class Add>
[[nodiscard]] Sum sum_pairs(Pairs const& pairs, Add const& add) {
  auto const loop = detail::pair_loop<Sum>(pairs, "sum_pairs");
  return loop.total([&](auto const& store) { loop.template over_pairs<false>(add, store); });
}

/// Calls `visit(pair)` for the same pairs.
template <class Pairs, class Visit>
void for_each_pair(Pairs const& pairs, Visit const& visit) {
  sum_per_particle<detail::NoSum>(pairs, visit, detail::NoStore{});
}

/// For each row that has pairs, makes a *bond* of each by `describe(pair)`, and then calls
/// `interact(Row<Bond, Sum> const& row, Sum& on_i)`, which may add to `row.on(k)` too. At the end
/// it calls `store(i, sum)` for each particle and each ghost, with all that the rows have given it.
/// An `mpi::VerletList` adds the sums of ghosts to their owners instead.
///
/// If `interact` is `in_lanes`, `describe` must take lanes too. Throws `InvalidInput` for a half
/// list or queries. It takes no `CellPairs`.
template <class Sum, class Pairs, class Describe, class Interact, class Store>
void sum_rows(Pairs const& pairs, Describe const& describe, Interact const& interact,
              Store const& store) {
  detail::pair_loop<Sum>(pairs, "sum_rows", detail::Needs::particle_rows)
      .over_rows(describe, interact, store);
}

/// The same without data, with each `Pair` as its own bond.
template <class Sum, class Pairs, class Interact, class Store>
void sum_rows(Pairs const& pairs, Interact const& interact, Store const& store) {
  sum_rows<Sum>(pairs, detail::KeepPair{}, interact, store);
}

/// An `interact` for `sum_rows` that lets a GPU give each bond a thread. It calls each of the
/// `passes` in turn for every bond, as `pass(Bonds<Bond> const& row, int k, Sum& on_i, Sum& on_k)`.
/// A pass may read the whole row. It writes only to its sums, and to members of `row[k]` that it
/// does not read in other bonds.
template <class... Passes>
[[nodiscard]] auto by_bond(Passes const&... passes) {
  return detail::ByBond<Passes...>(passes...);
}

/// Calls `add(first, second, Sum&)` once for each two pairs of a row, and returns the total. Like
/// the next, it throws `InvalidInput` for the `ListPairs` of a half list.
template <class Sum, class Pairs, class Add>
[[nodiscard]] Sum sum_triplets(Pairs const& pairs, Add const& add) {
  auto const loop = detail::pair_loop<Sum>(pairs, "sum_triplets", detail::Needs::full_rows);
  return loop.total([&](auto const& store) { loop.over_triplets(add, store); });
}

/// Calls `visit(first, second)` for the same triplets.
template <class Pairs, class Visit>
void for_each_triplet(Pairs const& pairs, Visit const& visit) {
  detail::pair_loop<detail::NoSum>(pairs, "for_each_triplet", detail::Needs::full_rows)
      .over_triplets(visit, detail::NoStore{});
}

}  // namespace plesio
