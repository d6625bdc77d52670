// The module `plesio._native`. `_native.pyi` has its signatures.

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cmath>
#include <utility>

#include <plesio/version.hpp>

#include "arrays.hpp"
#include "base/memory.hpp"
#include "finder.hpp"
#include "gradients.hpp"
#include "module.hpp"
#include "place.hpp"

#ifdef PLESIO_NATIVE_CUDA
#include "small_systems.hpp"
#endif

namespace plesio::detail::python {
namespace {

namespace nb = nanobind;

/// Takes arrays of bytes from NumPy, PyTorch or CuPy.
class FrameworkAllocator final : public Allocator {
 public:
  /// Without `spare` bytes, memory starts where its array does.
  FrameworkAllocator(nb::callable make_bytes, bool on_host, std::size_t spare = 128)
      : make_bytes_(std::move(make_bytes)), on_host_(on_host), spare_(spare) {}

  [[nodiscard]] Owner allocate(char const* /*label*/, std::size_t bytes) const override {
    nb::gil_scoped_acquire const lock;
    std::size_t room = bytes + spare_;
    try {
      auto const array = std::make_shared<Array>(make_bytes_(room));
      void* start = const_cast<void*>(array->data());
      return {array, std::align(max<std::size_t>(spare_, 1), bytes, start, room)};
    } catch (nb::python_error const& error) {
      if (error.matches(PyExc_MemoryError)) throw;
      throw Raised{std::current_exception()};  // NOLINT(bugprone-std-exception-baseclass)
    }
  }

  /// On a GPU, only the framework knows what its cache could give back, and it throws by itself.
  [[nodiscard]] double free_bytes() const override {
    return on_host_ ? free_host_bytes() : HUGE_VAL;
  }
  [[nodiscard]] char const* name() const override {
    return on_host_ ? "the host's memory" : "the GPU's memory";
  }

 private:
  nb::callable make_bytes_;
  bool on_host_;
  std::size_t spare_;
};

/// A finder on a stream of the host or of a GPU.
class PlacedFinder {
 public:
  PlacedFinder(Settings const& settings, int device, std::uintptr_t stream, nb::callable make_bytes)
      : device_(device), stream_(stream) {
    auto const allocator = framework_allocator(std::move(make_bytes), device);
    run_on(device, stream, [&](std::shared_ptr<Stream const> const& own) {
      Context const context{own, allocator};
      Finder::Select select;  // NOLINT(misc-const-correctness): it is set only with CUDA.
#ifdef PLESIO_NATIVE_CUDA
      if (device != host) {
        small_.emplace(device, context, settings);
        select = [=](auto const&... arguments) { select_edges(device, arguments...); };
      }
#endif
      finder_ = std::make_unique<Finder>(settings, context, select);
    });
  }

  std::int64_t find(std::array<nb::handle, 6> const& inputs, std::int64_t systems,
                    std::string_view quantities, int edge_bytes,
                    std::optional<nb::callable> const& make_shifts,
                    nb::callable const& make_outputs) {
    InputArrays const arrays{Array(inputs[0]), Array(inputs[1]), Array(inputs[2]),
                             Array(inputs[3]), Array(inputs[4]), Array(inputs[5])};
    Structures const given = structures_of(arrays, systems);
    FrameworkAllocator const lender(make_shifts.value_or(nb::callable()), device_ == host, 0);
    auto const wants = [&](char letter) {
      return quantities.find(letter) != std::string_view::npos;
    };
    Finder::Wanted const wanted{wants('n'), wants('S'), edge_bytes,
                                make_shifts ? &lender : nullptr};
    std::int64_t result = 0;
    std::array<Array, 6> outputs;
    auto const provide = [&](std::int64_t edges, bool has_lent_shifts) {
      nb::gil_scoped_acquire const lock;
      nb::object const made = make_outputs(edges, has_lent_shifts);
      for (std::size_t n = 0; n < outputs.size(); ++n) outputs.at(n) = Array(made[n]);
      return outputs_of(outputs);
    };
    run_on(device_, stream_, [&](std::shared_ptr<Stream const> const& stream) {
      auto const crew = stream->crew(thread_count, given.particles.positions.size);
#ifdef PLESIO_NATIVE_CUDA
      if (auto const edges = small_ ? small_->count(given) : std::nullopt) {
        small_->write(provide(*edges, false).edges);
        result = *edges;
        ++small_searches_;
        return;
      }
#endif
      result = finder_->find(given, wanted, provide);
    });
    return result;
  }

