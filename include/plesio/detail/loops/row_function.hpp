#pragma once

// The two functions of a loop over rows.

#include <type_traits>
#include <utility>

#include <plesio/detail/loops/adding.hpp>
#include <plesio/row.hpp>

namespace plesio::detail {

/// A pair as its own bond.
struct KeepPair {
  template <class Real>
  PLESIO_FUNCTION Pair<Real> operator()(Pair<Real> const& pair) const {
    return pair;
  }
};

/// What `by_bond` returns.
template <class... Passes>
struct ByBond {
  template <class Visit>
  PLESIO_FUNCTION void for_each(Visit const& /*visit*/) const {}
};

template <class First, class... Rest>
struct ByBond<First, Rest...> {
  First first;
  ByBond<Rest...> rest;

  explicit ByBond(First const& pass, Rest const&... later)
      : first(pass), rest(ByBond<Rest...>{later...}) {}

  template <class Visit>
  PLESIO_FUNCTION void for_each(Visit const& visit) const {
    visit(first);
    rest.for_each(visit);
  }

  template <class Bond, class Sum>
  PLESIO_FUNCTION void operator()(Row<Bond, Sum> const& row, Sum& on_i) const {
    for (int k = 0; k < row.size(); ++k)
      first(static_cast<Bonds<Bond> const&>(row), k, on_i, row.on(k));
    if constexpr (sizeof...(Rest) > 0) rest(row, on_i);
  }
};

template <class Interact>
inline constexpr bool goes_by_bond = false;
template <class... Passes>
inline constexpr bool goes_by_bond<ByBond<Passes...>> = true;
template <class Interact>
inline constexpr bool goes_by_bond<InLanes<Interact>> = goes_by_bond<Interact>;

template <class Describe, class Interact, class Data>
struct RowFunction {
  static constexpr bool in_lanes = takes_lanes<Interact>;
  static constexpr bool is_by_bond = goes_by_bond<Interact>;

  template <class Real, class Own = Data>
  using Bond =
      std::decay_t<decltype(call_with_data(std::declval<Describe>(), Pair<Real>{}, Own{}, Own{}))>;

  Describe describe;
  Interact interact;
  DataArray<Data> data;

  /// If it is by bond.
  [[nodiscard]] PLESIO_FUNCTION auto const& passes() const {
    if constexpr (in_lanes) {
      return interact.function;
    } else {
      return interact;
    }
  }
};

/// A loop over triplets as one over rows. It gives the neighbors nothing.
template <class Add>
struct EachTwo {
  Add add;

  template <class Scalar, class Sum>
  PLESIO_FUNCTION void operator()(Row<Pair<Scalar>, NoSum> const& row, Sum& sum) const {
    for (int second = 1; second < row.size(); ++second) {
      for (int first = 0; first < second; ++first)
        add(Triplet<Pair<Scalar>>{row[first], row[second]}, sum);
    }
  }
};

}  // namespace plesio::detail
