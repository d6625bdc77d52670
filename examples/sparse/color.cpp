// Applies a half list without atomics. Row i writes to i and to its neighbors, so two rows may run
// together if they are more than two edges apart: a distance-2 coloring of the full list's graph.

#include <KokkosGraph_Distance2Color.hpp>
#include <KokkosKernels_Handle.hpp>
#include <cmath>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>
#include <plesio/sparse.hpp>

#include "example_main.hpp"

namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Memory = Space::memory_space;
using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<std::int64_t, int, double, Space,
                                                                Memory, Memory>;

void run(plesio::io::Snapshot const& snapshot, double cutoff) {
  auto const x = plesio::io::positions_view(Space(), snapshot);
  plesio::Options options;
  options.shifts = snapshot.box.needs_shifts(cutoff);
  auto const full = plesio::build(Space(), x, snapshot.box, cutoff, options);
  options.half = true;
  auto const half = plesio::build(Space(), x, snapshot.box, cutoff, options);

  auto const graph = plesio::crs_graph(Space(), full);
  Handle handle;
  handle.create_distance2_graph_coloring_handle();
  KokkosGraph::Experimental::graph_color_distance2(&handle, full.size(), graph.row_map,
                                                   graph.entries);
  auto const colors = handle.get_distance2_graph_coloring_handle()->get_vertex_colors();
  auto const count =
      static_cast<int>(handle.get_distance2_graph_coloring_handle()->get_num_colors());

  // Each pair adds one to both of its particles, as a force loop adds f and -f.
  Kokkos::View<int*> const sums("sums", half.size());
  for (int color = 1; color <= count; ++color) {
    Kokkos::parallel_for(
        half.size(), KOKKOS_LAMBDA(int i) {
          if (colors(i) != color) return;
          for (int k = 0; k < half.count(i); ++k) {
            ++sums(i);
            ++sums(half.neighbor(i, k));
          }
        });
  }

  int wrong = 0;
  Kokkos::parallel_reduce(
      full.size(), KOKKOS_LAMBDA(int i, int& n) { n += sums(i) != full.count(i); }, wrong);
  std::printf("%d colors; %d of %d sums differ from the full list's\n", count, wrong, full.size());
}

}  // namespace

int main(int argc, char** argv) { return example_main(argc, argv, run); }
