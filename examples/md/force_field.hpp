#pragma once

// The potential that the arguments name, and a step of velocity Verlet with it.

#include <Kokkos_Core.hpp>
#include <functional>
#include <utility>

#include <plesio/potentials/files.hpp>
#include <plesio/potentials/terms.hpp>
#include <plesio/verlet_list.hpp>

#include "atoms.hpp"

/// Ends the last step of an atom with its force, and begins the next. The list has its own copy of
/// the positions, so they may move while it loops.
template <class Real>
struct Advance {
  Atoms atoms;
  double time_step;
  bool is_first;

  /// Returns the velocity between the two steps.
  KOKKOS_FUNCTION plesio::Vector move(int i, plesio::Triple<Real> const& force) const {
    plesio::Vector const kick = time_step / 2 / atoms.mass(i) * plesio::triple_cast<double>(force);
    plesio::Vector const x{atoms.x(i, 0), atoms.x(i, 1), atoms.x(i, 2)};
    plesio::Vector v{atoms.v(i, 0), atoms.v(i, 1), atoms.v(i, 2)};
    if (!is_first) v += kick;
    for (int k = 0; k < 3; ++k) {
      atoms.v(i, k) = v[k] + kick[k];
      atoms.x(i, k) = x[k] + time_step * (v[k] + kick[k]);
    }
    return v;
  }

  KOKKOS_FUNCTION void operator()(int i, plesio::Triple<Real> const& force) const {
    move(i, force);
  }

  KOKKOS_FUNCTION void operator()(int i, plesio::potentials::Terms<Real> const& terms) const {
    plesio::Vector const v = move(i, terms.force);
    atoms.thermo(i) = {1, terms.energy, atoms.mass(i) * dot(v, v) / 2,
                       double{terms.virial[0]} + terms.virial[1] + terms.virial[2]};
  }
};

template <class Real>
struct ForceField {
  using Pairs = plesio::VerletList<Space, Real>;

  template <class Potential>
  ForceField(Potential const& potential, Units const& own, bool is_pairwise)
      : units(own),
        rules(potential.rules()),
        options{/*strict=*/true},
        advance([potential, own](Atoms const& atoms, Pairs const& pairs, bool is_first,
                                 bool is_measured) {
          Advance<Real> const store{atoms, own.time_step, is_first};
          if (is_measured) {
            potential.template compute<plesio::potentials::Terms<Real>>(pairs, atoms.type, store);
          } else {
            potential.template compute<plesio::Triple<Real>>(pairs, atoms.type, store);
          }
        }) {
    options.half = is_pairwise;
  }

  Units units;
  plesio::Rules rules;
  plesio::PairOptions options;
  /// Takes one step. If that is measured, it sets `Atoms::thermo`.
  std::function<void(Atoms const&, Pairs const&, bool is_first, bool is_measured)> advance;
};

/// The lowest and the highest type of all atoms.
using TypeRange = std::pair<int, int>;

TypeRange types_in(plesio::io::Snapshot const& snapshot);

/// `name` is lj, morse, mixture or the path of a potential file. If that has masses, the atoms of
/// `snapshot` get them.
template <class Real>
ForceField<Real> force_field(std::string const& name, plesio::io::Snapshot& snapshot,
                             TypeRange types);

/// Each kind of potential is compiled in a file of its own.
template <class Real>
struct PairFields {
  static ForceField<Real> lennard_jones(bool is_mixture);
  static ForceField<Real> morse();
  static ForceField<Real> metal(plesio::potentials::EamFile const& file,
                                plesio::potentials::Elements const& elements);
};

template <class Real>
struct ThreeBodyFields {
  static ForceField<Real> of(plesio::potentials::StillingerWeberFile const& file,
                             plesio::potentials::Elements const& elements);
  static ForceField<Real> of(plesio::potentials::TersoffFile const& file,
                             plesio::potentials::Elements const& elements);
};
