#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <string>

#include <plesio/cell_list.hpp>
#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/error.hpp>

namespace plesio {
namespace detail {

/// Element `k` of the part of `view` that belongs to particle `i`.
template <class View>
KOKKOS_FUNCTION decltype(auto) element(View const& view, std::int64_t i,
                                       [[maybe_unused]] std::int64_t k) {
  if constexpr (rank_of<View> == 1) {
    return view(i);
  } else if constexpr (rank_of<View> == 2) {
    return view(i, k);
  } else {
    return view(i, k / view.extent(2), k % view.extent(2));
  }
}

/// Gathers `view` into `buffer`, or stores it back. It is no lambda because nvcc ties a lambda to
/// one file, and a program crashes if several of its files instantiate the same one.
template <class Permutation, class View>
struct Permute {
  Permutation permutation;
  View view;
  typename View::value_type* buffer;
  std::int64_t width;
  bool store;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    // A GPU takes long over a division in 64 bits.
    std::int64_t const i = (n | width) >> 32U == 0
                               ? static_cast<std::uint32_t>(n) / static_cast<std::uint32_t>(width)
                               : n / width;
    if (store) {
      element(view, i, n - i * width) = buffer[n];
    } else {
      buffer[n] = element(view, permutation(i), n - i * width);
    }
  }
};

template <class View>
void check_length(View const& view, std::size_t particles) {
  if (view.extent(0) >= particles) return;
  throw InvalidInput("view \"" + view.label() + "\" has " + std::to_string(view.extent(0)) +
                     " rows, but there are " + std::to_string(particles) + " particles");
}

template <class View>
std::size_t bytes_of(View const& view) {
  return view.size() * sizeof(typename View::value_type);
}

/// Only queues kernels. `buffer` has `bytes_of(view)`.
template <class ExecutionSpace, class Permutation, class View>
void permute_view(ExecutionSpace const& exec, Permutation const& permutation, View const& view,
                  void* buffer) {
  static_assert(rank_of<View> >= 1 && rank_of<View> <= 3, "permute takes views of rank 1 to 3");
  static_assert(Kokkos::SpaceAccessibility<ExecutionSpace, typename View::memory_space>::accessible,
                "permuted views must be in memory that the execution space can write");
  if (view.size() == 0) return;
  auto const width = static_cast<std::int64_t>(view.size() / view.extent(0));
  auto const size = width * static_cast<std::int64_t>(permutation.extent(0));
  for (bool const store : {false, true}) {
    Kokkos::parallel_for(
        "plesio::permute", range(exec, size),
        Permute<Permutation, View>{permutation, view,
                                   static_cast<typename View::value_type*>(buffer), width, store});
  }
}

}  // namespace detail

/// Reorders each view in place: row p becomes what row `permutation(p)` was, as for the `order()`
/// of a `VerletList`. Views have rank 1 to 3 and a row per particle, and spare rows stay as they
/// are. Waits for `exec`. Throws `InvalidInput`, before it changes any view, if one is too short.
template <class ExecutionSpace, class... Properties, class... Views>
void permute(ExecutionSpace const& exec, Kokkos::View<int const*, Properties...> const& permutation,
             Views const&... views) {
  (detail::check_length(views, permutation.extent(0)), ...);
  auto const buffer = detail::allocate<Kokkos::View<char*, typename ExecutionSpace::memory_space>>(
      exec, "plesio::permuted", std::max({std::size_t{0}, detail::bytes_of(views)...}));
  (detail::permute_view(exec, permutation, views, buffer.data()), ...);
  detail::wait_for(exec);
}

/// The same into the spatial order of `cells`, which itself keeps the old indices.
template <class ExecutionSpace, class MemorySpace, class... Views>
void permute(ExecutionSpace const& exec, CellList<MemorySpace> const& cells,
             Views const&... views) {
  permute(exec, Kokkos::View<int const*, MemorySpace>(cells.permutation()), views...);
}

}  // namespace plesio
