#pragma once

// Pair potentials in reduced units, cut off without a shift, in float or double.

#include <Kokkos_Core.hpp>
#include <cmath>

template <class Real>
struct PairTerms {
  Real energy;
  /// The repulsive force, divided by the distance.
  Real force_over_r;
};

/// LAMMPS's `pair_style lj/cut 2.5` with `pair_coeff * * 1 1`.
template <class Real>
struct LennardJones {
  Real epsilon = 1;
  Real sigma = 1;

  KOKKOS_FUNCTION PairTerms<Real> operator()(Real r_squared) const {
    Real const inverse = 1 / r_squared;
    Real const s2 = sigma * sigma * inverse;
    Real const s6 = s2 * s2 * s2;
    return {4 * epsilon * s6 * (s6 - 1), 24 * epsilon * s6 * (2 * s6 - 1) * inverse};
  }
};

/// LAMMPS's `pair_style morse 2.5` with `pair_coeff * * 1 4 1.15`.
template <class Real>
struct Morse {
  Real depth = 1;
  Real alpha = 4;
  Real r0 = static_cast<Real>(1.15);

  KOKKOS_FUNCTION PairTerms<Real> operator()(Real r_squared) const {
    Real const r = std::sqrt(r_squared);
    Real const e = std::exp(-alpha * (r - r0));
    return {depth * e * (e - 2), 2 * depth * alpha * e * (e - 1) / r};
  }
};
