// SPDX-License-Identifier: GPL-2.0-only

#include "erase_potential.hpp"

namespace plesio::lammps {

using namespace potentials;

template Potential pair_potential(bool, std::vector<TypePair<LennardJones>> const&,
                                  PairSettings<NoCharges> const&);
template Potential pair_potential(bool, std::vector<TypePair<Morse>> const&,
                                  PairSettings<NoCharges> const&);

}  // namespace plesio::lammps
