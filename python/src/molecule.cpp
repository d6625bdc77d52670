// The edges of one small molecule in NumPy's arrays. Planning a search, and preparing its arguments
// in Python, would take several times as long as testing all pairs here.

#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string_view>

#include <plesio/detail/definition.hpp>

#include "arrays.hpp"
#include "geometry/lattice.hpp"
#include "module.hpp"
#include "numpy_edges.hpp"
#include "settings.hpp"

namespace plesio::detail::python {
namespace {

namespace nb = nanobind;

constexpr std::size_t most_atoms = 64;

class Molecule {
 public:
  explicit Molecule(Positions const& positions) : size_(positions.size) {
    for (int i = 0; i < size_; ++i) atoms_[i] = positions(i);
  }

  [[nodiscard]] bool is_finite() const {
    return std::all_of(atoms_.begin(), atoms_.begin() + size_,
                       [](Vector const& x) { return dot(x, x) < HUGE_VAL; });
  }

  /// Whether no periodic image of the atoms can be within `cutoff` of one of them.
  [[nodiscard]] bool is_alone(Reals const& cell, double cutoff) const {
    Basis vectors{};
    for (int n = 0; n < 9; ++n) vectors[n / 3][n % 3] = cell(n / 3, n % 3);
    Box box;
    if (!geometry::BoxMaker::make(vectors, {true, true, true}, box)) return false;
    for (Vector const& dual : duals_of(vectors).values) {
      double low = 0;
      double high = 0;
      for (int i = 1; i < size_; ++i) {
        low = min(low, dot(atoms_[i] - atoms_[0], dual));
        high = max(high, dot(atoms_[i] - atoms_[0], dual));
      }
      if (!(high - low + cutoff * geometry::length(dual) < 0.99)) return false;
    }
    return true;
  }

  /// Returns the number of edges.
  std::int64_t search(double cutoff, bool half, bool strict) {
    for (int i = 0; i < size_; ++i) {
      for (int j = half ? i + 1 : 0; j < size_; ++j) {
        Vector const d = atoms_[j] - atoms_[i];
        pairs_[count_] = {static_cast<std::uint8_t>(i), static_cast<std::uint8_t>(j)};
        count_ += static_cast<int>(is_within(dot(d, d), cutoff, strict) && i != j);
      }
    }
    return count_;
  }

  void write(EdgeColumns const& edges) const {
    for (int n = 0; n < count_; ++n) {
      auto const [i, j] = pairs_[n];
      if (edges.i.given()) edges.i.store(n, 0, i);
      if (edges.j.given()) edges.j.store(n, 0, j);
      for (int a = 0; a < 3 && edges.shifts.given(); ++a) edges.shifts.store(n, a, 0);
      if (!edges.measures()) continue;
      Pair<> pair{};
      pair.vector = atoms_[j] - atoms_[i];
      pair.squared_distance = dot(pair.vector, pair.vector);
      edges.store_lengths(n, pair);
    }
  }

 private:
  int size_;
  int count_ = 0;
  std::array<Vector, most_atoms> atoms_{};
  std::array<std::array<std::uint8_t, 2>, most_atoms * most_atoms> pairs_{};
};

bool has_triples(Array const& array, std::size_t fewest, std::size_t most) {
  return array.ndim() == 2 && array.shape(1) == 3 && array.shape(0) >= fewest &&
         array.shape(0) <= most;
}

/// Returns None for all that is unusual, which the engine then searches or refuses.
nb::object find_in_molecule(Settings const& settings, std::string_view quantities,
                            nb::handle positions, nb::handle cell) {
  constexpr std::string_view letters = "ijSDd";
  Array const given(positions);
  Array const vectors(cell);
  double const cutoff = settings->cutoff.value_or(0);
  if (!has_triples(given, 0, most_atoms) || (vectors.is_valid() && !has_triples(vectors, 3, 3)) ||
      quantities.find_first_not_of(letters) != std::string_view::npos ||
      cutoff < geometry::smallest_length || cutoff > geometry::largest_length)
    return nb::none();
  Molecule molecule(points_in("positions", given));
  if (!molecule.is_finite() ||
      (vectors.is_valid() && !molecule.is_alone(column_of<Reals>(vectors), cutoff)))
    return nb::none();
  std::int64_t const count = molecule.search(cutoff, settings->half, settings->strict);
  NumpyEdges edges(quantities, 3, given.itemsize() == 4);
  molecule.write(edges.make(count));
  return edges.results();
}

}  // namespace

void define_molecule(nb::module_& module) {
  module.attr("most_atoms_in_molecule") = most_atoms;
  module.def("find_in_molecule", find_in_molecule, nb::arg("settings"), nb::arg("quantities"),
             nb::arg("positions"), nb::arg("cell").none());
}

}  // namespace plesio::detail::python
