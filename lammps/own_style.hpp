// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <pair.h>

#include <cstdio>
#include <memory>
#include <string>
#include <type_traits>

namespace plesio::lammps {

/// Calls `use(on...)` if that compiles, which depends on the release of LAMMPS.
template <class Use, class... On>
void if_offered([[maybe_unused]] Use const& use, [[maybe_unused]] On&... on) {
  if constexpr (std::is_invocable_v<Use, On&...>) use(on...);
}

/// A pair style that leaves everything to one of LAMMPS's own. That one thus parses the commands,
/// mixes the coefficients, and writes and reads the files, whichever computes the forces.
class OwnStyle : public LAMMPS_NS::Pair {
 public:
  OwnStyle(LAMMPS_NS::LAMMPS* host, std::string const& name);

  void settings(int count, char** words) override;
  void coeff(int count, char** words) override;
  void modify_params(int count, char** words) override;
  void read_restart(FILE* file) override;
  void read_restart_settings(FILE* file) override;
  void write_restart(FILE* file) override { own_->write_restart(file); }
  void write_restart_settings(FILE* file) override { own_->write_restart_settings(file); }
  void write_data(FILE* file) override { own_->write_data(file); }
  void write_data_all(FILE* file) override { own_->write_data_all(file); }

  void init_list(int id, LAMMPS_NS::NeighList* given) override;
  double init_one(int a, int b) override;
  void setup() override { own_->setup(); }

  void compute(int energy_flags, int virial_flags) override;
  void compute_inner() override { own_->compute_inner(); }
  void compute_middle() override { own_->compute_middle(); }
  void compute_outer(int energy_flags, int virial_flags) override;
  double single(int i, int j, int a, int b, double squared, double charge_weight, double weight,
                double& force_over_r) override {
    return own_->single(i, j, a, b, squared, charge_weight, weight, force_over_r);
  }

  void* extract(char const* name, int& rank) override { return own_->extract(name, rank); }
  void swap_eam(double* values, double** kept) override { own_->swap_eam(values, kept); }
  void add_tally_callback(LAMMPS_NS::Compute* tally) override;
  void del_tally_callback(LAMMPS_NS::Compute* tally) override;
  double memory_usage() override { return own_->memory_usage(); }

  // These two override where LAMMPS has them.
  void born_matrix(int i, int j, int a, int b, double squared, double charge_weight, double weight,
                   double& slope, double& curvature);
  void* extract_peratom(char const* name, int& columns);

 protected:
  /// Stands in for `init_style`. Unless it `computes`, LAMMPS builds no list for it.
  void init_own(bool computes);

  /// Stands in for `ev_init`. If the forces `imply_the_virial`, it may set `vflag_fdotr`.
  void start_tallies(int energy_flags, int virial_flags, bool imply_the_virial);

  /// Whether a later `pair_style` has named LAMMPS's style without the suffix.
  [[nodiscard]] bool is_declined() const { return is_declined_; }

  [[nodiscard]] LAMMPS_NS::Pair& own() const { return *own_; }

 private:
  /// Takes over all that others read from a pair style.
  void mirror();
  /// Makes the run, and the files that it writes, know this style by LAMMPS's name.
  void drop_suffix();
  void take_tallies();

  std::unique_ptr<LAMMPS_NS::Pair> own_;
  bool has_dropped_suffix_ = false;
  bool is_declined_ = false;
};

}  // namespace plesio::lammps
