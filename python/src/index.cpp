#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "engine/index/index.hpp"
#include "module.hpp"
#include "numpy_edges.hpp"
#include "place.hpp"

namespace plesio::detail::python {
namespace {

namespace nb = nanobind;

using Three = std::array<double, 3>;
using Matrix = std::array<Three, 3>;

Vector vector_of(Three const& values) { return {values[0], values[1], values[2]}; }

Matrix box_from_angles(Three const& lengths, Three const& degrees) {
  Box const box = Box::from_angles(vector_of(lengths), vector_of(degrees), {});
  Matrix rows{};
  for (int n = 0; n < 9; ++n) rows.at(n / 3).at(n % 3) = box.vector(n / 3)[n % 3];
  return rows;
}

using Indices = nb::ndarray<std::int64_t const, nb::ndim<1>, nb::device::cpu>;

/// For each of the `rows` a list of the `j` that go with it in `i`, which ascends.
nb::list rows_as_lists(Indices const& i, Indices const& j, std::int64_t rows, bool sorts) {
  nb::list lists;
  std::vector<std::int64_t> row;
  std::size_t edge = 0;
  for (std::int64_t n = 0; n < rows; ++n) {
    for (row.clear(); edge < i.size() && i(edge) == n; ++edge) row.push_back(j(edge));
    if (sorts) std::sort(row.begin(), row.end());
    lists.append(row);
  }
  return lists;
}

engine::Index::Points points_of(char const* name, Array const& positions, Array const& system) {
  Positions const erased = points_in(name, positions);
  return {erased, per_particle<Integers>("system", system, erased.size)};
}

/// An index on the host or on a GPU.
class PlacedIndex {
 public:
  PlacedIndex(nb::handle given, nb::handle system, int systems, Matrix const& cell,
              std::array<bool, 3> const& pbc, int device, std::uintptr_t stream,
              nb::callable make_bytes)
      : device_(device), allocator_(framework_allocator(std::move(make_bytes), device)) {
    Array const positions(given);
    Array const held(system);
    auto const points = points_of("points", positions, held);
    axes_ = points.positions.is_planar ? 2 : 3;
    is_narrow_ = !points.positions.is_double;
    Box const box(vector_of(cell[0]), vector_of(cell[1]), vector_of(cell[2]),
                  {pbc[0], pbc[1], pbc[2]});
    run_on(device, stream, [&](std::shared_ptr<Stream const> const& own) {
      index_ = std::make_unique<engine::Index>(Context{own, allocator_}, points, systems, box,
                                               Kernels::automatic, thread_count);
    });
  }

  void nearest(nb::tuple const& query, nb::handle indices, nb::handle distances) const {
    Array const first(indices);
    Array const second(distances);
    ask(query, [&](Context const& context, engine::Index::Request const& request) {
      index_->nearest(context, request, {column_of<Integers>(first), column_of<Reals>(second)});
    });
  }

  void count(nb::tuple const& query, nb::handle target) const {
    Array const counts(target);
    ask(query, [&](Context const& context, engine::Index::Request const& request) {
      index_->count(context, request, column_of<Integers>(counts));
    });
  }

  void within(nb::tuple const& query, nb::callable const& make_outputs) const {
    std::array<Array, 6> outputs;
    ask(query, [&](Context const& context, engine::Index::Request const& request) {
      index_->within(context, request, [&](std::int64_t edges) {
        nb::gil_scoped_acquire const lock;
        nb::object const made = make_outputs(edges);
        for (std::size_t n = 0; n < outputs.size(); ++n) outputs.at(n) = Array(made[n]);
        return outputs_of(outputs).edges;
      });
    });
  }

  /// `within` for a few queries in NumPy, whose results it makes itself. Returns None for all that
  /// is unusual.
  [[nodiscard]] nb::object within_few(std::string_view quantities, nb::handle queries,
                                      nb::handle radius, bool strict, bool half) const {
    constexpr int most_rows = 1024;
    if (quantities.find_first_not_of("ijDdP") != std::string_view::npos) return nb::none();
    engine::Index::Request request{{}, 0, {}, strict, half, 1};
    Array const positions = NumpyEdges::reals_in(queries);
    if (!queries.is_none()) {
      if (positions.ndim() != 2 || positions.shape(0) > most_rows) return nb::none();
      request.queries = points_of("queries", positions, {});
    }
    int const rows = index_->rows(request);
    bool const is_number = nb::isinstance<nb::float_>(radius) || nb::isinstance<nb::int_>(radius);
    Array const radii = NumpyEdges::reals_in(radius);
    if (rows > most_rows || (!is_number && radii.ndim() != 1)) return nb::none();
    if (is_number) request.radius = static_cast<double>(nb::float_(radius));
    request.radii = per_particle<Reals>("radius", radii, rows);
    NumpyEdges edges(quantities, axes_, is_narrow_ && positions.itemsize() != sizeof(double));
    run_on(host, 0, [&](std::shared_ptr<Stream const> const& own) {
      index_->within({own, allocator_}, request, [&](std::int64_t count) {
        check_bytes(*allocator_, "this set of edge arrays", edges.bytes(count));
        nb::gil_scoped_acquire const lock;
        return edges.make(count);
      });
    });
    return edges.results();
  }

  void copy_points(std::uintptr_t stream, nb::ndarray<double, nb::c_contig> const& target) const {
    run_on(device_, stream, [&](std::shared_ptr<Stream const> const& own) {
      if (target.size() > 0) own->copy_to_host(target.data(), index_->points(), target.nbytes());
    });
  }

 private:
  template <class Work>
  void ask(nb::tuple const& query, Work const& work) const {
    Array const positions(query[1]);
    Array const system(query[2]);
    Array const radii(query[4]);
    engine::Index::Request request{{},
                                   nb::cast<double>(query[3]),
                                   {},
                                   nb::cast<bool>(query[5]),
                                   nb::cast<bool>(query[6]),
                                   thread_count};
    if (positions.is_valid()) request.queries = points_of("queries", positions, system);
    request.radii = per_particle<Reals>("radius", radii, index_->rows(request));
    run_on(device_, nb::cast<std::uintptr_t>(query[0]),
           [&](std::shared_ptr<Stream const> const& own) {
             work({own, allocator_}, request);
           });
  }

  int device_;
  int axes_;
  bool is_narrow_;
  std::shared_ptr<Allocator const> allocator_;
  std::unique_ptr<engine::Index> index_;
};

}  // namespace

void define_index(nb::module_& module) {
  module.def("box_from_angles", box_from_angles);
  module.def("rows_as_lists", rows_as_lists);
  nb::class_<PlacedIndex>(module, "Index")
      .def(nb::init<nb::handle, nb::handle, int, Matrix const&, std::array<bool, 3> const&, int,
                    std::uintptr_t, nb::callable>(),
           nb::arg("points"), nb::arg("system").none(), nb::arg("systems"), nb::arg("cell"),
           nb::arg("pbc"), nb::arg("device"), nb::arg("stream"), nb::arg("make_bytes"))
      .def("nearest", &PlacedIndex::nearest, nb::arg("query"), nb::arg("indices").none(),
           nb::arg("distances").none())
      .def("count", &PlacedIndex::count)
      .def("within", &PlacedIndex::within)
      .def("within_few", &PlacedIndex::within_few, nb::arg("quantities"), nb::arg("queries").none(),
           nb::arg("radius").none(), nb::arg("strict"), nb::arg("half"))
      .def("copy_points", &PlacedIndex::copy_points);
}

}  // namespace plesio::detail::python
