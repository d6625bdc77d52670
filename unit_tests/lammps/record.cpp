// Runs LAMMPS, and writes what it found into a folder for the tests to compare with:
//
//   plesio_record_lammps lists FOLDER    atoms, ghosts and lists of several systems, in lists.json
//   plesio_record_lammps md FOLDER       a start.data, and its thermo output and g(r) in md.json
//
// It is a program of its own so that nothing else links LAMMPS, or MPI.

#include <lammps/library.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/message.hpp"
#include "support/random.hpp"

namespace {

using nlohmann::json;
using plesio::detail::message;

class Lammps {
 public:
  Lammps() {
    std::vector<std::string> words{"lmp", "-log", "none", "-screen", "none", "-nocite"};
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (auto& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    handle_ = lammps_open_no_mpi(static_cast<int>(words.size()), arguments.data(), nullptr);
  }
  Lammps(Lammps const&) = delete;
  Lammps& operator=(Lammps const&) = delete;
  ~Lammps() { lammps_close(handle_); }

  void run(std::string const& commands) const {
    lammps_commands_string(handle_, commands.c_str());
    if (lammps_has_error(handle_) == 0) return;
    std::array<char, 1000> error{};
    lammps_get_last_error_message(handle_, error.data(), error.size());
    throw std::runtime_error(error.data());
  }

  [[nodiscard]] void* handle() const { return handle_; }
  [[nodiscard]] int setting(char const* name) const {
    return lammps_extract_setting(handle_, name);
  }
  [[nodiscard]] int size() const { return setting("nlocal") + setting("nghost"); }

  /// A per-atom array of owned atoms and ghosts; empty if the atom style lacks it.
  [[nodiscard]] std::vector<std::int64_t> integers(char const* name) const {
    void* const data = lammps_extract_atom(handle_, name);
    if (data == nullptr) return {};
    if (lammps_extract_atom_datatype(handle_, name) == LAMMPS_INT64) {
      return {static_cast<std::int64_t*>(data), static_cast<std::int64_t*>(data) + size()};
    }
    return {static_cast<int*>(data), static_cast<int*>(data) + size()};
  }

  /// The rows of a list, with the entries as LAMMPS encodes them.
  [[nodiscard]] json rows(int list) const {
    if (list < 0) throw std::runtime_error("LAMMPS has no such list");
    std::vector<std::vector<int>> rows(setting("nlocal"));
    for (int n = 0; n < lammps_neighlist_num_elements(handle_, list); ++n) {
      int i = 0;
      int count = 0;
      int* entries = nullptr;
      lammps_neighlist_element_neighbors(handle_, list, n, &i, &count, &entries);
      rows.at(i).assign(entries, entries + count);
    }
    return rows;
  }

 private:
  void* handle_;
};

struct Case {
  std::string name;
  std::string style;
  int atoms;
  /// lx, ly, lz, xy, xz, yz
  std::array<double, 6> box;
  std::string commands;
};

/// Writes chains of 8 with a branch each, and returns their bonds.
json write_data(std::string const& path, Case const& system) {
  plesio::support::Random random(system.atoms);
  bool const bonded = system.style == "bond";
  auto const& box = system.box;
  std::vector<std::array<double, 3>> x(system.atoms);
  std::string atoms;
  std::string bonds;
  json pairs = json::array();
  for (int i = 0; i < system.atoms; ++i) {
    int const parent = i % 8 == 7 ? i - 4 : i - 1;
    bool const joined = bonded && i % 8 > 0;
    for (int k = 0; k < 3; ++k) {
      x[i].at(k) = joined ? x[parent].at(k) + random.real(-0.5, 0.5) : random.real(0, box.at(k));
    }
    atoms += message(3 * i + 1, bonded ? message(' ', i / 8 + 1) : "", ' ', random.integer(1, 3),
                     ' ', x[i][0], ' ', x[i][1], ' ', x[i][2], '\n');
    if (!joined) continue;
    pairs.push_back({3 * parent + 1, 3 * i + 1});
    bonds += message(pairs.size(), " 1 ", 3 * parent + 1, ' ', 3 * i + 1, '\n');
  }
  std::ofstream out(path);
  out << "chains\n\n" << system.atoms << " atoms\n3 atom types\n";
  if (bonded) out << pairs.size() << " bonds\n1 bond types\n";
  out << "0 " << box[0] << " xlo xhi\n0 " << box[1] << " ylo yhi\n0 " << box[2] << " zlo zhi\n";
  if (box[3] != 0) out << box[3] << ' ' << box[4] << ' ' << box[5] << " xy xz yz\n";
  out << "\nAtoms\n\n" << atoms << (bonded ? "\nBonds\n\n" : "") << bonds;
  return pairs;
}

json record_lists(std::string const& folder, Case const& system, bool newton) {
  json record{{"name", system.name}, {"newton", newton}, {"box", system.box}};
  record["bonds"] = write_data(folder + "/system.data", system);
  Lammps const lammps;
  lammps.run(message("newton ", newton ? "on" : "off", "\natom_style ", system.style,
                     "\nread_data '", folder, "/system.data'\n", R"(
      mass * 1
      pair_style soft 2.0
      pair_coeff * * 5
      neighbor 0.25 bin
      group first id 1:300
      group second id 200:500
      )",
                     system.style == "bond" ? "bond_style harmonic\nbond_coeff 1 30 0.7\n" : "",
                     system.commands, R"(
      velocity all create 1 7 loop geom
      fix move all nve
      run 40
      # This compute asks for a full list, and the second run builds both for the final positions.
      compute full all centro/atom 4
      compute used all reduce sum c_full
      thermo_style custom step c_used
      run 0
      )"));
  auto* const x = static_cast<double**>(lammps_extract_atom(lammps.handle(), "x"));
  for (int i = 0; i < lammps.size(); ++i) record["x"].push_back({x[i][0], x[i][1], x[i][2]});
  for (char const* name : {"id", "type", "mask", "molecule"}) record[name] = lammps.integers(name);
  record["ghosts"] = lammps.setting("nghost");
  record["half"] = lammps.rows(lammps_find_pair_neighlist(lammps.handle(), "soft", 1, 0, 0));
  record["full"] = lammps.rows(lammps_find_compute_neighlist(lammps.handle(), "full", 0));
  return record;
}

json record_all_lists(std::string const& folder) {
  std::vector<Case> const cases{
      {"atomic", "atomic", 500, {8, 9, 7, 0, 0, 0}, ""},
      {"mixture",
       "atomic",
       500,
       {8, 9, 7, 0, 0, 0},
       "pair_coeff 1 1 5 0.75\npair_coeff 1 3 5 1.25\nneigh_modify exclude type 2 3\n"
       "neigh_modify exclude group first second\n"},
      {"molecular",
       "bond",
       400,
       {8, 7, 8, 0, 0, 0},
       "special_bonds lj/coul 0 1 0.5\nneigh_modify exclude molecule/intra first\n"
       "neigh_modify exclude molecule/inter second\n"},
      {"small", "bond", 24, {2.1, 2.9, 4, 0, 0, 0}, "special_bonds lj/coul 0 0.3 0.5\n"},
      {"triclinic", "bond", 400, {8, 7, 8, 2.5, -3, 1.5}, "special_bonds lj/coul 0.1 0.3 0\n"},
      {"small triclinic",
       "bond",
       24,
       {2.6, 2.9, 3.2, 0.9, -0.6, 1.1},
       "special_bonds lj/coul 0 0.3 0.5\n"}};
  json records;
  for (auto const& system : cases) {
    for (bool const newton : {false, true}) records.push_back(record_lists(folder, system, newton));
  }
  return records;
}

json thermo_of(Lammps const& lammps) {
  json values;
  for (char const* name : {"pe", "etotal", "press"}) {
    values.push_back(lammps_get_thermo(lammps.handle(), name));
  }
  return values;
}

json record_md(std::string const& folder) {
  Lammps().run(message(R"(
      lattice fcc 0.8442
      region cell prism 0 5 0 6 0 5 1 0 -1
      create_box 2 cell
      create_atoms 1 box
      set group all type/fraction 2 0.3 5
      mass 1 1
      mass 2 1.7
      velocity all create 1.44 11
      pair_style lj/cut 2.5
      pair_coeff * * 1 1
      neigh_modify delay 0 every 1
      fix move all nve
      run 200
      )",
                       "write_data '", folder, "/start.data' nocoeff\n"));
  json record;
  for (std::string const name : {"lj", "morse"}) {
    Lammps const lammps;
    lammps.run(message("read_data '", folder, "/start.data'\n",
                       name == "lj" ? "pair_style lj/cut 2.5\npair_coeff * * 1 1\n"
                                    : "pair_style morse 2.5\npair_coeff * * 1 4 1.15\n",
                       R"(
        neigh_modify delay 0 every 1
        fix move all nve
        compute g all rdf 25 * * 1 2
        variable used equal c_g[1][1]
        thermo_style custom step pe etotal press v_used
        run 0
        )"));
    record[name].push_back(thermo_of(lammps));
    std::string id = "g";
    auto* const g = static_cast<double**>(
        lammps_extract_compute(lammps.handle(), id.data(), LMP_STYLE_GLOBAL, LMP_TYPE_ARRAY));
    for (int n = 0; n < 25 && name == "lj"; ++n)
      record["rdf"].push_back(std::vector(g[n], g[n] + 5));
    lammps.run("run 100\n");
    record[name].push_back(thermo_of(lammps));
  }
  return record;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::runtime_error("usage: plesio_record_lammps lists|md FOLDER");
    std::string const what = argv[1];
    std::string const folder = argv[2];
    std::ofstream(folder + "/" + what + ".json")
        << (what == "md" ? record_md(folder) : record_all_lists(folder));
  } catch (std::exception const& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  lammps_mpi_finalize();
}
