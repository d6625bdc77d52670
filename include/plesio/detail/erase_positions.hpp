#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/detail/positions.hpp>

namespace plesio::detail {

/// Checks that `ExecutionSpace` can read `view` as positions, and describes it without its type.
template <class ExecutionSpace, class View>
Positions erase_positions(View const& view) {
  static_assert(Kokkos::is_view<View>::value, "positions must be a Kokkos::View");
  using Scalar = typename View::non_const_value_type;
  static_assert(rank_of<View> == 2, "positions must be a rank-2 view: particles by 3");
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>,
                "positions must hold float or double");
  static_assert(Kokkos::SpaceAccessibility<ExecutionSpace, typename View::memory_space>::accessible,
                "positions must be in memory that the execution space can read");
  check_position_extents(view.extent(0), view.extent(1));
  return {view.data(), static_cast<std::int64_t>(view.stride(0)),
          static_cast<std::int64_t>(view.stride(1)), static_cast<int>(view.extent(0)),
          std::is_same_v<Scalar, double>};
}

}  // namespace plesio::detail
