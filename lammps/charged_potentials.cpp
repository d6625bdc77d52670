// SPDX-License-Identifier: GPL-2.0-only

#include "erase_potential.hpp"

namespace plesio::lammps {

using namespace potentials;

template Potential pair_potential(bool, std::vector<TypePair<LennardJones>> const&,
                                  PairSettings<Coulomb> const&);
template Potential pair_potential(bool, std::vector<TypePair<LennardJones>> const&,
                                  PairSettings<Ewald> const&);
template Potential pair_potential(bool, std::vector<TypePair<SwitchedLennardJones>> const&,
                                  PairSettings<Ewald> const&);

}  // namespace plesio::lammps
