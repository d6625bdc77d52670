#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <type_traits>

#include <plesio/detail/input/erased.hpp>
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

/// A member of `Particles` or `EdgeViews`. It takes any view of `rank` that suits `Erased`, and
/// keeps it alive.
template <class MemorySpace, class Erased, int rank = 1, bool written = false>
class Field {
 public:
  Field() = default;

  template <class View, class = std::enable_if_t<Kokkos::is_view<View>::value>>
  Field(View const& view) : owner_(std::make_shared<View>(view)) {
    using Value = typename View::non_const_value_type;
    static_assert(rank_of<View> == rank,
                  "special bonds, shifts and vectors are views of rank 2, and the rest of rank 1");
    static_assert(!written || !std::is_const_v<typename View::value_type>,
                  "a view to write to cannot be const");
    static_assert(
        std::is_same_v<Erased, Reals> ? std::is_floating_point_v<Value> : std::is_integral_v<Value>,
        "radii, vectors and distances must be float or double, and the rest integers");
    static_assert(sizeof(Value) == 4 || sizeof(Value) == 8, "values must have 32 or 64 bits");
    static_assert(Kokkos::SpaceAccessibility<typename MemorySpace::execution_space,
                                             typename View::memory_space>::accessible,
                  "this view must be in the same memory as the positions");
    column_.data = view.data();
    column_.row_stride = static_cast<std::int64_t>(view.stride(0));
    column_.rows = static_cast<std::int64_t>(view.extent(0));
    column_.is_wide = sizeof(Value) == 8;
    if constexpr (rank == 2) {
      column_.column_stride = static_cast<std::int64_t>(view.stride(1));
      column_.columns = static_cast<int>(view.extent(1));
    }
  }

  [[nodiscard]] Erased const& column() const { return column_; }

 private:
  Erased column_;
  std::shared_ptr<void const> owner_;
};

}  // namespace plesio::detail
