// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "atoms.hpp"
#include "parameters.hpp"

namespace plesio::lammps {

/// The list of one run, which it rebuilds whenever LAMMPS would have rebuilt its own.
class Forces {
 public:
  /// The `served` pairs are those that LAMMPS has asked the style about.
  Forces(LAMMPS_NS::LAMMPS const& host, Parameters::Kind kind, Rules rules,
         std::vector<ServedPair> const& served, bool mixed);

  /// Whether the virial is the sum of position times force over the host's atoms and ghosts, which
  /// costs far less than a sum over pairs.
  [[nodiscard]] bool imply_the_virial() const {
    return has_ghosts_ && gives_ghosts_sums() && host_.kokkos == nullptr;
  }

  /// Adds to LAMMPS's forces, and to the energies and virials that the flags of `style` ask for.
  void add(Potential const& potential, LAMMPS_NS::Pair& style,
           std::function<void(Values)> const& to_ghosts);

 private:
  [[nodiscard]] bool gives_ghosts_sums() const { return options_.newton || !options_.half; }
  void follow(Particles<> const& particles);
  void tally(LAMMPS_NS::Pair& style, Array<int const*> const& types, int count) const;

  LAMMPS_NS::LAMMPS const& host_;
  bool has_ghosts_;
  bool is_mixed_;
  Rules rules_;
  PairOptions options_;
  std::optional<Pairs> pairs_;
  /// What tells LAMMPS's last rebuild from an earlier one.
  std::array<std::int64_t, 4> rebuild_{};
  /// By type.
  Kokkos::View<bool*> is_served_;
  Kokkos::View<Terms*> terms_;
};

}  // namespace plesio::lammps
