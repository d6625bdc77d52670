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

  /// One that is not valid, unless `object` is a plain array of NumPy's with readable floats.
  static Array reals_in(nanobind::handle object) {
    return object.type().is(imported().array_type) ? Array::of_numpy_reals(object) : Array();
  }

  [[nodiscard]] double bytes(std::int64_t edges) const {
    double sum = 0;
    for (char const letter : quantities_) sum += max(width_of(letter), 1) * bytes_of(letter);
    return sum * static_cast<double>(edges);
  }

  /// Makes arrays for so many `edges`. It needs Python's lock.
  EdgeColumns make(std::int64_t edges) {
    EdgeColumns columns;
    for (char const letter : quantities_) {
      int const width = width_of(letter);
      void* const data = make_array(letter, edges);
      bool const is_wide = bytes_of(letter) == 8;
      Integers const integers{data, max(width, 1), int{width > 0}, edges, width, is_wide};
      if (letter == 'i') columns.i = integers;
      if (letter == 'j') columns.j = integers;
      if (letter == 'S') columns.shifts = integers;
      if (letter == 'D') columns.vectors = {data, width, 1, edges, width, is_wide};
      if (letter == 'd') columns.distances = {data, 1, 0, edges, 0, is_wide};
      if (letter != 'P') continue;
      columns.i = {data, 2, 0, edges, 0, true};
      columns.j = {static_cast<std::int64_t*>(data) + 1, 2, 0, edges, 0, true};
    }
    return columns;
  }

  [[nodiscard]] nanobind::tuple results() const {
    auto all = nanobind::steal<nanobind::tuple>(PyTuple_New(quantities_.size()));
    if (!all.is_valid()) throw nanobind::python_error();
    for (std::size_t n = 0; n < quantities_.size(); ++n)
      PyTuple_SET_ITEM(all.ptr(), n, made_.at(letters.find(quantities_[n])).inc_ref().ptr());
    return all;
  }

 private:
  struct Numpy {
    nanobind::object array_type;
    nanobind::object empty;
    std::array<nanobind::object, 4> types;
  };

  /// It is never freed, since Python may have ended by then.
  static Numpy const& imported() {
    static Numpy const* numpy = nullptr;
    if (numpy != nullptr) return *numpy;
    auto const module = nanobind::module_::import_("numpy");
    auto const type = module.attr("dtype");
    numpy = new Numpy{module.attr("ndarray"),
                      module.attr("empty"),
                      {type("int64"), type("int32"), type("float64"), type("float32")}};
    return *numpy;
  }

  static bool is_real(char letter) { return letter == 'D' || letter == 'd'; }

  /// The columns of an array, or 0 if it has one axis.
  [[nodiscard]] int width_of(char letter) const {
    if (letter == 'D') return axes_;
    if (letter == 'S') return 3;
    return letter == 'P' ? 2 : 0;
  }

  [[nodiscard]] int bytes_of(char letter) const {
    return letter == 'S' || (is_real(letter) && is_narrow_) ? 4 : 8;
  }

  /// Returns its memory.
  void* make_array(char letter, std::int64_t edges) {
    Numpy const& numpy = imported();
    int const width = width_of(letter);
    auto const& type = numpy.types.at(2 * int{is_real(letter)} + int{bytes_of(letter) == 4});
    nanobind::object& made = made_.at(letters.find(letter));
    made = width > 0 ? numpy.empty(nanobind::make_tuple(edges, width), type)
                     : numpy.empty(edges, type);
    HeldBuffer const view(made, PyBUF_WRITABLE);
    if (!view.is_valid()) throw std::bad_alloc();
    return view->buf;
  }

  std::string_view quantities_;
  int axes_;
  bool is_narrow_;
  std::array<nanobind::object, letters.size()> made_;
};

}  // namespace plesio::detail::python
