#pragma once

// What a potential makes of the atoms of a test.

#include <type_traits>

#include <plesio/potentials/terms.hpp>

#include "harness/loop_cases.hpp"
#include "potentials/lammps_forces.hpp"

namespace plesio::test {

template <class Real>
void add_to(Forces& all, Triple<Real> const& force) {
  all.forces.push_back(triple_cast<double>(force));
}

template <class Real>
void add_to(Forces& all, potentials::Terms<Real> const& terms) {
  add_to(all, terms.force);
  all.energy += terms.energy;
  all.charge_energy += terms.charge_energy;
  for (int n = 0; n < 6; ++n) all.virial[n] += n < 3 ? terms.virial[n] : terms.shear_virial[n - 3];
}

/// `more` are the charges, if the potential has any.
template <class Sum, class Real, class Potential, class... More>
Forces own_forces(Potential const& potential, support::System const& system, Kernels kernels,
                  More const&... more) {
  VerletList<Space, Real> pairs(Space(), potential.rules(), 0.5, {true, kernels});
  pairs.update(support::upload(Space(), system), system.box);
  Stores<Sum> const store(system.size());
  potential.template compute<Sum>(pairs, support::copy_to(Space(), "types", system.types), more...,
                                  store);
  auto const sums = on_host(store.sums);
  Forces all;
  for (int i = 0; i < system.size(); ++i) add_to(all, sums(i));
  return all;
}

/// `make(real)` gives the potential in that precision. It is checked on each instruction set, with
/// and without energy and virial.
template <class Make, class... More>
void expect_potential(Make const& make, support::System const& system, Forces const& expected,
                      Kernels kernels, More const&... more) {
  auto const exact = make(double{});
  auto const mixed = make(float{});
  for_instruction_sets(kernels, [&](bool /*has_lanes*/) {
    expect_forces(own_forces<potentials::Terms<double>, double>(exact, system, kernels, more...),
                  expected, 1e-10, true);
    expect_forces(own_forces<Vector, double>(exact, system, kernels, more...), expected, 1e-10,
                  false);
    expect_forces(own_forces<potentials::Terms<float>, float>(mixed, system, kernels, more...),
                  expected, 2e-4, true);
    expect_forces(own_forces<Triple<float>, float>(mixed, system, kernels, more...), expected, 2e-4,
                  false);
  });
}

}  // namespace plesio::test
