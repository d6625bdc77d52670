#pragma once

// Describes DLPack arrays to the kernels. Each function throws `InvalidInput` for a wrong shape.

#include <nanobind/ndarray.h>

#include <array>

#include "structures.hpp"

namespace plesio::detail::python {

/// One that is not valid stands for `None`. The Python code has chosen its device and its type.
using Array = nanobind::ndarray<nanobind::ro>;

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
