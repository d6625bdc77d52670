#pragma once

// Pair potentials in reduced units, cut off without a shift.

#include <Kokkos_Core.hpp>
#include <cmath>

struct PairTerms {
  double energy;
  /// The repulsive force, divided by the distance.
  double force_over_r;
};

/// LAMMPS's `pair_style lj/cut 2.5` with `pair_coeff * * 1 1`.
struct LennardJones {
  double cutoff = 2.5;
  double epsilon = 1;
  double sigma = 1;

  KOKKOS_FUNCTION PairTerms operator()(double r_squared) const {
    double const s2 = sigma * sigma / r_squared;
    double const s6 = s2 * s2 * s2;
    return {4 * epsilon * s6 * (s6 - 1), 24 * epsilon * s6 * (2 * s6 - 1) / r_squared};
  }
};

/// LAMMPS's `pair_style morse 2.5` with `pair_coeff * * 1 4 1.15`.
struct Morse {
  double cutoff = 2.5;
  double depth = 1;
  double alpha = 4;
  double r0 = 1.15;

  KOKKOS_FUNCTION PairTerms operator()(double r_squared) const {
    double const r = std::sqrt(r_squared);
    double const e = std::exp(-alpha * (r - r0));
    return {depth * e * (e - 2), 2 * depth * alpha * e * (e - 1) / r};
  }
};
