#pragma once

// Describes DLPack arrays to the kernels. Each function throws `InvalidInput` for a wrong shape.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <array>

#include <plesio/detail/no_copy.hpp>

#include "structures.hpp"

namespace plesio::detail::python {

/// An object's memory, by Python's protocol for buffers.
class HeldBuffer : NoCopy {
 public:
  HeldBuffer(nanobind::handle object, int flags) {
    if (PyObject_GetBuffer(object.ptr(), &view_, flags) != 0) PyErr_Clear();
  }
  ~HeldBuffer() { PyBuffer_Release(&view_); }

  [[nodiscard]] bool is_valid() const { return view_.obj != nullptr; }
  Py_buffer const* operator->() const { return &view_; }

 private:
  Py_buffer view_{};
};

/// One that is not valid stands for `None`. The Python code has chosen its device and its type.
class Array {
 public:
  Array() = default;

  /// It keeps `object` alive, which is `None` or can be read through DLPack.
  explicit Array(nanobind::handle object);

  /// One that is not valid, unless NumPy's `array` has floats that the kernels can read. The caller
  /// keeps it alive.
  static Array of_numpy_reals(nanobind::handle array);

  /// An array without gaps.
  Array(void const* data, std::int64_t const* shape, std::size_t rank, std::size_t itemsize,
        bool on_host);

  [[nodiscard]] bool is_valid() const { return itemsize_ > 0; }
  [[nodiscard]] void const* data() const { return data_; }
  [[nodiscard]] std::size_t itemsize() const { return itemsize_; }
  [[nodiscard]] bool on_host() const { return on_host_; }
  [[nodiscard]] std::size_t ndim() const { return rank_; }
  [[nodiscard]] std::size_t shape(std::size_t axis) const { return shape_.at(axis); }
  [[nodiscard]] std::int64_t stride(std::size_t axis) const { return strides_.at(axis); }

 private:
  explicit Array(nanobind::ndarray<nanobind::ro> held);

  static constexpr std::size_t most_axes = 6;

  nanobind::ndarray<nanobind::ro> owner_;
  void const* data_ = nullptr;
  std::size_t itemsize_ = 0;
  bool on_host_ = true;
  std::size_t rank_ = 0;
  std::array<std::int64_t, most_axes> shape_{};
  std::array<std::int64_t, most_axes> strides_{};
};

struct InputArrays {
  Array positions;
  Array cell;
  Array pbc;
  Array system;
  Array types;
  Array radii;
};

/// The axes from `first` on.
template <class Erased>
Erased column_of(Array const& array, std::size_t first = 0);

template <class Erased>
Erased per_particle(char const* name, Array const& array, std::size_t particles);

/// They may lie in a plane.
Positions points_in(char const* name, Array const& array);

/// There are so many `systems`. Only `positions` and `pbc` must be valid.
Structures structures_of(InputArrays const& arrays, std::int64_t systems);

/// Those for i, j, S, D, d and n.
Outputs outputs_of(std::array<Array, 6> const& arrays);

}  // namespace plesio::detail::python
