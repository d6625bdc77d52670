#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <memory>

#include <plesio/permute.hpp>

namespace plesio {

/// Puts particles into spatial order every few steps. It does what `bin` and `permute` do, but
/// keeps its workspace, and allocates only if that has to grow or the cells are mostly empty.
/// Destroy it before `Kokkos::finalize`.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class SpatialSort {
 public:
  using memory_space = typename ExecutionSpace::memory_space;

  explicit SpatialSort(ExecutionSpace const& exec, Kernels kernels = Kernels::automatic);
  /// It can be moved, but not copied.
  SpatialSort(SpatialSort&& other) noexcept = default;
  SpatialSort& operator=(SpatialSort&& other) noexcept = default;
  ~SpatialSort() = default;

  /// Reorders the view `positions` and each of `others` in place, into the order that
  /// `bin(exec, positions, box, cell_size)` gives. The others have rank 1 to 3 and a row per
  /// particle, and their spare rows stay as they are. Waits for the instance. Throws
  /// `InvalidInput`, before it changes any view, for a bad cell size or position, or a view that is
  /// too short.
  template <class Positions, class... Views>
  void sort(Positions const& positions, Box const& box, double cell_size, Views const&... others) {
    (detail::check_length(others, positions.extent(0)), ...);
    void* const buffer =
        find_order(detail::erase_positions<ExecutionSpace>(positions), box, cell_size,
                   std::max({detail::bytes_of(positions), detail::bytes_of(others)...}));
    detail::permute_view(exec_, permutation(), positions, buffer);
    (detail::permute_view(exec_, permutation(), others, buffer), ...);
    detail::wait_for(exec_);
  }

  /// Entry p is the index that the particle now at place p had before the last sort.
  [[nodiscard]] Kokkos::View<int const*, memory_space> permutation() const {
    return Kokkos::subview(order_, Kokkos::pair<int, int>(0, size_));
  }

 private:
  struct Workspace;

  /// Returns a buffer of so many bytes.
  void* find_order(detail::Positions const& positions, Box const& box, double cell_size,
                   std::size_t buffer_bytes);

  ExecutionSpace exec_;
  Kokkos::View<int*, memory_space> order_;
  int size_ = 0;
  std::shared_ptr<Workspace> workspace_;
};

}  // namespace plesio
