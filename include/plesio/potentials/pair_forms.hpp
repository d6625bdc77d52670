#pragma once

/// \file
/// What a `PairPotential` is made from.

#include <array>

#include <plesio/error.hpp>
#include <plesio/math.hpp>
#include <plesio/triple.hpp>

namespace plesio::potentials {

/// The energy of a pair, and its repulsive force over its distance.
template <class Real>
struct Radial {
  Real energy;
  Real force_over_r;
};

/// 4 ε ((σ / r)¹² - (σ / r)⁶).
struct LennardJones {
  double epsilon;
  double sigma;

  /// \cond
  [[nodiscard]] Vector coefficients(double /*cutoff*/) const {
    return {24 * epsilon, sigma * sigma, 0};
  }

  template <class Real, class Number>
  PLESIO_FUNCTION static Radial<Real> at(Real const& /*squared*/, Real const& inverse_square,
                                         Number const& strength, Number const& sigma_squared,
                                         Number const& /*unused*/,
                                         Number const& /*squared_cutoff*/) {
    Real const s2 = sigma_squared * inverse_square;
    Real const s6 = s2 * s2 * s2;
    Real const scale = strength * s6;
    return {scale * (s6 - 1) * Real(1.0 / 6), scale * (2 * s6 - 1) * inverse_square};
  }
  /// \endcond
};

/// The same times CHARMM's switch, which falls from 1 at `inner` to 0 at the cutoff.
struct SwitchedLennardJones {
  double epsilon;
  double sigma;
  double inner;

  /// \cond
  [[nodiscard]] Vector coefficients(double cutoff) const {
    if (!(inner >= 0) || !(inner < cutoff))
      throw InvalidInput("a switch must start at a distance from 0 to below its cutoff");
    return {24 * epsilon, sigma * sigma, 1 / (cutoff * cutoff - inner * inner)};
  }

  template <class Real, class Number>
  PLESIO_FUNCTION static Radial<Real> at(Real const& squared, Real const& inverse_square,
                                         Number const& strength, Number const& sigma_squared,
                                         Number const& per_square, Number const& squared_cutoff) {
    Radial<Real> const whole = LennardJones::at(squared, inverse_square, strength, sigma_squared,
                                                per_square, squared_cutoff);
    Real const left = math::min((squared_cutoff - squared) * per_square, 1);
    Real const factor = left * left * (3 - 2 * left);
    return {factor * whole.energy,
            factor * whole.force_over_r + 12 * per_square * left * (1 - left) * whole.energy};
  }
  /// \endcond
};

/// depth (exp(-2 α (r - r0)) - 2 exp(-α (r - r0))).
struct Morse {
  double depth;
  double alpha;
  double r0;

  /// \cond
  [[nodiscard]] Vector coefficients(double /*cutoff*/) const { return {depth, alpha, r0}; }

  template <class Real, class Number>
  PLESIO_FUNCTION static Radial<Real> at(Real const& squared, Real const& /*inverse_square*/,
                                         Number const& well, Number const& steepness,
                                         Number const& minimum, Number const& /*squared_cutoff*/) {
    Real const inverse = math::rsqrt(squared);
    Real const e = math::exp(steepness * (minimum - squared * inverse));
    return {well * e * (e - 2), 2 * well * steepness * e * (e - 1) * inverse};
  }
  /// \endcond
};

struct NoCharges {};

/// `constant` times the product of two charges over their distance, up to `cutoff`.
struct Coulomb {
  double cutoff;
  double constant;
};

/// The part of an Ewald sum that is in real space: the same times erfc(`splitting` r). Like LAMMPS,
/// it takes erfc from formula 7.1.26 of Abramowitz and Stegun, which is within 1.5e-7.
struct Ewald {
  double cutoff;
  double constant;
  double splitting;
};

/// The potential between two types, in either order.
template <class Form>
struct TypePair {
  int a;
  int b;
  Form form;
  double cutoff;
};

template <class Charges = NoCharges>
struct PairSettings {
  Charges charges{};
  /// Whether the energy of the form is shifted to be zero at its cutoff.
  bool shifts = false;
  /// For 1-2, 1-3 and 1-4 partners. The particles need `special_counts` unless all are 1.
  std::array<double, 3> weights{1, 1, 1};
  std::array<double, 3> charge_weights{1, 1, 1};
};

}  // namespace plesio::potentials