  [[nodiscard]] std::int64_t searches() const { return finder_->searches() + small_searches_; }
  [[nodiscard]] std::int64_t small_searches() const { return small_searches_; }

 private:
  int device_;
  std::uintptr_t stream_;
  std::unique_ptr<Finder> finder_;
#ifdef PLESIO_NATIVE_CUDA
  std::optional<SmallSystems> small_;
#endif
  std::int64_t small_searches_ = 0;
};

void make_settings(Settings* place, std::optional<double> cutoff,
                   std::vector<std::tuple<int, int, double>> const& by_type, bool half, bool sorted,
                   bool strict, bool compares_roots, double skin, int nearest, int max_edges) {
  std::vector<TypeCutoff> type_cutoffs;
  type_cutoffs.reserve(by_type.size());
  for (auto const& [a, b, length] : by_type) type_cutoffs.push_back({a, b, length});
  new (place) Settings(
      {cutoff, type_cutoffs, half, sorted, strict, compares_roots, skin, nearest, max_edges});
}

void pull_back_on(int device, std::uintptr_t stream, std::array<nb::handle, 9> const& given) {
  std::array<Array, 9> arrays;
  for (std::size_t n = 0; n < arrays.size(); ++n) arrays.at(n) = Array(given.at(n));
  auto const& [i, j, shifts, vectors, by_vectors, by_lengths, system, by_positions, by_cells] =
      arrays;
  bool const has_cells = by_cells.is_valid();
  PullBack const step{outputs_of({i, j, shifts, vectors}).edges,
                      column_of<Reals>(by_vectors),
                      column_of<Reals>(by_lengths),
                      column_of<Integers>(system),
                      column_of<Reals>(by_positions),
                      static_cast<double*>(const_cast<void*>(by_cells.data())),
                      has_cells ? static_cast<std::int64_t>(by_cells.shape(0)) : 0,
                      has_cells ? static_cast<std::int64_t>(by_cells.shape(1)) : 0};
  run_on(device, stream, [&](std::shared_ptr<Stream const> const& own) { pull_back(*own, step); });
}

void translate(std::exception_ptr const& exception, void* /*unused*/) {
  try {
    std::rethrow_exception(exception);
  } catch (InvalidInput const& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (OutOfMemory const& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  }
}

void define(nb::module_& module) {
  // What a daemon thread holds at exit is never freed.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = PLESIO_VERSION_STRING;
  module.def("check_host_bytes", [](double bytes) {
    check_bytes(FrameworkAllocator({}, true), "this set of edge arrays", bytes);
  });
  module.def("set_threads", [](int count) { thread_count = count; });
  module.def("threads",
             [] { return thread_count == all_cores ? threads::available() : +thread_count; });
  module.def("take_turn", Turn::take);
  module.def("give_turn_back", Turn::give_back);
  module.def("start_turns_anew", Turn::start_anew);
  module.def("pull_back", pull_back_on);
  define_index(module);
  define_molecule(module);
#ifdef PLESIO_WITH_XLA
  define_xla(module);
#endif
  nb::class_<Settings>(module, "Settings")
      .def("__init__", make_settings, nb::arg("cutoff").none(), nb::arg("by_type"), nb::arg("half"),
           nb::arg("sorted"), nb::arg("strict"), nb::arg("compares_roots"), nb::arg("skin"),
           nb::arg("nearest"), nb::arg("max_edges"));
  nb::class_<PlacedFinder>(module, "Finder")
      .def(nb::init<Settings const&, int, std::uintptr_t, nb::callable>())
      .def("find", &PlacedFinder::find, nb::arg("inputs"), nb::arg("systems"),
           nb::arg("quantities"), nb::arg("edge_bytes"), nb::arg("make_shifts").none(),
           nb::arg("make_outputs"))
      .def_prop_ro("searches", &PlacedFinder::searches)
      .def_prop_ro("small_searches", &PlacedFinder::small_searches);
}

}  // namespace

std::shared_ptr<Allocator const> framework_allocator(nb::callable make_bytes, int device) {
  return std::make_shared<FrameworkAllocator>(std::move(make_bytes), device == host);
}

}  // namespace plesio::detail::python

// NOLINTNEXTLINE: the names and the linkage are Python's.
NB_MODULE(_native, module) { plesio::detail::python::define(module); }
