#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>

#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/mpi/detail/erased.hpp>

namespace plesio::detail {

template <class ExecutionSpace, class View>
FieldRef erase_field(View const& view) {
  static_assert(Kokkos::is_view<View>::value, "a field must be a Kokkos::View");
  using T = typename View::value_type;
  static_assert(rank_of<View> >= 1 && rank_of<View> <= 3, "a field is a view of rank 1 to 3");
  static_assert(!std::is_const_v<T> && std::is_trivially_copyable_v<T>,
                "a field's values must be writable and trivially copyable");
  static_assert(Kokkos::SpaceAccessibility<ExecutionSpace, typename View::memory_space>::accessible,
                "a field must be in memory that the execution space can write");
  FieldRows field;
  field.data = view.data();
  field.rows = static_cast<std::int64_t>(view.extent(0));
  for (int axis = 0; axis < rank_of<View>; ++axis) {
    field.strides[axis] = static_cast<std::int64_t>(view.stride(axis));
    if (axis > 0) field.extents[axis - 1] = static_cast<std::int64_t>(view.extent(axis));
  }
  field.element_bytes = sizeof(T);
  field.word_bytes = alignof(T) >= 8 ? 8 : 1 + 3 * static_cast<int>(alignof(T) == 4);
  field.number = number_of<T>();
  return {field, std::make_shared<View>(view), {}};
}

template <class ExecutionSpace, class View>
FieldRef erase_growing_field(ExecutionSpace const& exec, View& view) {
  using Layout = typename View::array_layout;
  constexpr auto dynamic = static_cast<int>(View::traits::rank_dynamic);
  static_assert(
      !std::is_const_v<View> && dynamic > 0 && !std::is_same_v<Layout, Kokkos::LayoutStride>,
      "a field that may grow must be an assignable view with a run-time length, in "
      "LayoutLeft or LayoutRight");
  FieldRef fields = erase_field<ExecutionSpace>(view);
  fields.replace = [&exec, &view](std::int64_t length) {
    auto const rows = static_cast<std::size_t>(length);
    std::string const label = view.label().empty() ? "plesio::field" : view.label();
    if constexpr (dynamic == 1) {
      view = allocate<View>(exec, label, rows);
    } else if constexpr (dynamic == 2) {
      view = allocate<View>(exec, label, rows, view.extent(1));
    } else {
      view = allocate<View>(exec, label, rows, view.extent(1), view.extent(2));
    }
    return erase_field<ExecutionSpace>(view);
  };
  return fields;
}

template <class View>
constexpr void check_position_type() {
  using T = typename View::value_type;
  static_assert(rank_of<View> == 2 && (std::is_same_v<T, float> || std::is_same_v<T, double>),
                "the first view must be the positions: particles by 3, of float or double");
}

}  // namespace plesio::detail
