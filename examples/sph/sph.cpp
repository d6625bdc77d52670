// The density of a Plummer sphere, as an SPH code estimates it, beside the analytic profile. Each
// particle's smoothing length is the distance to its 50th nearest.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>
#include <random>

#include <plesio/plesio.hpp>

namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Vectors = Kokkos::View<double* [3]>;

constexpr double pi = 3.141592653589793;
constexpr int count = 50000;

/// The sphere has a mass and a scale length of 1.
double plummer_density(double r) { return 3 / (4 * pi) * std::pow(1 + r * r, -2.5); }

Vectors draw_plummer_sphere() {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): each run is to be the same.
  std::uniform_real_distribution<double> mass_within;
  std::normal_distribution<double> normal;
  Vectors x("x", count);
  auto const host = Kokkos::create_mirror_view(x);
  for (int i = 0; i < count; ++i) {
    double const r = 1 / std::sqrt(std::pow(mass_within(random), -2.0 / 3) - 1);
    plesio::Vector const direction{normal(random), normal(random), normal(random)};
    for (int k = 0; k < 3; ++k) host(i, k) = r * direction[k] / plesio::norm(direction);
  }
  Kokkos::deep_copy(x, host);
  return x;
}

/// The cubic spline that ends at `h`.
KOKKOS_INLINE_FUNCTION double smoothing_kernel(double r, double h) {
  double const q = r / h;
  double const shape = q < 0.5 ? 1 - 6 * q * q * (1 - q) : 2 * (1 - q) * (1 - q) * (1 - q);
  return 8 / (pi * h * h * h) * shape;
}

Kokkos::View<double*> estimate_densities(Vectors const& x) {
  plesio::Options options;
  options.nearest = 50;
  auto const list = plesio::build(Space(), x, plesio::Box::open(), plesio::no_cutoff, options);
  auto const h = list.kth_distances();

  // Among random points, a particle's own mass would make its density a fifth too high.
  Kokkos::View<double*> densities("densities", count);
  plesio::sum_per_particle<double>(
      plesio::ListPairs(Space(), list, x, plesio::Box::open(), plesio::no_cutoff),
      KOKKOS_LAMBDA(plesio::Pair<> const& pair, double& sum) {
        sum += smoothing_kernel(std::sqrt(pair.squared_distance), h(pair.i)) / count;
      },
      KOKKOS_LAMBDA(int i, double sum) { densities(i) = sum; });
  return densities;
}

void compare_in_shells() {
  Vectors const positions = draw_plummer_sphere();
  auto const x = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), positions);
  auto const densities =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), estimate_densities(positions));

  std::printf("%8s %8s %10s %12s %12s\n", "from", "to", "particles", "density", "analytic");
  for (int shell = -2; shell < 3; ++shell) {
    double const inner = std::ldexp(1.0, shell);
    int members = 0;
    double estimated = 0;
    double analytic = 0;
    for (int i = 0; i < count; ++i) {
      double const r = plesio::norm(plesio::Vector{x(i, 0), x(i, 1), x(i, 2)});
      if (r < inner || r >= 2 * inner) continue;
      ++members;
      estimated += densities(i);
      analytic += plummer_density(r);
    }
    std::printf("%8g %8g %10d %12.4e %12.4e\n", inner, 2 * inner, members, estimated / members,
                analytic / members);
  }
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  try {
    compare_in_shells();
  } catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
