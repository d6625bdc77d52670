#pragma once

// Makes the results of short calls in NumPy. In Python that would take longer than their search.

#include <nanobind/nanobind.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "arrays.hpp"

namespace plesio::detail::python {

class NumpyEdges {
 public:
  /// The last gives `i` and `j` as the columns of one array.
  static constexpr std::string_view letters = "ijSDdP";

  /// The `quantities` are among the `letters`. Vectors have so many `axes`.
  NumpyEdges(std::string_view quantities, int axes, bool is_narrow)
      : quantities_(quantities), axes_(axes), is_narrow_(is_narrow) {}

  [[nodiscard]] double bytes(std::int64_t edges) const {
    int const real = is_narrow_ ? 4 : 8;
    std::array<int, letters.size()> const sizes{8, 8, 12, axes_ * real, real, 16};
    double sum = 0;
    for (char const letter : quantities_) sum += sizes.at(letters.find(letter));
    return sum * static_cast<double>(edges);
  }

  /// Makes arrays for so many `edges`. It needs Python's lock.
  EdgeColumns make(std::int64_t edges) {
    namespace nb = nanobind;
    Numpy const& numpy = imported();
    std::array<std::int64_t, letters.size()> const widths{0, 0, 3, axes_, 0, 2};
    for (char const letter : quantities_) {
      std::size_t const n = letters.find(letter);
      bool const is_real = letter == 'D' || letter == 'd';
      nb::object const& type = numpy.types.at(is_real ? 2 + int{is_narrow_} : int{letter == 'S'});
      made_.at(n) = widths.at(n) > 0 ? numpy.empty(nb::make_tuple(edges, widths.at(n)), type)
                                     : numpy.empty(edges, type);
      arrays_.at(n) = Array(made_.at(n));
    }
    auto const& [i, j, shifts, vectors, distances, both] = arrays_;
    EdgeColumns columns = outputs_of({i, j, shifts, vectors, distances}).edges;
    if (!both.is_valid()) return columns;
    auto const* const first = static_cast<std::int64_t const*>(both.data());
    columns.i = {first, 2, 0, edges, 0, true};
    columns.j = {first + 1, 2, 0, edges, 0, true};
    return columns;
  }

  [[nodiscard]] nanobind::tuple results() const {
    nanobind::list all;
    for (char const letter : quantities_) all.append(made_.at(letters.find(letter)));
    return nanobind::tuple(all);
  }

 private:
  struct Numpy {
    nanobind::object empty;
    std::array<nanobind::object, 4> types;
  };

  /// It is never freed, since Python may have ended by then.
  static Numpy const& imported() {
    static Numpy const* numpy = nullptr;
    if (numpy != nullptr) return *numpy;
    auto const module = nanobind::module_::import_("numpy");
    auto const type = module.attr("dtype");
    numpy = new Numpy{module.attr("empty"),
                      {type("int64"), type("int32"), type("float64"), type("float32")}};
    return *numpy;
  }

  std::string_view quantities_;
  int axes_;
  bool is_narrow_;
  std::array<nanobind::object, letters.size()> made_;
  std::array<Array, letters.size()> arrays_;
};

}  // namespace plesio::detail::python
