#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <type_traits>

#include <plesio/detail/input/columns.hpp>
#include <plesio/detail/kokkos_bridge.hpp>

namespace plesio::detail {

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
