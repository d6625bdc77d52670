#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/list_storage.hpp>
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

  /// The number of particles, and of rows.
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return storage_.size; }

  /// The number of entries in all rows. A full list has both (i, j) and (j, i).
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t pairs() const { return storage_.pairs; }

  /// The length of the longest row.
  [[nodiscard]] KOKKOS_FUNCTION int max_count() const { return storage_.max_count; }

  /// The options it was built with. `algorithm` and `kernels` say what ran, never `automatic`.
  [[nodiscard]] KOKKOS_FUNCTION Options const& options() const { return storage_.options; }

  /// The length of row `i`. Like `neighbor` and `shift`, call it where `MemorySpace` is readable.
  [[nodiscard]] KOKKOS_FUNCTION int count(int i) const { return storage_.counts(i); }

  /// Neighbor `k` of particle `i`, for `k < count(i)`, in either layout.
  [[nodiscard]] KOKKOS_FUNCTION int neighbor(int i, int k) const {
    return is_csr() ? storage_.indices(storage_.offsets(i) + k) : storage_.table(i, k);
  }

  /// The shift S of that neighbor j, which lies at `x[j] - x[i] + S·H` from i.
  /// Only for lists built with `Options::shifts`.
  [[nodiscard]] KOKKOS_FUNCTION Shift shift(int i, int k) const {
    Shift result{};
    for (int axis = 0; axis < 3; ++axis) {
      result[axis] = is_csr() ? storage_.shifts(storage_.offsets(i) + k, axis)
                              : storage_.shift_table(i, k, axis);
    }
    return result;
  }

  /// The `size()` row lengths.
  [[nodiscard]] auto counts() const { return front(storage_.counts, size()); }

  /// CSR: row i is `indices()` from `offsets()(i)` up to `offsets()(i + 1)`. Empty if padded.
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

  template <class View, class... Rest>
  static View front(View const& view, std::int64_t length, Rest... rest) {
    if (view.extent(0) == 0) return view;
    return Kokkos::subview(view, Kokkos::pair<std::int64_t, std::int64_t>(0, length), rest...);
  }

  detail::ListStorage<MemorySpace> storage_;
};

}  // namespace plesio
