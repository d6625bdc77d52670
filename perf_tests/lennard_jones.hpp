#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/triple.hpp>

namespace plesio::perf {

struct Force {
  Vector value{};

  KOKKOS_FUNCTION Force& operator+=(Force const& more) {
    for (int k = 0; k < 3; ++k) value[k] += more.value[k];
    return *this;
  }
};

/// The arithmetic of a force pass, whoever's list it walks.
struct LennardJones {
  Kokkos::View<double* [3]> x;
  Kokkos::View<double* [3]> f { "f", x.extent(0) };

  KOKKOS_FUNCTION void add(int i, int j, Force& sum) const {
    Vector d{};
    for (int k = 0; k < 3; ++k) d[k] = x(j, k) - x(i, k);
    add(d, sum);
  }

  KOKKOS_FUNCTION static void add(Vector const& d, Force& sum) {
    double const r2 = 1 / (d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
    double const r6 = r2 * r2 * r2;
    for (int k = 0; k < 3; ++k) sum.value[k] -= d[k] * r2 * r6 * (48 * r6 - 24);
  }

  KOKKOS_FUNCTION void store(int i, Force const& sum) const {
    for (int k = 0; k < 3; ++k) f(i, k) = sum.value[k];
  }
};

}  // namespace plesio::perf
