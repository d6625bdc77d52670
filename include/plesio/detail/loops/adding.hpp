#pragma once

// How kernels call a caller's function.

#include <type_traits>

#include <plesio/detail/loops/portable/row_walk.hpp>
#include <plesio/detail/loops/side_effects.hpp>

namespace plesio::detail {

/// The sum of a loop that only visits.
struct NoSum {
  PLESIO_FUNCTION NoSum& operator+=(NoSum const& /*more*/) { return *this; }
};

struct NoStore {
  template <class Sum>
  PLESIO_FUNCTION void operator()(int /*i*/, Sum const& /*sum*/) const {}
};

/// The data of a loop that has none.
struct NoData {};

template <class Data>
inline constexpr bool has_data = !std::is_same_v<Data, NoData>;

/// A particle's data, in whole words.
template <class Data>
struct alignas(alignof(Data) < 4 ? 4 : alignof(Data)) Stored {
  Data value;
};

/// The data of a loop, by *place*. That is a point of a compact list, and otherwise a particle.
template <class Data>
struct DataArray {
  Stored<Data> const* stored = nullptr;

  [[nodiscard]] PLESIO_FUNCTION Data operator[]([[maybe_unused]] int place) const {
    if constexpr (has_data<Data>) {
      return stored[place].value;
    } else {
      return {};
    }
  }
};

/// What `in_lanes` returns.
template <class Function>
struct InLanes {
  static constexpr bool writes_only_sums = true;

  Function function;

  template <class... Arguments>
  PLESIO_FUNCTION decltype(auto) operator()(Arguments&&... arguments) const {
    return function(arguments...);
  }
};

template <class Function>
inline constexpr bool takes_lanes = false;
template <class Function>
inline constexpr bool takes_lanes<InLanes<Function>> = true;

/// Calls `function` with a pair, the data of its two particles if there are any, and `more`.
template <class Function, class AnyPair, class Data, class... More>
PLESIO_FUNCTION decltype(auto) call_with_data(Function const& function, AnyPair const& pair,
                                              [[maybe_unused]] Data const& of_i,
                                              [[maybe_unused]] Data const& of_j, More&... more) {
  if constexpr (has_data<Data>) {
    return function(pair, of_i, of_j, more...);
  } else {
    return function(pair, more...);
  }
}

/// What `central_force` puts in lanes. Some kernels call the `force` itself.
template <class Force>
struct Central {
  Force force;

  template <class Real, class Data>
  PLESIO_FUNCTION void operator()(Pair<Real> const& pair, Data const& of_i, Data const& of_j,
                                  Triple<Real>& on_i, Triple<Real>& on_j) const {
    Real const scale = call_with_data(force, pair, of_i, of_j);
    on_i -= scale * pair.vector;
    on_j += scale * pair.vector;
  }
  template <class Real>
  PLESIO_FUNCTION void operator()(Pair<Real> const& pair, Triple<Real>& on_i,
                                  Triple<Real>& on_j) const {
    (*this)(pair, NoData{}, NoData{}, on_i, on_j);
  }
};

template <class Function>
inline constexpr bool is_central = false;
template <class Force>
inline constexpr bool is_central<InLanes<Central<Force>>> = true;

template <class Item>
struct Triplet {
  Item first;
  Item second;
};

/// Gives a caller's function an item as its arguments, and then the sum if it has one. If it
/// `interacts`, it gets a second sum too.
template <class Function, bool interacts = false, class Data = NoData>
struct Adding {
  static constexpr bool writes_only_sums = vouches<Function>;

  Function function;
  DataArray<Data> data{};

  template <class Item, class Sum>
  PLESIO_FUNCTION void operator()(Item const& item, Sum& sum) const {
    Sum unused{};
    (*this)(item, sum, unused);
  }

  /// For a kernel that has the data at hand, perhaps in lanes.
  template <class Real, class Own, class Sum>
  PLESIO_FUNCTION void operator()(Pair<Real> const& pair, Own const& of_i, Own const& of_j,
                                  [[maybe_unused]] Sum& sum, [[maybe_unused]] Sum& other) const {
    if constexpr (interacts) {
      call_with_data(function, pair, of_i, of_j, sum, other);
    } else if constexpr (std::is_same_v<Sum, NoSum>) {
      call_with_data(function, pair, of_i, of_j);
    } else {
      call_with_data(function, pair, of_i, of_j, sum);
    }
  }

  template <class Scalar, class Sum>
  PLESIO_FUNCTION void operator()(Pair<Scalar> const& pair, Sum& sum, Sum& other) const {
    (*this)(pair, data[pair.i], data[pair.j], sum, other);
  }
  template <class Scalar, class Sum>
  PLESIO_FUNCTION void operator()(PlacedPair<Scalar> const& pair, Sum& sum, Sum& other) const {
    (*this)(static_cast<Pair<Scalar> const&>(pair), data[pair.own], data[pair.other], sum, other);
  }
  template <class AnyPair, class Sum>
  PLESIO_FUNCTION void operator()(Triplet<AnyPair> const& two, Sum& sum, Sum& /*other*/) const {
    call(sum, two.first, two.second);
  }
  template <class Sum>
  PLESIO_FUNCTION void operator()(Entry const& entry, Sum& sum, Sum& /*other*/) const {
    call(sum, entry.i, entry.neighbor);
  }
  template <class Sum>
  PLESIO_FUNCTION void operator()(Triplet<Entry> const& two, Sum& sum, Sum& /*other*/) const {
    call(sum, two.first.i, two.first.neighbor, two.second.neighbor);
  }

  template <class Sum, class... Arguments>
  PLESIO_FUNCTION void call([[maybe_unused]] Sum& sum, Arguments const&... arguments) const {
    if constexpr (std::is_same_v<Sum, NoSum>) {
      function(arguments...);
    } else {
      function(arguments..., sum);
    }
  }
};

}  // namespace plesio::detail
