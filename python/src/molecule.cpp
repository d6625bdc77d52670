// The edges of one small molecule in NumPy's arrays. Planning a search, and preparing its arguments
// in Python, would take several times as long as testing all pairs here.

#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>

#include <array>
#include <cmath>
#include <optional>
#include <string_view>

#include <plesio/detail/definition.hpp>

#include "arrays.hpp"
#include "geometry/lattice.hpp"
#include "module.hpp"
#include "settings.hpp"

namespace plesio::detail::python {
namespace {

namespace nb = nanobind;

constexpr std::size_t most_atoms = 64;

using Atoms = std::array<Vector, most_atoms>;

/// Whether no periodic image of these atoms can be within `cutoff` of one of them.
bool is_alone(Atoms const& atoms, int size, Reals const& cell, double cutoff) {
  Basis vectors{};
  for (int n = 0; n < 9; ++n) vectors[n / 3][n % 3] = cell(n / 3, n % 3);
  Box box;
  if (!geometry::BoxMaker::make(vectors, {true, true, true}, box)) return false;
  for (Vector const& dual : duals_of(vectors).values) {
    double low = 0;
    double high = 0;
    for (int i = 1; i < size; ++i) {
      low = min(low, dot(atoms[i] - atoms[0], dual));
      high = max(high, dot(atoms[i] - atoms[0], dual));
    }
    if (!(high - low + cutoff * geometry::length(dual) < 0.99)) return false;
  }
  return true;
}

/// Returns None for all that is unusual, which the engine then searches or refuses. `cell` is None
/// or periodic along all axes. `empty` is NumPy's, and `types` has its types of 64-bit and 32-bit
/// integers.
nb::object find_in_molecule(Settings const& settings, std::string_view quantities,
                            nb::handle positions, nb::handle cell, nb::handle empty,
                            nb::tuple const& types) {
  constexpr std::string_view letters = "ijSDd";
  Array const given(positions);
  Array const vectors(cell);
  if (given.ndim() != 2 || given.shape(1) != 3 || given.shape(0) > most_atoms ||
      (vectors.is_valid() &&
       (vectors.ndim() != 2 || vectors.shape(0) != 3 || vectors.shape(1) != 3)) ||
      quantities.find_first_not_of(letters) != std::string_view::npos)
    return nb::none();
  double const cutoff = settings->cutoff.value_or(0);
  if (!(cutoff >= geometry::smallest_length && cutoff <= geometry::largest_length))
    return nb::none();
  Positions const points = points_in("positions", given);
  Atoms atoms{};
  for (int i = 0; i < points.size; ++i) {
    atoms[i] = points(i);
    if (!(dot(atoms[i], atoms[i]) < HUGE_VAL)) return nb::none();
  }
  if (vectors.is_valid() && !is_alone(atoms, points.size, column_of<Reals>(vectors), cutoff))
    return nb::none();

  std::array<std::uint16_t, most_atoms * most_atoms> pairs;  // NOLINT(*-member-init): it is large.
  std::size_t count = 0;
  for (int i = 0; i < points.size; ++i) {
    for (int j = settings->half ? i + 1 : 0; j < points.size; ++j) {
      Vector const d = atoms[j] - atoms[i];
      pairs[count] = static_cast<std::uint16_t>(i * most_atoms + j);
      count += static_cast<std::size_t>(is_within(dot(d, d), cutoff, settings->strict) & (i != j));
    }
  }

  std::array<nb::object, letters.size()> made;
  std::array<Array, 6> arrays;
  nb::list results;
  for (char const letter : quantities) {
    std::size_t const n = letters.find(letter);
    if (!made.at(n).is_valid()) {
      nb::object const type =
          n < 3 ? nb::object(types[n / 2]) : nb::object(positions.attr("dtype"));
      made.at(n) = letter == 'S' || letter == 'D' ? empty(nb::make_tuple(count, 3), type)
                                                  : empty(count, type);
      arrays.at(n) = Array(made.at(n));
    }
    results.append(made.at(n));
  }
  EdgeColumns const edges = outputs_of(arrays).edges;
  for (std::int64_t n = 0; n < static_cast<std::int64_t>(count); ++n) {
    std::size_t const i = pairs[n] / most_atoms;
    std::size_t const j = pairs[n] % most_atoms;
    if (edges.i.given()) edges.i.store(n, 0, i);
    if (edges.j.given()) edges.j.store(n, 0, j);
    for (int a = 0; a < 3 && edges.shifts.given(); ++a) edges.shifts.store(n, a, 0);
    if (!edges.measures()) continue;
    Pair<> pair{};
    pair.vector = atoms[j] - atoms[i];
    pair.squared_distance = dot(pair.vector, pair.vector);
    edges.store_lengths(n, pair);
  }
  return nb::tuple(results);
}

}  // namespace

void define_molecule(nb::module_& module) {
  module.attr("most_atoms_in_molecule") = most_atoms;
  module.def("find_in_molecule", find_in_molecule, nb::arg("settings"), nb::arg("quantities"),
             nb::arg("positions"), nb::arg("cell").none(), nb::arg("empty"), nb::arg("types"));
}

}  // namespace plesio::detail::python
