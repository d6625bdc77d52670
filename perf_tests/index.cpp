// Queries of an `Index` of uniform points, from C++ and in turns with that from C. Both find the 16
// nearest. Those from Python are in python_index.py.

#include <Kokkos_Core.hpp>
#include <memory>

#include <plesio/plesio.h>
#include <plesio/plesio.hpp>

#include "base/message.hpp"
#include "suite.hpp"
#include "support/random.hpp"

namespace plesio::perf {
namespace {

using Points = Kokkos::View<double* [3], Kokkos::LayoutRight>;

Points uniform_points(int count, int seed) {
  Points const points("points", count);
  auto const host = Kokkos::create_mirror_view(points);
  support::Random random(seed);
  for (int n = 0; n < 3 * count; ++n) host(n / 3, n % 3) = random.real(0, 1);
  Kokkos::deep_copy(points, host);
  return points;
}

template <class View>
plesio_array array_of(View const& view, int type) {
  return {view.data(), type, view.extent_int(0), view.extent_int(1), 0, 0};
}

void check(plesio_status status) {
  if (status != PLESIO_OK) throw std::runtime_error(plesio_message());
}

/// C writes to the same tables each time, and C++ returns new ones.
void time_queries(benchmark::State& state, int size, int count) {
  constexpr int k = 16;
  Points const points = uniform_points(size, 1);
  Points const queries = uniform_points(count, 2);
  Index<Space> const index(Space(), points);

  plesio_options options{};
  options.size = sizeof options;
  options.memory = on_gpu ? PLESIO_DEVICE : PLESIO_HOST;
  plesio_array const given = array_of(points, PLESIO_FLOAT64);
  plesio_index* handle = nullptr;
  check(plesio_index_create(&options, &given, nullptr, nullptr, &handle));
  std::unique_ptr<plesio_index, void (*)(plesio_index*)> const owner(handle, plesio_index_destroy);
  Kokkos::View<int**, Kokkos::LayoutRight> const indices("indices", count, k);
  Kokkos::View<double**, Kokkos::LayoutRight> const distances("distances", count, k);
  plesio_query const query{sizeof query, array_of(queries, PLESIO_FLOAT64), 0, {}, 0};
  plesio_array const tables[]{array_of(indices, PLESIO_INT32), array_of(distances, PLESIO_FLOAT64)};

  Suite::measure_against(
      state, [&] { check(plesio_index_nearest(handle, &query, tables, tables + 1, nullptr)); },
      [&] { benchmark::DoNotOptimize(index.nearest(Space(), queries, k)); }, "time_over_c");
}

}  // namespace

void add_index_queries(Suite& suite) {
  for (int const size : {1000, 1000000}) {
    for (int const count : {1, size / 10}) {
      suite.add(detail::message("index/", size, '/', count),
                [=](benchmark::State& state) { time_queries(state, size, count); });
    }
  }
}

}  // namespace plesio::perf
