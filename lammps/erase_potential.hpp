// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Makes a `Potential`. It compiles slowly, so several files share the work.

#include <type_traits>

#include <plesio/potentials/pair_potential.hpp>

#include "potential.hpp"

namespace plesio::lammps {

struct AddForce {
  Array<double* [3]> forces;
  Terms* terms;

  template <class Real>
  KOKKOS_FUNCTION void operator()(int i, Triple<Real> const& force) const {
    for (int k = 0; k < 3; ++k) forces(i, k) += force[k];
  }

  template <class Real>
  KOKKOS_FUNCTION void operator()(int i, potentials::Terms<Real> const& own) const {
    (*this)(i, own.force);
    terms[i] = {{},
                own.energy,
                triple_cast<double>(own.virial),
                triple_cast<double>(own.shear_virial),
                own.charge_energy};
  }
};

/// `make(real)` gives the library's potential in that precision, and `run(potential, sum, pairs,
/// step, store)` computes it with that kind of sum.
template <class Make, class Run>
Potential erased(bool mixed, Make const& make, Run const& run) {
  auto const in = [&](auto real) -> Potential {
    using Real = decltype(real);
    auto const potential = make(real);
    return {potential.rules(), [potential, run](Pairs const& either, Step const& step) {
              auto const& pairs = std::get<VerletList<Space, Real>>(either);
              AddForce const store{step.forces, step.terms};
              if (step.terms != nullptr) {
                run(potential, potentials::Terms<Real>{}, pairs, step, store);
              } else {
                run(potential, Triple<Real>{}, pairs, step, store);
              }
            }};
  };
  return mixed ? in(float{}) : in(double{});
}

template <bool has_charges = false>
struct Compute {
  template <class Own, class Sum, class List>
  void operator()(Own const& potential, Sum const& /*kind*/, List const& pairs, Step const& step,
                  AddForce const& store) const {
    if constexpr (has_charges) {
      potential.template compute<Sum>(pairs, step.types, step.charges, store);
    } else {
      potential.template compute<Sum>(pairs, step.types, store);
    }
  }
};

template <class Form, class Charges>
Potential pair_potential(bool mixed, std::vector<potentials::TypePair<Form>> const& pairs,
                         potentials::PairSettings<Charges> const& settings) {
  auto const make = [&](auto real) {
    return potentials::PairPotential<Form, Charges, Space, decltype(real)>(Space(), pairs,
                                                                           settings);
  };
  return erased(mixed, make, Compute<!std::is_same_v<Charges, potentials::NoCharges>>{});
}

}  // namespace plesio::lammps
