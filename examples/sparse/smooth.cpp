// Smooths a noisy field over the particles: each value becomes a weighted mean of its neighbors'
// and its own. The weights are a sparse matrix on the list's own memory, and a pass is one SpMV.

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <cmath>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>
#include <plesio/sparse.hpp>

#include "example_main.hpp"

namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Field = Kokkos::View<double*>;

/// The root mean square distance from 1.
double noise(Field const& field) {
  double sum = 0;
  Kokkos::parallel_reduce(
      field.size(), KOKKOS_LAMBDA(int i, double& s) { s += (field(i) - 1) * (field(i) - 1); }, sum);
  return std::sqrt(sum / static_cast<double>(field.size()));
}

void run(plesio::io::Snapshot const& snapshot, double cutoff) {
  auto const x = plesio::io::positions_view(Space(), snapshot);
  plesio::Box const box = snapshot.box;
  plesio::Options options;
  options.shifts = true;
  auto const list = plesio::build(Space(), x, box, cutoff, options);
  auto const weights = plesio::crs_matrix(
      Space(), list, KOKKOS_LAMBDA(int i, plesio::Neighbor const& neighbor) {
        plesio::Vector d = box.translation(neighbor.shift);
        for (int k = 0; k < 3; ++k) d[k] += x(neighbor.index, k) - x(i, k);
        double const rest = 1 - (d[0] * d[0] + d[1] * d[1] + d[2] * d[2]) / (cutoff * cutoff);
        return rest * rest;
      });

  Field const field("field", list.size());
  Field const totals("totals", list.size());
  Field const sums("sums", list.size());
  Kokkos::deep_copy(field, 1);
  KokkosSparse::spmv("N", 1.0, weights, field, 0.0, totals);
  Kokkos::parallel_for(
      list.size(), KOKKOS_LAMBDA(int i) { field(i) += std::sin(1.0 * i * i); });

  std::printf("pass 0: noise %.4f\n", noise(field));
  for (int pass = 1; pass <= 3; ++pass) {
    KokkosSparse::spmv("N", 1.0, weights, field, 0.0, sums);
    Kokkos::parallel_for(
        list.size(), KOKKOS_LAMBDA(int i) { field(i) = (field(i) + sums(i)) / (1 + totals(i)); });
    std::printf("pass %d: noise %.4f\n", pass, noise(field));
  }
}

}  // namespace

int main(int argc, char** argv) { return example_main(argc, argv, run); }
