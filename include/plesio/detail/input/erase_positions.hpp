#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <plesio/detail/input/positions.hpp>
#include <plesio/detail/kokkos_bridge.hpp>

namespace plesio::detail {

/// Describes a container of positions without its type. An adapter specializes it.
template <class Container, class = void>
struct PositionSource : std::false_type {};

template <class View>
struct PositionSource<View, std::enable_if_t<Kokkos::is_view<View>::value>> : std::true_type {
  static Positions describe(View const& view) {
    static_assert(rank_of<View> == 2, "positions must be a rank-2 view: particles by 3 or 2");
    Positions positions{view.data(), static_cast<std::int64_t>(view.stride(0)),
                        static_cast<std::int64_t>(view.stride(1)),
                        static_cast<int>(view.extent(0))};
    positions.is_planar = check_position_extents(view.extent(0), view.extent(1));
    return positions;
  }
};

/// Checks that `ExecutionSpace` can read `container` as positions, and describes it.
template <class ExecutionSpace, class Container>
Positions erase_positions(Container const& container) {
  static_assert(PositionSource<Container>::value,
                "positions must be a Kokkos::View, or with <plesio/cabana.hpp> a Cabana::Slice");
  using Scalar = std::remove_const_t<typename Container::value_type>;
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>,
                "positions must hold float or double");
  static_assert(
      Kokkos::SpaceAccessibility<ExecutionSpace, typename Container::memory_space>::accessible,
      "positions must be in memory that the execution space can read");
  Positions positions = PositionSource<Container>::describe(container);
  positions.is_double = std::is_same_v<Scalar, double>;
  return positions;
}

}  // namespace plesio::detail
