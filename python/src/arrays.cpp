#include "arrays.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include <plesio/error.hpp>
#include <plesio/limits.hpp>

#include "base/message.hpp"

namespace plesio::detail::python {
namespace {

/// As Python prints it.
std::string shape_of(Array const& array) {
  std::string text = "(";
  for (std::size_t n = 0; n < array.ndim(); ++n) text += message(n > 0 ? ", " : "", array.shape(n));
  return text + (array.ndim() == 1 ? ",)" : ")");
}

template <class... Parts>
void check_shape(bool is_right, char const* name, Array const& array, Parts const&... wanted) {
  if (is_right) return;
  throw InvalidInput(
      message(name, " must have the shape ", wanted..., ", but has ", shape_of(array)));
}

Positions positions_of(Array const& array) {
  check_shape(array.ndim() == 2 && array.shape(1) == 3, "positions", array, "(N, 3)");
  return points_in("positions", array);
}

/// Whether the array has `axes` axes of length 3, perhaps after one for the systems.
bool has_triples(Array const& array, std::size_t axes, std::size_t systems) {
  std::size_t const rank = array.ndim();
  return (rank == axes || (rank == axes + 1 && array.shape(0) == systems)) &&
         array.shape(rank - 1) == 3 && array.shape(rank - axes) == 3;
}

Cells cells_of(Array const& cell, Array const& pbc, std::size_t systems) {
  Cells cells;
  if (cell.is_valid()) {
    check_shape(has_triples(cell, 2, systems), "cell", cell, "(3, 3) or (", systems, ", 3, 3)");
    cells.vectors = column_of<Reals>(cell, cell.ndim() - 2);
    cells.stride = cell.ndim() == 3 ? cell.stride(0) : 0;
  }
  check_shape(has_triples(pbc, 1, systems), "pbc", pbc, "(3,) or (", systems, ", 3)");
  auto const* const flags = static_cast<std::uint8_t const*>(pbc.data());
  if (pbc.ndim() == 1 && pbc.on_host()) {
    for (int a = 0; a < 3; ++a) cells.periodic[a] = flags[a * pbc.stride(0)] != 0;
    return cells;
  }
  cells.flags = flags;
  cells.flag_strides[0] = pbc.ndim() == 2 ? pbc.stride(0) : 0;
  cells.flag_strides[1] = pbc.stride(pbc.ndim() - 1);
  return cells;
}

}  // namespace

Array::Array(void const* data, std::int64_t const* shape, std::size_t rank, std::size_t itemsize,
             bool on_host)
    : data_(data), itemsize_(itemsize), on_host_(on_host), rank_(rank) {
  if (rank > most_axes) throw InvalidInput(message("an array has ", rank, " axes"));
  std::int64_t stride = 1;
  for (std::size_t n = rank; n-- > 0; stride *= shape[n]) {
    shape_.at(n) = shape[n];
    strides_.at(n) = stride;
  }
}

Array::Array(nanobind::handle object) {
  if (!object.is_none())
    *this = Array(nanobind::cast<nanobind::ndarray<nanobind::ro>>(object, false));
}

// DLPack takes several times as long as Python's own buffers.
Array Array::of_numpy_reals(nanobind::handle array) {
  HeldBuffer const view(array, PyBUF_RECORDS_RO);
  if (!view.is_valid() || view->ndim > 2) return {};
  std::string_view const format = view->format;
  if (format != "d" && format != "f") return {};
  Array made(view->buf, view->shape, view->ndim, view->itemsize, true);
  auto offsets = reinterpret_cast<std::intptr_t>(view->buf);
  for (int n = 0; n < view->ndim; ++n) {
    offsets |= view->strides[n];
    made.strides_.at(n) = view->strides[n] / view->itemsize;
  }
  return (offsets & (view->itemsize - 1)) == 0 ? made : Array();
}

Array::Array(nanobind::ndarray<nanobind::ro> held) {
  *this = {held.data(), held.shape_ptr(), held.ndim(), held.itemsize(),
           held.device_type() == nanobind::device::cpu::value};
  std::copy_n(held.stride_ptr(), rank_, strides_.begin());
  owner_ = std::move(held);
}

template <class Erased>
Erased column_of(Array const& array, std::size_t first) {
  if (!array.is_valid()) return {};
  bool const is_table = array.ndim() > first + 1;
  return {array.data(),
          array.stride(first),
          is_table ? array.stride(first + 1) : 0,
          static_cast<std::int64_t>(array.shape(first)),
          is_table ? static_cast<int>(array.shape(first + 1)) : 0,
          array.itemsize() == 8};
}

template <class Erased>
Erased per_particle(char const* name, Array const& array, std::size_t particles) {
  check_shape(!array.is_valid() || (array.ndim() == 1 && array.shape(0) == particles), name, array,
              '(', particles, ",) like the positions");
  return column_of<Erased>(array);
}

template Integers column_of(Array const&, std::size_t);
template Reals column_of(Array const&, std::size_t);
template Integers per_particle(char const*, Array const&, std::size_t);
template Reals per_particle(char const*, Array const&, std::size_t);

Positions points_in(char const* name, Array const& array) {
  check_shape(array.ndim() == 2 && (array.shape(1) == 3 || array.shape(1) == 2), name, array,
              "(N, 3) or (N, 2)");
  Positions points{array.data(), array.stride(0), array.stride(1), static_cast<int>(array.shape(0)),
                   array.itemsize() == 8};
  points.is_planar = check_position_extents(array.shape(0), array.shape(1));
  return points;
}

Structures structures_of(InputArrays const& arrays, std::int64_t systems) {
  Structures given;
  given.particles.positions = positions_of(arrays.positions);
  int const size = given.particles.owned = given.particles.positions.size;
  given.particles.types = per_particle<Integers>("types", arrays.types, size);
  given.particles.radii = per_particle<Reals>("radii", arrays.radii, size);
  given.system = per_particle<Integers>("system", arrays.system, size);
  if (systems > max_particles || (systems == 0 && size > 0)) {
    throw InvalidInput(message("there are ", systems, " systems, outside 1 to ", max_particles));
  }
  if (systems != 1 && !given.system.given()) {
    throw InvalidInput(
        message("there are ", systems, " systems, so the call needs each particle's system"));
  }
  given.systems = static_cast<int>(systems);
  given.cells = cells_of(arrays.cell, arrays.pbc, systems);
  return given;
}

Outputs outputs_of(std::array<Array, 6> const& arrays) {
  auto const& [i, j, shifts, vectors, distances, count] = arrays;
  return {{column_of<Integers>(i), column_of<Integers>(j), column_of<Integers>(shifts),
           column_of<Reals>(vectors), column_of<Reals>(distances)},
          {count.data(), 0, 0, count.is_valid() ? 1 : -1, 0, count.itemsize() == 8}};
}

}  // namespace plesio::detail::python
