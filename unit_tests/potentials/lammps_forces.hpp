#pragma once

// What the program `lmp` makes of the atoms of a test.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "support/system.hpp"

namespace plesio::test {

struct Forces {
  std::vector<Vector> forces;
  double energy = 0;
  double charge_energy = 0;
  /// xx, yy, zz, xy, xz and yz.
  std::array<double, 6> virial{};
};

struct ChargedSystem : support::System {
  std::vector<double> charges;
};

bool has_lammps_program();

/// The path of one of LAMMPS's potential files, and whether those are installed.
std::string potential_file(std::string const& name);
bool has_potential_files();

/// A rattled crystal of so many `types` from 1 on, whose atoms are about a `spacing` apart, in a
/// triclinic box. Each four atoms make a chain.
ChargedSystem rattled(int types, double spacing, int cells = 3);

/// A data file of the atoms, with bonds and charges if it is `full`.
std::string data_file_of(ChargedSystem const& system, bool full);

/// After the `commands`, in metal units. Nothing if LAMMPS refuses them.
std::optional<Forces> lammps_forces(ChargedSystem const& system, std::string const& commands);

/// Expects them to agree to a `tolerance` of their size.
void expect_forces(Forces const& found, Forces const& expected, double tolerance, bool has_terms);

}  // namespace plesio::test
