// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// One of the library's potentials, in a form that does not say which. Nothing here knows LAMMPS.

#include <Kokkos_Core.hpp>
#include <functional>
#include <variant>
#include <vector>

#include <plesio/potentials/files.hpp>
#include <plesio/potentials/pair_forms.hpp>
#include <plesio/potentials/terms.hpp>
#include <plesio/verlet_list.hpp>

namespace plesio::lammps {

using Space = Kokkos::DefaultExecutionSpace;
using Terms = potentials::Terms<double>;

/// One of LAMMPS's arrays.
template <class Data>
using Array = Kokkos::View<Data, Kokkos::LayoutRight, Space::memory_space, Kokkos::MemoryUnmanaged>;

using Pairs = std::variant<VerletList<Space, double>, VerletList<Space, float>>;

/// A value for each atom and ghost.
using Values = std::variant<double*, float*>;

/// What one computation of the forces reads and writes.
struct Step {
  /// With any ghosts.
  int atoms;
  Array<int const*> types;
  Array<double const*> charges;
  /// They are added to.
  Array<double* [3]> forces;
  /// Null unless energy or virial is wanted.
  Terms* terms;
  /// Gives ghosts the values of their owners.
  std::function<void(Values)> to_ghosts;
};

struct Potential {
  Rules rules;
  std::function<void(Pairs const&, Step const&)> compute;
};

template <class Form, class Charges>
Potential pair_potential(bool mixed, std::vector<potentials::TypePair<Form>> const& pairs,
                         potentials::PairSettings<Charges> const& settings);

Potential many_body(bool mixed, potentials::EamFile const& file,
                    potentials::Elements const& elements);
Potential many_body(bool mixed, potentials::StillingerWeberFile const& file,
                    potentials::Elements const& elements);
Potential many_body(bool mixed, potentials::TersoffFile const& file,
                    potentials::Elements const& elements);

}  // namespace plesio::lammps
