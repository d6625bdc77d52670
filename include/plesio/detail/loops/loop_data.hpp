#pragma once

// What a loop copies into the order of its places before it runs. See `DataArray`.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <plesio/detail/loops/adding.hpp>
#include <plesio/detail/loops/pair_source.hpp>

namespace plesio::detail {

struct NoLoad {
  PLESIO_FUNCTION NoData operator()(int /*i*/) const { return {}; }
};

/// What `with_data` returns.
template <class Pairs, class Load>
struct WithData {
  Pairs const& pairs;
  Load load;
  /// Whether ghosts get the data of their owners.
  bool is_shared;
};

template <class Load>
using DataOf = std::decay_t<decltype(std::declval<Load const&>()(0))>;

/// A thread serves a place.
template <class Load>
struct GatherData {
  using Data = DataOf<Load>;

  Load load;
  GraphGuard guard{};
  /// Null if places are particles.
  int const* order = nullptr;
  /// It takes the particles from the `first` to the `end`.
  int first = 0;
  int end = 0;
  /// If given, it has the data of each particle already.
  Stored<Data> const* loaded = nullptr;
  Stored<Data>* data = nullptr;
  /// Of each particle and of each point, or null.
  int const* kinds = nullptr;
  int* point_kinds = nullptr;

  KOKKOS_FUNCTION void operator()(std::int64_t place) const {
    if (!guard.admits(false)) return;
    int const i = order != nullptr ? order[place] : static_cast<int>(place);
    if (i < first || i >= end) return;
    if constexpr (has_data<Data>) data[place].value = loaded != nullptr ? loaded[i].value : load(i);
    if (point_kinds != nullptr) point_kinds[place] = kinds[i];
  }
};

}  // namespace plesio::detail
