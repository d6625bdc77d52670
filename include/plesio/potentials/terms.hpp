#pragma once

/// \file
/// What all potentials share. Each has `rules()`, for a `VerletList` with `PairOptions::strict`,
/// and `compute<Sum>(pairs, types, store)`, which calls `store(i, sum)` for each particle. A `Sum`
/// is `Triple<Real>` for the force alone, or `Terms<Real>`. `types(i)` is the type of a particle or
/// a ghost, as a view of integers gives it. It is not read if all types are alike.
///
/// A type that the potential does not know makes `compute` throw `InvalidInput`. On a GPU that
/// happens in a later call, since `compute` does not wait.

#include <plesio/triple.hpp>

namespace plesio::potentials {

/// A particle's force, and its share of the energy and of the virial.
template <class Real>
struct Terms {
  Triple<Real> force;
  Real energy;
  /// xx, yy and zz. Three times the volume times the pressure is their sum, and twice the kinetic
  /// energy.
  Triple<Real> virial;
  /// xy, xz and yz.
  Triple<Real> shear_virial;
  /// The part of `energy` that the charges have.
  Real charge_energy;

  PLESIO_FUNCTION Terms& operator+=(Terms const& more) {
    force += more.force;
    energy += more.energy;
    virial += more.virial;
    shear_virial += more.shear_virial;
    charge_energy += more.charge_energy;
    return *this;
  }
};

/// Gives two particles that are a `vector` apart what acts between them: `force` on the second, its
/// opposite on the first, and half of the energy and the virial each.
template <class Real>
PLESIO_FUNCTION void share(Triple<Real>& on_i, Triple<Real>& on_j, Triple<Real> const& /*vector*/,
                           Triple<Real> const& force, Real const& /*energy*/) {
  on_i -= force;
  on_j += force;
}

template <class Real>
PLESIO_FUNCTION void share(Terms<Real>& on_i, Terms<Real>& on_j, Triple<Real> const& vector,
                           Triple<Real> const& force, Real const& energy) {
  Triple<Real> const d = Real(0.5) * vector;
  Terms<Real> half{force,
                   Real(0.5) * energy,
                   {d[0] * force[0], d[1] * force[1], d[2] * force[2]},
                   {d[0] * force[1], d[0] * force[2], d[1] * force[2]},
                   0};
  on_j += half;
  half.force = -force;
  on_i += half;
}

}  // namespace plesio::potentials
