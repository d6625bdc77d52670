#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/list/list_storage.hpp>
#include <plesio/neighbor.hpp>
#include <plesio/options.hpp>
#include <plesio/triple.hpp>

namespace plesio {

/// A row of neighbors per particle, in the caller's indices. It is a cheap handle, like a view:
/// capture it by value in a kernel. A rebuild reuses the memory, so it invalidates earlier copies
/// of the handle and views taken from it.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class NeighborList {
 public:
  using memory_space = MemorySpace;

  /// The number of rows: one for each owned particle or query, and for ghosts if that was asked
  /// for.
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return storage_.shape.rows; }

  /// The number of particles, ghosts included. Every neighbor's index is less.
  [[nodiscard]] KOKKOS_FUNCTION int particles() const { return storage_.shape.particles; }

  /// The number of entries in all rows. A full list has both (i, j) and (j, i). With a fixed
  /// capacity, this and `max_count` are upper bounds until `Builder::finish`.
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t pairs() const { return storage_.totals.pairs; }

  /// The length of the longest row.
  [[nodiscard]] KOKKOS_FUNCTION int max_count() const { return storage_.totals.max_count; }

  /// The options it was built with. `algorithm` and `kernels` say what ran, never `automatic`.
  [[nodiscard]] KOKKOS_FUNCTION Options const& options() const { return storage_.options; }

  /// The length of row `i`. Like the next six, call it where `MemorySpace` is readable.
  [[nodiscard]] KOKKOS_FUNCTION int count(int i) const { return storage_.counts(i); }

  /// How many of those come first and are owned. Only for lists built with `Options::split`.
  [[nodiscard]] KOKKOS_FUNCTION int inner_count(int i) const { return storage_.inner_counts(i); }

  /// The index of neighbor `k` of particle `i`, for `k < count(i)`, in either layout.
  [[nodiscard]] KOKKOS_FUNCTION int neighbor(int i, int k) const { return index_of(entry(i, k)); }

  /// 1, 2 or 3 if that neighbor is a flagged 1-2, 1-3 or 1-4 partner, and otherwise 0.
  [[nodiscard]] KOKKOS_FUNCTION int special(int i, int k) const { return special_of(entry(i, k)); }

  /// The shift S of that neighbor j, which lies at `x[j] - x[i] + S·H` from i.
  /// A list built without `Options::shifts` does not know it, and gives zero.
  [[nodiscard]] KOKKOS_FUNCTION Shift shift(int i, int k) const {
    Shift result{};
    for (int axis = 0; axis < 3 && options().shifts; ++axis) {
      result[axis] = is_csr() ? storage_.shifts(storage_.offsets(i) + k, axis)
                              : storage_.shift_table(std::int64_t{i}, k, axis);
    }
    return result;
  }

  /// All that the list knows about that neighbor.
  [[nodiscard]] KOKKOS_FUNCTION Neighbor operator()(int i, int k) const {
    int const value = entry(i, k);
    return {index_of(value), special_of(value), shift(i, k), k};
  }

  /// Where that entry lies in `indices()` or in `table().data()`: from 0 up to `slots()`. It
  /// indexes an array of your own that has a value for each entry, laid out as the list is.
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t slot(int i, int k) const {
    return is_csr() ? storage_.offsets(i) + k
                    : &storage_.table(std::int64_t{i}, k) - storage_.table.data();
  }
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t slots() const {
    return is_csr() ? pairs() : static_cast<std::int64_t>(storage_.table.span());
  }

  /// The `size()` row lengths, and inner counts. The latter are empty unless the list is split.
  [[nodiscard]] auto counts() const { return front(storage_.counts, size()); }
  [[nodiscard]] auto inner_counts() const { return front(storage_.inner_counts, size()); }

  /// In rising order, the rows that `Particles::active` names, and the rows of a split list that
  /// have a ghost. Empty if built without. Until `Builder::finish`, -1 pads them to `size()`.
  [[nodiscard]] auto active_rows() const {
    return front(storage_.active_rows, storage_.totals.active_rows);
  }
  [[nodiscard]] auto border_rows() const {
    return front(storage_.border_rows, storage_.totals.border_rows);
  }

  /// After a build with `no_cutoff`, each row's distance to the last of its `Options::nearest`, or
  /// infinity if it has fewer. Empty otherwise.
  [[nodiscard]] auto kth_distances() const { return front(storage_.kth_distances, size()); }

  /// With a fixed capacity, one int that a build sets to 1 if it did not fit or met a bad value.
  /// That build leaves every row empty. The flag stays set until `Builder::finish`.
  [[nodiscard]] Kokkos::View<int const, MemorySpace> overflow() const { return storage_.overflow; }

  /// CSR: row i is `indices()` from `offsets()(i)` up to `offsets()(i + 1)`. Empty if padded.
  /// Here and in `table`, flagged entries need `index_of` and `special_of`.
  [[nodiscard]] auto offsets() const { return front(storage_.offsets, size() + 1); }
  [[nodiscard]] auto indices() const { return front(storage_.indices, pairs()); }

  /// CSR: `pairs()` by 3 shifts. Empty if padded or built without shifts.
  [[nodiscard]] auto shifts() const { return front(storage_.shifts, pairs(), Kokkos::ALL); }

  /// Padded: at least `size()` by `max_count()` indices, column-major on a GPU and row-major on
  /// the host. Unused entries are -1. Empty if CSR.
  [[nodiscard]] auto table() const { return storage_.table; }

  /// Padded: a shift for each entry of `table()`; unused ones are 0. Empty if CSR or built without.
  [[nodiscard]] auto shift_table() const { return storage_.shift_table; }

 private:
  friend struct detail::Access;

  [[nodiscard]] KOKKOS_FUNCTION bool is_csr() const {
    return storage_.options.layout == Layout::csr;
  }

  /// Some versions of Kokkos compute an offset in the type of the indices.
  [[nodiscard]] KOKKOS_FUNCTION int entry(std::int64_t i, int k) const {
    return is_csr() ? storage_.indices(storage_.offsets(i) + k) : storage_.table(i, k);
  }

  template <class View, class... Rest>
  static View front(View const& view, std::int64_t length, Rest... rest) {
    if (view.extent(0) == 0) return view;
    return Kokkos::subview(view, Kokkos::pair<std::int64_t, std::int64_t>(0, length), rest...);
  }

  detail::ListStorage<MemorySpace> storage_;
};

/// The list that kernels on `ExecutionSpace` build.
template <class ExecutionSpace>
using ListOf = NeighborList<typename ExecutionSpace::memory_space>;

}  // namespace plesio
