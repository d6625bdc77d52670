#include "potentials/lammps_forces.hpp"

#include <cmath>
#include <filesystem>
#include <sstream>

#include "runner/run.hpp"
#include "support/random.hpp"

namespace plesio::test {

bool has_lammps_program() { return !std::string(PLESIO_LAMMPS).empty(); }
std::string potential_file(std::string const& name) { return PLESIO_POTENTIALS "/" + name; }
bool has_potential_files() { return std::filesystem::exists(potential_file("Si.tersoff")); }

ChargedSystem rattled(int types, double spacing, int cells) {
  double const cell = std::sqrt(2.0) * spacing;
  double const side = cells * cell;
  support::Random random(types);
  auto const noise = [&] {
    return Vector{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
  };
  ChargedSystem system;
  system.box = {{side, 0, 0}, {cell, side, 0}, {-cell, cell, side}};
  for (int n = 0; n < 4 * cells * cells * cells; ++n) {
    Triple<int> const twice{n / 4 % cells * 2 + (n % 4 + 1) / 2 % 2,
                            n / 4 / cells % cells * 2 + n % 2,
                            n / 4 / cells / cells * 2 + n % 4 / 2};
    system.positions.push_back(
        system.box.wrap(cell / 2 * triple_cast<double>(twice) + 0.11 * spacing * noise()));
    system.velocities.push_back(3.0 * noise());
    system.types.push_back(n < types ? n + 1 : random.integer(1, types));
    system.ids.push_back(n + 1);
    system.charges.push_back((n % 2 == 0 ? 0.2 : -0.2) * (1 + n / 2 % 3));
    if (n % 4 > 0) system.bonds.push_back({n, n + 1});
  }
  return system;
}

std::string data_file_of(ChargedSystem const& system, bool full) {
  std::ostringstream out;
  out.precision(17);
  int const types = *std::max_element(system.types.begin(), system.types.end());
  out << "A test's atoms\n\n" << system.size() << " atoms\n" << types << " atom types\n";
  if (full) out << system.bonds.size() << " bonds\n1 bond types\n";
  Box const& box = system.box;
  for (int a = 0; a < 3; ++a)
    out << "0 " << box.vector(a)[a] << ' ' << "xyz"[a] << "lo "
        << "xyz"[a] << "hi\n";
  out << box.vector(1)[0] << ' ' << box.vector(2)[0] << ' ' << box.vector(2)[1]
      << " xy xz yz\n\nMasses\n\n";
  for (int type = 1; type <= types; ++type) out << type << ' ' << 20 + 7 * type << '\n';
  auto const put = [&](Vector const& v) {
    out << ' ' << v[0] << ' ' << v[1] << ' ' << v[2] << '\n';
  };
  out << "\nAtoms # " << (full ? "full" : "atomic") << "\n\n";
  for (int i = 0; i < system.size(); ++i) {
    out << i + 1 << (full ? " 1 " : " ") << system.types[i];
    if (full) out << ' ' << system.charges[i];
    put(system.positions[i]);
  }
  out << "\nVelocities\n\n";
  for (int i = 0; i < system.size(); ++i) {
    out << i + 1;
    put(system.velocities[i]);
  }
  if (full) out << "\nBonds\n\n";
  for (std::size_t n = 0; full && n < system.bonds.size(); ++n)
    out << n + 1 << " 1 " << system.bonds[n][0] << ' ' << system.bonds[n][1] << '\n';
  return out.str();
}

std::optional<Forces> lammps_forces(ChargedSystem const& system, std::string const& commands) {
  Folder const folder;
  bool const full = commands.find("special_bonds") != std::string::npos;
  static_cast<void>(folder.file("atoms.data", data_file_of(system, full)));
  std::string const script = std::string("units metal\natom_style ") + (full ? "full" : "atomic") +
                             "\nread_data atoms.data\n" +
                             (full ? "bond_style zero\nbond_coeff *\n" : "") + commands + R"lammps(
compute virial all pressure NULL pair
thermo_style custom pe c_virial[*] ecoul
dump forces all custom 1 forces fx fy fz
dump_modify forces sort id format float %.17g
run 0
print "sums" file sums screen no
print "$(pe) $(c_virial[1]) $(c_virial[2]) $(c_virial[3]) $(c_virial[4]) $(c_virial[5]) $(c_virial[6]) $(ecoul)" append sums screen no
)lammps";
  static_cast<void>(folder.file("in", script));
  Outcome const outcome =
      run_program(PLESIO_LAMMPS, "-log none -in in", "cd " + shell_word(folder.path("")) + " && ");
  if (outcome.status != 0) {
    EXPECT_TRUE(contains(outcome.out, "ERROR")) << "LAMMPS has not refused it: " << outcome.err;
    return std::nullopt;
  }
  Forces found;
  std::string const dump = contents_of(folder.path("forces"));
  for (auto const& row : numbers_in(dump.substr(dump.find("ITEM: ATOMS"))))
    found.forces.push_back({row.at(0), row.at(1), row.at(2)});
  auto const sums = numbers_in(contents_of(folder.path("sums"))).at(0);
  found.energy = sums.at(0);
  found.charge_energy = sums.at(7);
  constexpr double bars = 1.6021765e6;
  for (int n = 0; n < 6; ++n) found.virial[n] = sums.at(1 + n) * system.box.volume() / bars;
  return found;
}

void expect_forces(Forces const& found, Forces const& expected, double tolerance, bool has_terms) {
  ASSERT_EQ(found.forces.size(), expected.forces.size());
  double largest = 0;
  double error = 0;
  for (std::size_t i = 0; i < found.forces.size(); ++i) {
    largest = std::max(largest, norm(expected.forces[i]));
    double const own = norm(found.forces[i] - expected.forces[i]);
    if (!(own <= error)) error = std::isnan(own) ? HUGE_VAL : own;
  }
  EXPECT_GT(largest, 0);
  EXPECT_LE(error, tolerance * largest);
  if (!has_terms) return;
  // A sum may be near zero by chance.
  EXPECT_NEAR(found.energy, expected.energy,
              tolerance * std::max(std::fabs(expected.energy), largest));
  EXPECT_NEAR(found.charge_energy, expected.charge_energy,
              tolerance * std::max(std::fabs(expected.charge_energy), largest));
  double size = largest;
  for (double const each : expected.virial) size = std::max(size, std::fabs(each));
  for (int n = 0; n < 6; ++n)
    EXPECT_NEAR(found.virial[n], expected.virial[n], tolerance * size) << "component " << n;
}

}  // namespace plesio::test
