// SPDX-License-Identifier: GPL-2.0-only

#include "atoms.hpp"

#include <atom.h>
#include <domain.h>
#include <neighbor.h>

#ifdef LMP_KOKKOS
#include <atom_kokkos.h>
#endif

namespace plesio::lammps {
namespace {

using LAMMPS_NS::tagint;

/// Those that the atom style lacks are empty.
struct Arrays {
  Array<double*[3]> x, f;
  Array<double const*> q;
  Array<int const*> type, mask;
  Array<tagint const*> tag, molecule;
  IntegerField<Space::memory_space, 2> nspecial, special;
};

#ifdef LMP_KOKKOS
Arrays arrays_of(LAMMPS_NS::Atom& atom) {
  auto& all = static_cast<LAMMPS_NS::AtomKokkos&>(atom);
  Arrays arrays{all.k_x.view<Space>(),
                all.k_f.view<Space>(),
                all.k_q.view<Space>(),
                all.k_type.view<Space>(),
                all.k_mask.view<Space>(),
                all.k_tag.view<Space>(),
                all.k_molecule.view<Space>(),
                {},
                {}};
  if (atom.molecular != LAMMPS_NS::Atom::MOLECULAR) return arrays;
  arrays.nspecial = all.k_nspecial.view<Space>();
  arrays.special = all.k_special.view<Space>();
  return arrays;
}
#else
Arrays arrays_of(LAMMPS_NS::Atom& atom) {
  auto const first = [](auto** rows) { return rows != nullptr ? rows[0] : nullptr; };
  auto const column = [&](auto const* values) {
    return Array<decltype(values)>(values, values != nullptr ? atom.nmax : 0);
  };
  Arrays arrays{Array<double* [3]>(first(atom.x), atom.nmax),
                Array<double* [3]>(first(atom.f), atom.nmax),
                column(atom.q),
                column(atom.type),
                column(atom.mask),
                column(atom.tag),
                column(atom.molecule),
                {},
                {}};
  if (atom.molecular != LAMMPS_NS::Atom::MOLECULAR) return arrays;
  arrays.nspecial = Array<int const**>(first(atom.nspecial), atom.nmax, 3);
  arrays.special = Array<tagint const**>(first(atom.special), atom.nmax, atom.maxspecial);
  return arrays;
}
#endif

}  // namespace

Atoms atoms_of(LAMMPS_NS::LAMMPS const& host, bool with_ghosts) {
  LAMMPS_NS::Atom& atom = *host.atom;
  Arrays const all = arrays_of(atom);
  int const size = atom.nlocal + (with_ghosts ? atom.nghost : 0);
  Particles particles(all.x, size);
  particles.owned = atom.nlocal;
  particles.types = all.type;
  particles.groups = all.mask;
  if (atom.tag_enable != 0) particles.ids = all.tag;
  if (atom.molecule_flag != 0) particles.molecules = all.molecule;
  particles.special_counts = all.nspecial;
  particles.special_partners = all.special;
  return {particles, {size, all.type, all.q, all.f, nullptr, nullptr}};
}

Box box_of(LAMMPS_NS::LAMMPS const& host) {
  LAMMPS_NS::Domain const& box = *host.domain;
  Vector const tilts = box.triclinic != 0 ? Vector{box.xy, box.xz, box.yz} : Vector{};
  return {{box.xprd, 0, 0},
          {tilts[0], box.yprd, 0},
          {tilts[1], tilts[2], box.zprd},
          {box.xperiodic != 0, box.yperiodic != 0, box.zperiodic != 0 && box.dimension == 3}};
}

void add_exclusions(LAMMPS_NS::LAMMPS const& host, Rules& rules) {
  LAMMPS_NS::Neighbor const& given = *host.neighbor;
  auto const bit = [](int group) { return std::uint32_t{1} << static_cast<unsigned>(group); };
  for (int n = 0; n < given.nex_type; ++n)
    rules.excluded_types.push_back({given.ex1_type[n], given.ex2_type[n]});
  for (int n = 0; n < given.nex_group; ++n)
    rules.excluded_groups.push_back({bit(given.ex1_group[n]), bit(given.ex2_group[n])});
  for (int n = 0; n < given.nex_mol; ++n)
    (given.ex_mol_intra[n] != 0 ? rules.exclude_intra : rules.exclude_inter) |=
        bit(given.ex_mol_group[n]);
  if (!rules.excluded_types.empty()) rules.types = host.atom->ntypes + 1;
  if (host.atom->molecular != LAMMPS_NS::Atom::MOLECULAR) rules.special = {};
}

}  // namespace plesio::lammps
