// SPDX-License-Identifier: GPL-2.0-only

#include <plesio/potentials/eam.hpp>
#include <plesio/potentials/stillinger_weber.hpp>
#include <plesio/potentials/tersoff.hpp>

#include "erase_potential.hpp"

namespace plesio::lammps {

using namespace potentials;

namespace {

template <template <class, class> class Own, class File, class Run>
Potential from_file(bool mixed, File const& file, Elements const& elements, Run const& run) {
  auto const make = [&](auto real) { return Own<Space, decltype(real)>(Space(), file, elements); };
  return erased(mixed, make, run);
}

struct ComputeInTwoPasses {
  template <class Own, class Sum, class List>
  void operator()(Own const& potential, Sum const& /*kind*/, List const& pairs, Step const& step,
                  AddForce const& store) const {
    potential.template compute<Sum>(pairs, step.types, store, step.atoms, step.to_ghosts);
  }
};

}  // namespace

Potential many_body(bool mixed, EamFile const& file, Elements const& elements) {
  return from_file<Eam>(mixed, file, elements, ComputeInTwoPasses{});
}

Potential many_body(bool mixed, StillingerWeberFile const& file, Elements const& elements) {
  return from_file<StillingerWeber>(mixed, file, elements, Compute<>{});
}

Potential many_body(bool mixed, TersoffFile const& file, Elements const& elements) {
  return from_file<Tersoff>(mixed, file, elements, Compute<>{});
}

}  // namespace plesio::lammps
