// SPDX-License-Identifier: GPL-2.0-only

#include "served_style.hpp"

#include <comm.h>
#include <error.h>
#include <input.h>
#include <variable.h>

#include <cstdlib>
#include <utility>

#include "obstacles.hpp"

#ifdef LMP_KOKKOS
#include <atom_kokkos.h>
#include <atom_masks.h>
#include <neighbor_kokkos.h>
#endif

namespace plesio::lammps {
namespace {

using Kind = Parameters::Kind;

/// The KOKKOS package starts and ends it by itself.
void start_kokkos(int threads) {
  if (Kokkos::is_initialized()) return;
#if KOKKOS_VERSION >= 30700
  Kokkos::initialize(
      Kokkos::InitializationSettings().set_num_threads(threads).set_disable_warnings(true));
#else
  Kokkos::initialize(Kokkos::InitArguments(threads, -1, -1, true));
#endif
  std::atexit([] {
    if (Kokkos::is_initialized()) Kokkos::finalize();
  });
}

}  // namespace

ServedStyle::ServedStyle(LAMMPS_NS::LAMMPS* host, std::string const& name)
    : OwnStyle(host, name), name_(name), parameters_(pair_parameters(name)) {
  if (!parameters_) parameters_ = file_parameters(name);
}

template <class Work>
void ServedStyle::reporting(Work const& work) const {
  try {
    work();
  } catch (Error const& failure) {
    error->one(FLERR, "Plesio, in pair style " + name_ + ": " + failure.what());
  }
}

void ServedStyle::settings(int count, char** words) {
  OwnStyle::settings(count, words);
  keywords_ = count > 0 && parameters_->kind == Kind::three_body ? words[0] : "";
}

void ServedStyle::coeff(int count, char** words) {
  std::vector<std::string> const given(words, words + count);
  OwnStyle::coeff(count, words);
  reporting([&] { parameters_->take(*lmp, given); });
}

std::string ServedStyle::obstacle() const {
  if (is_declined()) return "suffix off";
  if (!keywords_.empty()) return "the keyword " + keywords_;
  std::string found = obstacle_in(*lmp, parameters_->kind);
  if (found.empty()) reporting([&] { found = parameters_->obstacle(*lmp, own()); });
  return found;
}

bool ServedStyle::asks_for_mixed() const {
  char const* const given = input->variable->retrieve("plesio_precision");
  std::string const precision = given != nullptr ? given : "double";
  if (precision != "double" && precision != "mixed")
    error->all(FLERR, "The variable plesio_precision must be double or mixed, but is " + precision);
  return precision == "mixed";
}

void ServedStyle::init_style() {
  std::string const found = obstacle();
  serves_ = found.empty();
  is_mixed_ = asks_for_mixed();
  init_own(!serves_);
  served_.clear();
  forces_.reset();

  std::string const news =
      serves_
          ? "Plesio computes " + name_ + " in " + (is_mixed_ ? "mixed" : "double") + " precision\n"
          : "Plesio leaves " + name_ + " to LAMMPS, because of " + found + "\n";
  if (std::exchange(news_, news) != news && comm->me == 0) LAMMPS_NS::utils::logmesg(lmp, news);
  if (!serves_) return;
  start_kokkos(comm->nthreads);
#ifdef LMP_KOKKOS
  atomKK = static_cast<LAMMPS_NS::AtomKokkos*>(atom);
  kokkosable = 1;
  execution_space = ExecutionSpaceFromDevice<Space>::space;
  datamask_read = X_MASK | F_MASK | TYPE_MASK | Q_MASK | TAG_MASK | MASK_MASK | MOLECULE_MASK |
                  SPECIAL_MASK | ENERGY_MASK | VIRIAL_MASK;
  datamask_modify = F_MASK | ENERGY_MASK | VIRIAL_MASK;
  // Without a list on the device, LAMMPS would check the skin and find the bonds on the host.
  if (execution_space == LAMMPS_NS::Device)
    static_cast<LAMMPS_NS::NeighborKokkos*>(neighbor)->device_flag = 1;
#endif
}

/// LAMMPS calls it for each pair that the style serves, and again if a coefficient has changed.
double ServedStyle::init_one(int a, int b) {
  double const cutoff = OwnStyle::init_one(a, b);
  if (!forces_) served_.push_back({a, b, cutoff});
  potential_.reset();
  return cutoff;
}

void ServedStyle::compute(int energy_flags, int virial_flags) {
  if (!serves_) {
    OwnStyle::compute(energy_flags, virial_flags);
    return;
  }
#ifdef LMP_KOKKOS
  atomKK->sync(execution_space, datamask_read);
#endif
  reporting([&] {
    if (!potential_)
      potential_ = parameters_->potential({*lmp, own(), served_, offset_flag != 0, is_mixed_});
    if (!forces_) forces_.emplace(*lmp, parameters_->kind, potential_->rules, served_, is_mixed_);
    start_tallies(energy_flags, virial_flags, forces_->imply_the_virial());
    if (vflag_atom != 0 && parameters_->kind == Kind::three_body) {
      error->all(FLERR, "Plesio cannot give the stress of each atom for pair style " + name_ +
                            ": use suffix off before the pair_style command");
    }
    forces_->add(*potential_, *this, [this](Values values) { send_to_ghosts(values); });
  });
  if (vflag_fdotr != 0) virial_fdotr_compute();
#ifdef LMP_KOKKOS
  atomKK->modified(execution_space, F_MASK);
#endif
}

double ServedStyle::single(int i, int j, int a, int b, double squared, double charge_weight,
                           double weight, double& force_over_r) {
  if (serves_ && parameters_->kind == Kind::embedded) {
    error->one(FLERR, "Plesio cannot give the force of a single pair for pair style " + name_ +
                          ", as pair_write needs: use suffix off before the pair_style command");
  }
  return OwnStyle::single(i, j, a, b, squared, charge_weight, weight, force_over_r);
}

void ServedStyle::send_to_ghosts(Values values) {
  sent_ = values;
  // Its name has changed.
  if_offered([&](auto& all) -> decltype(all.forward_comm(this)) { all.forward_comm(this); }, *comm);
  if_offered(
      [&](auto& all) -> decltype(all.forward_comm_pair(this)) { all.forward_comm_pair(this); },
      *comm);
}

// NOLINTNEXTLINE(readability-non-const-parameter): LAMMPS declares it.
int ServedStyle::pack_forward_comm(int count, int* atoms, double* buffer, int /*wraps*/,
                                   int* /*shift*/) {
  std::visit(
      [&](auto const* values) {
        for (int n = 0; n < count; ++n) buffer[n] = values[atoms[n]];
      },
      sent_);
  return count;
}

void ServedStyle::unpack_forward_comm(int count, int first, double* buffer) {
  std::visit([&](auto* values) { std::copy_n(buffer, count, values + first); }, sent_);
}

#ifdef LMP_KOKKOS
/// Packs the values of some `atoms`, or if there are none unpacks all.
template <class Real>
struct Pass {
  Real* values;
  int const* atoms;
  double* buffer;

  KOKKOS_FUNCTION void operator()(int n) const {
    if (atoms != nullptr) {
      buffer[n] = values[atoms[n]];
    } else {
      values[n] = static_cast<Real>(buffer[n]);
    }
  }
};

template <class Real>
void pass(int count, Real* values, int const* atoms, double* buffer) {
  Kokkos::parallel_for("plesio::lammps::ghosts", Kokkos::RangePolicy<Space>(0, count),
                       Pass<Real>{values, atoms, buffer});
}

int ServedStyle::pack_forward_comm_kokkos(int count, DAT::tdual_int_1d atoms,
                                          DAT::tdual_xfloat_1d& buffer, int /*wraps*/,
                                          int* /*shift*/) {
  std::visit(
      [&](auto* values) {
        pass(count, values, atoms.view<Space>().data(), buffer.view<Space>().data());
      },
      sent_);
  return count;
}

void ServedStyle::unpack_forward_comm_kokkos(int count, int first, DAT::tdual_xfloat_1d& buffer) {
  std::visit(
      [&](auto* values) { pass(count, values + first, nullptr, buffer.view<Space>().data()); },
      sent_);
}
#endif

}  // namespace plesio::lammps
