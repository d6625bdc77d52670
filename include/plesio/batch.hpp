#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <vector>

#include <plesio/box.hpp>
#include <plesio/detail/input/erased.hpp>
#include <plesio/detail/list/list_storage.hpp>

namespace plesio {
namespace detail {

template <class MemorySpace>
struct BatchStorage {
  Kokkos::View<int*, MemorySpace> starts;
  Kokkos::View<Box*, MemorySpace> boxes;
  Kokkos::View<int*, MemorySpace> system_of;
};

template <class ExecutionSpace>
BatchStorage<typename ExecutionSpace::memory_space> make_batch(ExecutionSpace const& exec,
                                                               std::vector<int> const& sizes,
                                                               std::vector<Box> const& boxes);

}  // namespace detail

/// Many systems, each with its own box. Their particles follow each other in one view, and a list
/// uses the indices of that view. A batch stands for the box of a build, and is a cheap handle that
/// a kernel can capture.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class Batch {
 public:
  using memory_space = MemorySpace;

  /// No systems.
  Batch() = default;

  /// System n has `sizes[n]` particles, which may be none, in `boxes[n]`. Waits for `exec`. Throws
  /// `InvalidInput` if the two differ in length, or a size is negative.
  template <class ExecutionSpace>
  Batch(ExecutionSpace const& exec, std::vector<int> const& sizes, std::vector<Box> const& boxes)
      : storage_(detail::make_batch(exec, sizes, boxes)) {}

  /// The number of systems, and of particles in all.
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return storage_.boxes.extent_int(0); }
  [[nodiscard]] KOKKOS_FUNCTION int particles() const { return storage_.system_of.extent_int(0); }

  /// A system's particles go from its start up to the next one's, and `start(size())` is the end.
  /// Like the next two, call it where `MemorySpace` is readable.
  [[nodiscard]] KOKKOS_FUNCTION int start(int system) const {
    return system > 0 ? storage_.starts(system) : 0;
  }
  [[nodiscard]] KOKKOS_FUNCTION int system_of(int i) const { return storage_.system_of(i); }
  [[nodiscard]] KOKKOS_FUNCTION Box const& box(int system) const { return storage_.boxes(system); }

 private:
  friend struct detail::Access;

  detail::BatchStorage<MemorySpace> storage_;
};

template <class ExecutionSpace>
Batch(ExecutionSpace const&, std::vector<int> const&, std::vector<Box> const&)
    -> Batch<typename ExecutionSpace::memory_space>;

namespace detail {

/// An argument that takes a `Box` or a `Batch`.
template <class ExecutionSpace>
struct Boxes {
  using Batch = plesio::Batch<typename ExecutionSpace::memory_space>;
  /// As a parameter's type, this takes no part in deduction.
  using Argument = Boxes;

  Boxes(Box const& one) : box(one) {}
  Boxes(Batch const& batch)
      : systems{batch.size(), batch.particles(), Access::storage(batch).starts.data(),
                Access::storage(batch).boxes.data(), Access::storage(batch).system_of.data()},
        owner(std::make_shared<Batch>(batch)) {}

  /// Open if there is a batch.
  Box box;
  Systems systems;
  std::shared_ptr<void const> owner;
};

}  // namespace detail

/// The type of a parameter that takes a `Box` or a `Batch`.
template <class ExecutionSpace>
using BoxOrBatch = typename detail::Boxes<ExecutionSpace>::Argument;

}  // namespace plesio
