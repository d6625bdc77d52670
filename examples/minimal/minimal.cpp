// Sorts a simple cubic crystal in space, builds its neighbor list, and uses the list in a kernel.

#include <Kokkos_Core.hpp>
#include <iostream>

#include <plesio/plesio.hpp>

namespace {

void run() {
  Kokkos::DefaultExecutionSpace const exec;
  Kokkos::View<double* [3]> const x("x", 1000);
  Kokkos::parallel_for(
      x.extent(0), KOKKOS_LAMBDA(int i) {
        for (int axis = 0, rest = i; axis < 3; ++axis, rest /= 10) x(i, axis) = rest % 10;
      });

  auto const box = plesio::Box::periodic(10, 10, 10);
  double const cutoff = 1.5;
  plesio::permute(exec, plesio::bin(exec, x, box, cutoff), x);
  auto const list = plesio::build(exec, x, box, cutoff);

  int in_plane = 0;
  Kokkos::parallel_reduce(
      list.size(),
      KOKKOS_LAMBDA(int i, int& sum) {
        for (int k = 0; k < list.count(i); ++k) {
          if (x(list.neighbor(i, k), 2) == x(i, 2)) ++sum;
        }
      },
      in_plane);
  std::cout << list.pairs() << " pairs, " << in_plane << " of them in one plane\n";
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  try {
    run();
  } catch (std::exception const& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
