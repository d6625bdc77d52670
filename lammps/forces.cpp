// SPDX-License-Identifier: GPL-2.0-only

#include "forces.hpp"

#include <atom.h>
#include <force.h>
#include <neighbor.h>

#include <set>
#include <utility>

#include "obstacles.hpp"

namespace plesio::lammps {
namespace {

/// Adds up the terms. An atom of a type that is not served loses any embedding energy.
struct AddTerms {
  using value_type = Terms;

  Array<int const*> types;
  Kokkos::View<bool*> is_served;
  Kokkos::View<Terms*> terms;

  KOKKOS_FUNCTION static void init(Terms& total) { total = {}; }
  KOKKOS_FUNCTION void operator()(int i, Terms& total) const {
    if (!is_served(types(i))) terms(i).energy = 0;
    total += terms(i);
  }
};

/// Whether an image that is half of one box away is about that in the other.
bool are_alike(Box const& one, Box const& other) {
  bool alike = true;
  for (int axis = 0; axis < 3; ++axis)
    alike = alike && norm(one.vector(axis) - other.vector(axis)) <= 0.01 * norm(one.vector(axis));
  return alike;
}

void add_virial(Terms const& terms, double* virial) {
  for (int k = 0; k < 3; ++k) {
    virial[k] += terms.virial[k];
    virial[k + 3] += terms.shear_virial[k];
  }
}

}  // namespace

Forces::Forces(LAMMPS_NS::LAMMPS const& host, Parameters::Kind kind, Rules rules,
               std::vector<ServedPair> const& served, bool mixed)
    : host_(host),
      is_mixed_(mixed),
      rules_(std::move(rules)),
      is_served_("plesio::lammps::served", host.atom->ntypes + 1) {
  // On a GPU rows are full in any case.
  bool const may_share = host.force->newton_pair != 0 && host.atom->tag_enable != 0 &&
                         host.kokkos == nullptr && kind != Parameters::Kind::embedded;
  bool const shares_for_virial = may_share && gains_by_virial_of_forces(host);
  has_ghosts_ = shares_for_virial || needs_ghosts(host);
  options_.strict = true;
  options_.half = kind != Parameters::Kind::three_body;
  // Otherwise it costs more to share a cheap pair with a ghost out than to compute it twice.
  options_.newton = options_.half && has_ghosts_ && may_share &&
                    (shares_for_virial || kind == Parameters::Kind::costly_pair);

  auto const flags = Kokkos::create_mirror_view(is_served_);
  std::set<std::array<int, 2>> pairs;
  for (ServedPair const& pair : served) {
    flags(pair.a) = flags(pair.b) = true;
    pairs.insert({pair.a, pair.b});
  }
  Kokkos::deep_copy(is_served_, flags);
  for (int b = 1; b <= host.atom->ntypes; ++b) {
    for (int a = 1; a <= b; ++a) {
      if (pairs.count({a, b}) == 0) rules_.excluded_types.push_back({a, b});
    }
  }
  add_exclusions(host, rules_);
}

void Forces::follow(Particles<> const& particles) {
  LAMMPS_NS::Neighbor const& neighbor = *host_.neighbor;
  std::array<std::int64_t, 4> const rebuild{neighbor.ncalls, neighbor.lastcall, host_.atom->nlocal,
                                            host_.atom->nghost};
  Box const whole = box_of(host_);
  Box const box = has_ghosts_ ? Box::open() : whole;
  if (pairs_ && neighbor.ago != 0 && rebuild == rebuild_) {
    std::visit([&](auto& pairs) { pairs.move(particles, box); }, *pairs_);
    return;
  }

  if (has_ghosts_ && rules_.special != Rules().special &&
      !(rules_.global_box && are_alike(*rules_.global_box, whole))) {
    rules_.global_box = whole;
    pairs_.reset();
  }
  if (!pairs_) {
    pairs_ = is_mixed_ ? Pairs(VerletList<Space, float>(Space(), rules_, neighbor.skin, options_))
                       : Pairs(VerletList<Space, double>(Space(), rules_, neighbor.skin, options_));
  }
  std::visit([&](auto& pairs) { pairs.rebuild(particles, box); }, *pairs_);
  rebuild_ = rebuild;
}

void Forces::add(Potential const& potential, LAMMPS_NS::Pair& style,
                 std::function<void(Values)> const& to_ghosts) {
  if (rules_.cutoff == 0) return;
  Atoms atoms = atoms_of(host_, has_ghosts_);
  follow(atoms.particles);
  Step& step = atoms.step;
  step.to_ghosts = [&](Values values) {
    if (has_ghosts_) to_ghosts(values);
  };
  if (style.evflag != 0) {
    if (terms_.extent_int(0) <= step.atoms) Kokkos::realloc(terms_, host_.atom->nmax + 1);
    step.terms = terms_.data();
  }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `follow` has made it.
  potential.compute(*pairs_, step);
  if (style.evflag != 0)
    tally(style, step.types, gives_ghosts_sums() ? step.atoms : atoms.particles.owned);
}

void Forces::tally(LAMMPS_NS::Pair& style, Array<int const*> const& types, int count) const {
  Terms total{};
  Kokkos::parallel_reduce("plesio::lammps::tally", Kokkos::RangePolicy<Space>(0, count),
                          AddTerms{types, is_served_, terms_}, total);
  if (style.eflag_global != 0) {
    style.eng_vdwl += total.energy - total.charge_energy;
    style.eng_coul += total.charge_energy;
  }
  if (style.vflag_global != 0) add_virial(total, style.virial);
  if (style.eflag_atom == 0 && style.vflag_atom == 0) return;
  // LAMMPS reads these on the host.
  auto const each = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), terms_);
  for (int i = 0; i < count; ++i) {
    if (style.eflag_atom != 0) style.eatom[i] += each(i).energy;
    if (style.vflag_atom != 0) add_virial(each(i), style.vatom[i]);
  }
}

}  // namespace plesio::lammps
