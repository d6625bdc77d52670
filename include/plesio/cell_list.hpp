#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/box.hpp>
#include <plesio/detail/cell_order.hpp>
#include <plesio/detail/input/erase.hpp>
#include <plesio/detail/list/list_storage.hpp>
#include <plesio/options.hpp>

namespace plesio {
namespace detail {

template <class MemorySpace>
struct CellStorage {
  Kokkos::View<int*, MemorySpace> offsets;
  Kokkos::View<int*, MemorySpace> permutation;
  Kokkos::View<Triple<int>*, MemorySpace> coordinates;
  Triple<int> divisions{};
};

template <class ExecutionSpace>
CellStorage<typename ExecutionSpace::memory_space> bin(ExecutionSpace const& exec,
                                                       Positions const& positions, Box const& box,
                                                       double cell_size, Kernels kernels);

}  // namespace detail

/// Particles grouped by cell. Only occupied cells exist, ordered by their z, y and x coordinates,
/// and a cell's particles are in rising order, so the result is the same on every back end.
/// It is a cheap handle: capture it by value in a kernel.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class CellList {
 public:
  using memory_space = MemorySpace;

  /// The number of occupied cells.
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return storage_.coordinates.extent_int(0); }

  /// How many cells the box is cut into along a periodic axis; 0 on an open axis.
  [[nodiscard]] KOKKOS_FUNCTION int divisions(int axis) const { return storage_.divisions[axis]; }

  /// The number of particles in `cell`. Like the next three, call it where `MemorySpace` is
  /// readable.
  [[nodiscard]] KOKKOS_FUNCTION int count(int cell) const {
    return storage_.offsets(cell + 1) - storage_.offsets(cell);
  }

  /// Particle `k` of `cell`, for `k < count(cell)`.
  [[nodiscard]] KOKKOS_FUNCTION int particle(int cell, int k) const {
    return storage_.permutation(storage_.offsets(cell) + k);
  }

  /// Where `cell` lies, counted from the origin: in [0, divisions) on a periodic axis, and any
  /// integer on an open one.
  [[nodiscard]] KOKKOS_FUNCTION Triple<int> coordinates(int cell) const {
    return storage_.coordinates(cell);
  }

  /// The cell at `where`, which wraps around periodic axes, or -1 if no particle is there.
  /// Takes logarithmic time.
  [[nodiscard]] KOKKOS_FUNCTION int find(Triple<int> where) const {
    for (int axis = 0; axis < 3; ++axis) {
      int const n = divisions(axis);
      if (n > 0) where[axis] = (where[axis] % n + n) % n;
    }
    int const cell = detail::first_cell_from(storage_.coordinates.data(), size(), where);
    return cell < size() && coordinates(cell) == where ? cell : -1;
  }

  /// The spatial sort: entry p is the particle that belongs at place p. See `permute`.
  [[nodiscard]] auto permutation() const { return storage_.permutation; }

  /// Cell c holds `permutation()` from `offsets()(c)` up to `offsets()(c + 1)`.
  [[nodiscard]] auto offsets() const { return storage_.offsets; }

 private:
  friend struct detail::Access;

  detail::CellStorage<MemorySpace> storage_;
};

/// Sorts particles into cells that are at least `cell_size` wide. Periodic axes are cut into equal
/// cells along the box vectors; open axes are cut perpendicular to those, from the origin.
/// Waits for `exec`. Throws `InvalidInput` for a bad cell size or position.
template <class ExecutionSpace, class Positions>
[[nodiscard]] CellList<typename ExecutionSpace::memory_space> bin(
    ExecutionSpace const& exec, Positions const& positions, Box const& box, double cell_size,
    Kernels kernels = Kernels::automatic) {
  CellList<typename ExecutionSpace::memory_space> cells;
  detail::Access::storage(cells) = detail::bin(
      exec, detail::erase_positions<ExecutionSpace>(positions), box, cell_size, kernels);
  return cells;
}

}  // namespace plesio
