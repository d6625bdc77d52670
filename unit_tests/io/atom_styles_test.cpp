#include <gtest/gtest.h>

#include <regex>

#include <plesio/io/snapshot.hpp>

#include "harness/errors.hpp"
#include "harness/files.hpp"

namespace plesio::test {
namespace {

std::vector<Vector> positions() {
  return {{-4.5, 3.25, 1.5}, {4.5, -3.75, -4.25}, {0.5, 1.5, 4.75}};
}

/// In `columns`, T is the type, M the molecule, X the position and D twice the radius.
std::string data(std::string const& heading, std::string const& columns,
                 std::string const& counts = "") {
  std::string text = "styles\n\n3 atoms\n2 atom types\n" + counts +
                     "-5 5 xlo xhi\n-5 5 ylo yhi\n-5 5 zlo zhi\n\n" + heading + "\n\n";
  for (int i = 2; i >= 0; --i) {
    Vector const x = positions().at(i);
    std::string line = std::to_string(i + 1) + ' ' + columns + '\n';
    auto const put = [&](char const* letter, std::string const& value) {
      line = std::regex_replace(line, std::regex(letter), value);
    };
    put("T", i == 0 ? "1" : "2");
    put("M", std::to_string(7 + i));
    put("D", std::to_string(1.5 + i));
    put("X", std::to_string(x[0]) + ' ' + std::to_string(x[1]) + ' ' + std::to_string(x[2]));
    text += line;
  }
  return text;
}

io::Snapshot read_atoms(std::string const& text, std::string const& style = "") {
  Folder const folder;
  return io::read_snapshot(folder.file("in.data", text), {0, "", style});
}

using Style = std::pair<std::string, std::string>;

std::vector<Style> styles() {
  return {{"amoeba", "M T -0.2 X"},
          {"angle", "M T X"},
          {"atomic", "T X"},
          {"body", "T 0 2.5 X"},
          {"bond", "M T X"},
          {"bpm/sphere", "M T D 2.5 X"},
          {"charge", "T -0.2 X"},
          {"dielectric", "M T 0.1 X 0.0 0.6 0.8 1.1 1.2 1.3 1.4 0.5"},
          {"dipole", "T 0.1 X 0.0 0.6 0.8"},
          {"dpd", "T 300.5 X"},
          {"edpd", "T 1.5 100.5 X"},
          {"electron", "T 0.0 1 R X"},
          {"ellipsoid", "T 0 2.5 X"},
          {"full", "M T -0.2 X"},
          {"line", "M T 0 2.5 X"},
          {"mdpd", "T 3.5 X"},
          {"molecular", "M T X"},
          {"peri", "T 0.5 2.5 X"},
          {"rheo", "T 0 1.5 X"},
          {"rheo/thermal", "T 0 1.5 2.5 X"},
          {"smd", "T M 0.1 0.2 R 0.3 9.5 9.5 9.5 X"},
          {"sph", "T 1000.5 0.5 1.5 X"},
          {"sphere", "T D 2.5 X"},
          {"spin", "T X 0.0 0.6 0.8 2.2"},
          {"tdpd", "T X 0.1 0.2"},
          {"template", "M 1 2 T X"},
          {"tri", "M T 0 2.5 X"},
          {"wavepacket", "T 0.0 1 R 1 0.5 0.5 X"},
          {"hybrid", "T X 0.4 0.5"},
          {"hybrid charge", "T X 0.4"},
          {"hybrid dipole full sphere", "T X 0.4 0.1 0.2 0.3 M D 2.5"},
          {"hybrid ellipsoid sphere", "T X 0 2.5 D"}};
}

/// R stands for a radius of a quarter.
std::string spelled(std::string const& columns) {
  return std::regex_replace(columns, std::regex("R"), "0.25");
}

TEST(AtomStyles, AreReadByTheirNameOrTheirHint) {
  for (auto const& [name, columns] : styles()) {
    auto const has = [&all = columns](char letter) {
      return all.find(letter) != std::string::npos;
    };
    std::vector<double> radii;
    if (has('D')) radii = {0.75, 1.25, 1.75};
    if (has('R')) radii.assign(3, 0.25);
    for (auto const& atoms : {read_atoms(data("Atoms # " + name, spelled(columns))),
                              read_atoms(data("Atoms # " + name, spelled(columns) + " 0 -1 2")),
                              read_atoms(data("Atoms # atomic", spelled(columns)), name)}) {
      SCOPED_TRACE(name);
      EXPECT_EQ(atoms.atom_style, name);
      EXPECT_EQ(atoms.positions, positions());
      EXPECT_EQ(atoms.types, (std::vector{1, 2, 2}));
      EXPECT_EQ(atoms.molecules,
                (has('M') ? std::vector<std::int64_t>{7, 8, 9} : std::vector<std::int64_t>()));
      EXPECT_EQ(atoms.radii, radii);
    }
  }
}

TEST(AtomStyles, AreNeverGuessedWrongly) {
  int guessed = 0;
  for (auto const& [name, columns] : styles()) {
    for (std::string const flags : {"", " 0 -1 2"}) {
      SCOPED_TRACE(name + flags);
      try {
        auto const atoms = read_atoms(data("Atoms", spelled(columns) + flags));
        EXPECT_EQ(atoms.positions, positions());
        EXPECT_TRUE(atoms.types.empty() || atoms.types == (std::vector{1, 2, 2}));
        ++guessed;
      } catch (InvalidInput const& error) {
        EXPECT_TRUE(contains(error.what(), "--atom-style"));
      }
    }
  }
  // Nine styles have the columns of a common one, with and without image flags.
  EXPECT_EQ(guessed, 2 * 9);
}

TEST(AtomStyles, FollowWhatElseTheFileSays) {
  EXPECT_EQ(read_atoms(data("Atoms", "T 1 2.5 X", "3 ellipsoids\n")).atom_style, "ellipsoid");
  EXPECT_EQ(read_atoms(data("Atoms # atom_style sphere", "T 1 2.5 X")).atom_style, "sphere");
  EXPECT_EQ(read_atoms(data("Atoms # id mol type charge x y z", "M T 0.5 X")).atom_style, "full");
  EXPECT_EQ(read_atoms(data("Atoms # sphere/kk", "T 1 2.5 X")).atom_style, "sphere");
  EXPECT_EQ(
      read_atoms(data("Atoms", "T X 0 2.5 0.1"), "hybrid body nparticle 2 tdpd 1").positions.size(),
      3U);
}

TEST(AtomStyles, GiveOnlyWhatTwoThatFitAgreeOn) {
  auto const charges = read_atoms(data("Atoms", "1 T X"));
  EXPECT_EQ(charges.atom_style, "molecular or charge");
  EXPECT_EQ(charges.positions, positions());
  EXPECT_TRUE(charges.types.empty() && charges.molecules.empty());
  EXPECT_EQ(read_atoms(data("Atoms", "T T X")).types, (std::vector{1, 2, 2}));

  auto const spheres = read_atoms(data("Atoms", "T 1 2.5 X"));
  EXPECT_EQ(spheres.atom_style, "full or sphere");
  EXPECT_TRUE(spheres.types.empty() && spheres.molecules.empty());
}

TEST(AtomStyles, NameWhatDoesNotFit) {
  auto const fails = [](char const* heading, char const* columns, char const* style,
                        char const* cause) {
    return refuses([&] { return read_atoms(data(heading, columns), style); }, cause);
  };
  EXPECT_TRUE(fails("Atoms", "T 0.5 1 2 X", "", "the image flag '0.500000' is not a whole number"));
  EXPECT_TRUE(
      fails("Atoms", "T X 0.4", "", "columns 3 to 5 suit the box better than columns 4 to 6"));
  EXPECT_TRUE(fails("Atoms # jelly", "T X", "", "'jelly' is none of LAMMPS's atom styles"));
  EXPECT_TRUE(fails("Atoms", "T X", "jelly", "'jelly' is none of amoeba, angle"));
  EXPECT_TRUE(fails("Atoms", "T X", "sphere", "but found 5, in the atom style 'sphere'"));
  EXPECT_TRUE(
      refuses([] { return read_atoms("1\n\nH 0 0 0\n", "full"); }, "not a LAMMPS data file"));
}

}  // namespace
}  // namespace plesio::test
