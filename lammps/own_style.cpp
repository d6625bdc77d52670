// SPDX-License-Identifier: GPL-2.0-only

#include "own_style.hpp"

#include <atom.h>
#include <error.h>
#include <force.h>
#include <neighbor.h>

#include <algorithm>
#include <cstring>

namespace plesio::lammps {
namespace {

using LAMMPS_NS::Pointers;

LAMMPS_NS::Pair* make_own(LAMMPS_NS::LAMMPS& host, std::string name) {
  if (host.kokkos != nullptr && host.force->pair_map->count(name + "/kk") > 0) name += "/kk";
  int suffix = 0;
  return host.force->new_pair(name, 0, suffix);
}

}  // namespace

OwnStyle::OwnStyle(LAMMPS_NS::LAMMPS* host, std::string const& name)
    : Pair(host), own_(make_own(*host, name)) {
  // Ghosts may get no forces.
  no_virial_fdotr_compute = 1;
  mirror();
}

void OwnStyle::mirror() {
  for (auto const flag :
       {&OwnStyle::allocated,    &OwnStyle::centroidstressflag, &OwnStyle::comm_forward,
        &OwnStyle::comm_reverse, &OwnStyle::compute_flag,       &OwnStyle::ewaldflag,
        &OwnStyle::kokkosable,   &OwnStyle::manybody_flag,      &OwnStyle::mix_flag,
        &OwnStyle::msmflag,      &OwnStyle::ncoultablebits,     &OwnStyle::offset_flag,
        &OwnStyle::one_coeff,    &OwnStyle::pppmflag,           &OwnStyle::reinitflag,
        &OwnStyle::respa_enable, &OwnStyle::restartinfo,        &OwnStyle::single_enable,
        &OwnStyle::tail_flag,    &OwnStyle::unit_convert_flag,  &OwnStyle::writedata})
    this->*flag = own().*flag;
  if_offered(
      [](auto& to, auto& from) -> decltype(void(to.born_matrix_enable)) {
        to.born_matrix_enable = from.born_matrix_enable;
      },
      *this, own());
  setflag = own_->setflag;
  cutsq = own_->cutsq;
  execution_space = own_->execution_space;
  datamask_read = own_->datamask_read;
  datamask_modify = own_->datamask_modify;
}

void OwnStyle::drop_suffix() {
  if (force->pair != this) return;
  is_declined_ = has_dropped_suffix_ && lmp->suffix_enable == 0;
  char* const suffix = std::strstr(force->pair_style, "/plesio");
  if (suffix == nullptr || lmp->suffix_enable == 0) return;
  *suffix = '\0';
  has_dropped_suffix_ = true;
}

void OwnStyle::settings(int count, char** words) {
  drop_suffix();
  own_->settings(count, words);
  mirror();
}

void OwnStyle::coeff(int count, char** words) {
  own_->coeff(count, words);
  mirror();
}

void OwnStyle::modify_params(int count, char** words) {
  own_->modify_params(count, words);
  Pair::modify_params(count, words);
}

void OwnStyle::read_restart(FILE* file) {
  drop_suffix();
  own_->read_restart(file);
  mirror();
}

void OwnStyle::read_restart_settings(FILE* file) {
  own_->read_restart_settings(file);
  mirror();
}

void OwnStyle::init_own(bool computes) {
  int const earlier = neighbor->nrequest;
  own_->init_style();
  mirror();
  // LAMMPS installs no header for a request. Each is a `Pointers`, and the first or second word
  // after that is who made it.
  for (int n = neighbor->nrequest - 1; n >= earlier; --n) {
    auto* const request = reinterpret_cast<Pointers*>(neighbor->requests[n]);
    auto* const words = reinterpret_cast<void**>(request) + sizeof(Pointers) / sizeof(void*);
    void** const maker = std::find(words, words + 2, own_.get());
    if (maker == words + 2)
      error->all(FLERR, std::string("Plesio does not know the neighbor requests of this LAMMPS"));
    // That is how `hybrid` finds it.
    *maker = static_cast<Pair*>(this);
    if (computes) continue;
    delete request;
    neighbor->requests[--neighbor->nrequest] = nullptr;
  }
}

void OwnStyle::init_list(int id, LAMMPS_NS::NeighList* given) {
  own_->init_list(id, given);
  list = given;
}

double OwnStyle::init_one(int a, int b) {
  if_offered([](auto& from) -> decltype(void(from.did_mix)) { from.did_mix = false; }, own());
  double const cutoff = own_->init_one(a, b);
  if_offered([](auto& to, auto& from) -> decltype(void(to.did_mix)) { to.did_mix = from.did_mix; },
             *this, own());
  if (tail_flag != 0) {
    etail_ij = own_->etail_ij;
    ptail_ij = own_->ptail_ij;
  }
  return cutoff;
}

void OwnStyle::start_tallies(int energy_flags, int virial_flags, bool imply_the_virial) {
  // It is only for this call, since `hybrid` must not count on it.
  if (imply_the_virial) no_virial_fdotr_compute = own_->no_virial_fdotr_compute;
  ev_init(energy_flags, virial_flags);
  no_virial_fdotr_compute = 1;
}

void OwnStyle::compute(int energy_flags, int virial_flags) {
  ev_init(energy_flags, virial_flags);
  own_->cutforce = cutforce;
  own_->compute(energy_flags, virial_flags);
  take_tallies();
}

void OwnStyle::compute_outer(int energy_flags, int virial_flags) {
  ev_init(energy_flags, virial_flags);
  own_->compute_outer(energy_flags, virial_flags);
  take_tallies();
}

void OwnStyle::take_tallies() {
  if (eflag_global != 0) {
    eng_vdwl = own_->eng_vdwl;
    eng_coul = own_->eng_coul;
  }
  if (vflag_global != 0) std::copy_n(own_->virial, 6, virial);
  int const atoms = atom->nlocal + (force->newton_pair != 0 ? atom->nghost : 0);
  if (eflag_atom != 0) std::copy_n(own_->eatom, atoms, eatom);
  for (int i = 0; vflag_atom != 0 && i < atoms; ++i) std::copy_n(own_->vatom[i], 6, vatom[i]);
  if_offered(
      [](auto& to, auto& from) -> decltype(void(to.did_tally_flag)) {
        if (from.did_tally_callback()) to.did_tally_flag = 1;
      },
      *this, own());
}

// Some dihedrals tally through this style.
void OwnStyle::add_tally_callback(LAMMPS_NS::Compute* tally) {
  own_->add_tally_callback(tally);
  Pair::add_tally_callback(tally);
}

void OwnStyle::del_tally_callback(LAMMPS_NS::Compute* tally) {
  own_->del_tally_callback(tally);
  Pair::del_tally_callback(tally);
}

void OwnStyle::born_matrix(int i, int j, int a, int b, double squared, double charge_weight,
                           double weight, double& slope, double& curvature) {
  if_offered(
      [&](auto& from) -> decltype(void(from.born_matrix_enable)) {
        from.born_matrix(i, j, a, b, squared, charge_weight, weight, slope, curvature);
      },
      own());
}

void* OwnStyle::extract_peratom(char const* name, int& columns) {
  void* found = nullptr;
  if_offered([&](auto& from) -> decltype(void(from.extract_peratom(
                                 name, columns))) { found = from.extract_peratom(name, columns); },
             own());
  return found;
}

}  // namespace plesio::lammps
