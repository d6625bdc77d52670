// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "forces.hpp"
#include "own_style.hpp"

#ifdef LMP_KOKKOS
#include <kokkos_base.h>
#endif

namespace plesio::lammps {

#ifdef LMP_KOKKOS
using DeviceExchange = LAMMPS_NS::KokkosBase;
#else
struct DeviceExchange {};
#endif

/// A pair style whose forces the library computes, in each run whose settings let it.
class ServedStyle final : public OwnStyle, public DeviceExchange {
 public:
  ServedStyle(LAMMPS_NS::LAMMPS* host, std::string const& name);

  void settings(int count, char** words) override;
  void coeff(int count, char** words) override;
  void init_style() override;
  double init_one(int a, int b) override;
  void compute(int energy_flags, int virial_flags) override;
  double single(int i, int j, int a, int b, double squared, double charge_weight, double weight,
                double& force_over_r) override;

  int pack_forward_comm(int count, int* atoms, double* buffer, int wraps, int* shift) override;
  void unpack_forward_comm(int count, int first, double* buffer) override;
#ifdef LMP_KOKKOS
  int pack_forward_comm_kokkos(int count, DAT::tdual_int_1d atoms, DAT::tdual_xfloat_1d& buffer,
                               int wraps, int* shift) override;
  void unpack_forward_comm_kokkos(int count, int first, DAT::tdual_xfloat_1d& buffer) override;
#endif

 private:
  [[nodiscard]] std::string obstacle() const;
  [[nodiscard]] bool asks_for_mixed() const;
  /// Makes an error of LAMMPS's of any of the library's.
  template <class Work>
  void reporting(Work const& work) const;
  void send_to_ghosts(Values values);

  std::string name_;
  std::unique_ptr<Parameters> parameters_;
  /// Those of a many-body style, which all change its physics.
  std::string keywords_;
  /// What the log has last been told.
  std::string news_;
  bool serves_ = false;
  bool is_mixed_ = false;
  std::vector<ServedPair> served_;
  std::optional<Potential> potential_;
  std::optional<Forces> forces_;
  Values sent_;
};

}  // namespace plesio::lammps
