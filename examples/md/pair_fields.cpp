#include <plesio/potentials/eam.hpp>
#include <plesio/potentials/pair_potential.hpp>

#include "force_field.hpp"

using namespace plesio::potentials;

/// LAMMPS's `lj/cut 2.5` with `pair_coeff * * 1 1`, or the mixture of Kob and Andersen.
template <class Real>
ForceField<Real> PairFields<Real>::lennard_jones(bool is_mixture) {
  std::vector<TypePair<LennardJones>> pairs{{1, 1, {1, 1}, 2.5}};
  if (is_mixture) pairs.insert(pairs.end(), {{1, 2, {1.5, 0.8}, 2.0}, {2, 2, {0.5, 0.88}, 2.2}});
  return {PairPotential<LennardJones, NoCharges, Space, Real>(Space(), pairs), reduced_units, true};
}

/// LAMMPS's `morse 2.5` with `pair_coeff * * 1 4 1.15`.
template <class Real>
ForceField<Real> PairFields<Real>::morse() {
  return {PairPotential<Morse, NoCharges, Space, Real>(Space(), {{1, 1, {1, 4, 1.15}, 2.5}}),
          reduced_units, true};
}

template <class Real>
ForceField<Real> PairFields<Real>::metal(EamFile const& file, Elements const& elements) {
  return {Eam<Space, Real>(Space(), file, elements), metal_units, true};
}

template struct PairFields<double>;
template struct PairFields<float>;
