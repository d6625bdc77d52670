#pragma once

// A step of velocity Verlet, on the pairs of a `VerletList`.

#include <Kokkos_Core.hpp>

#include <plesio/plesio.hpp>

#include "atoms.hpp"
#include "potentials.hpp"

/// Computes the forces, ends the last step with them, and begins the next. The list has its own
/// copy of the positions, so they may move while it loops.
template <class Real, class Potential>
void advance(Atoms const& atoms, plesio::VerletList<Space, Real> const& pairs, Potential potential,
             bool is_first, bool is_measured) {
  using Force = plesio::Triple<Real>;
  plesio::sum_interactions<Force>(
      pairs,
      KOKKOS_LAMBDA(plesio::Pair<Real> const& pair, Force& on_i, Force& on_j) {
        Force const force = potential(pair.squared_distance).force_over_r * pair.vector;
        on_i -= force;
        on_j += force;
      },
      KOKKOS_LAMBDA(int i, Force const& force) {
        plesio::Vector const kick =
            time_step / 2 / atoms.mass(i) * plesio::triple_cast<double>(force);
        plesio::Vector v{atoms.v(i, 0), atoms.v(i, 1), atoms.v(i, 2)};
        plesio::Vector const x{atoms.x(i, 0), atoms.x(i, 1), atoms.x(i, 2)};
        if (!is_first) v += kick;
        if (is_measured) atoms.kinetic(i) = atoms.mass(i) * dot(v, v) / 2;
        v += kick;
        for (int k = 0; k < 3; ++k) {
          atoms.v(i, k) = v[k];
          atoms.x(i, k) = x[k] + time_step * v[k];
        }
      });
}

/// The sums of the first `count` atoms, for the step that `advance` has just ended.
template <class Real, class Potential>
Thermo measure(Atoms const& atoms, int count, plesio::VerletList<Space, Real> const& pairs,
               Potential potential) {
  // Each pair is met from both sides.
  auto sums = plesio::sum_pairs<Thermo>(
      pairs, KOKKOS_LAMBDA(plesio::Pair<Real> const& pair, Thermo& sum) {
        auto const [energy, force_over_r] = potential(pair.squared_distance);
        sum.potential += energy / 2;
        sum.virial += force_over_r * pair.squared_distance / 2;
      });
  sums.atoms = count;
  sums.kinetic = kinetic_energy(atoms, count);
  return sums;
}

/// Calls `simulate(pairs, potential)` with a new list and the potential that `arguments` ask for.
template <class Simulate>
void dispatch(Arguments const& arguments, Simulate const& simulate) {
  auto const in_precision = [&](auto real) {
    using Real = decltype(real);
    plesio::VerletList<Space, Real> pairs(Space(), cutoff, skin_width, {/*strict=*/true});
    if (arguments.morse) {
      simulate(pairs, Morse<Real>{});
    } else {
      simulate(pairs, LennardJones<Real>{});
    }
  };
  if (arguments.mixed) {
    in_precision(float{});
  } else {
    in_precision(double{});
  }
}
