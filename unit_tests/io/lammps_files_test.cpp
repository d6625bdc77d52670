#include <gtest/gtest.h>

#include <cmath>
#include <regex>

#include <plesio/io/snapshot.hpp>

#include "harness/errors.hpp"
#include "harness/files.hpp"

namespace plesio::test {
namespace {

io::Snapshot read_lammps(std::string const& text, std::int64_t frame = 0) {
  Folder const folder;
  return io::read_snapshot(folder.file("input", text), {frame, {}});
}

std::string replaced(std::string const& text, char const* pattern, char const* replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

std::string data(std::string const& sections, int bonds = 0) {
  return "2\n\n3 atoms # three\n" + std::to_string(bonds) +
         " bonds\n2 atom types\n-1 9 xlo xhi\n0 8 ylo yhi\n1 8 zlo zhi\n\n" + sections;
}

std::string full_data() {
  return replaced(
      data("Masses\n\n1 16\n2 1.008 # H\n\nPair Coeffs # lj/cut\n\n1 0.1 3\n2 0 0\n\n"
           "Atoms # full\n\n30 7 2 0.4 3 3 3 0 0 1\n5000000000 8 1 -0.8 1 2 3 0 0 0\n"
           "4 7 2 0.4 2 2 2 0 0 0\n\nVelocities\n\n4 1 0 0\n30 0 1 0\n5000000000 0 0 1\n\n"
           "Bonds\n\n1 1 4 5000000000\n2 1 30 4\n\nAngles\n\n1 1 4 30 5000000000\n",
           2),
      "zhi\n", "zhi\n0.5 -1 2 xy xz yz\n");
}

TEST(LammpsData, GivesAtomsInTheOrderOfTheirIds) {
  auto const crlf = "\xEF\xBB\xBF" + replaced(replaced(full_data(), "\n", " \r\n"), " ", "\t");
  for (auto const& text : {full_data(), crlf, replaced(full_data(), "# full", "")}) {
    auto const snapshot = read_lammps(text);
    EXPECT_EQ(snapshot.ids, (std::vector<std::int64_t>{4, 30, 5000000000}));
    EXPECT_TRUE(snapshot.positions == (std::vector<Vector>{{2, 2, 2}, {3, 3, 3}, {1, 2, 3}}));
    EXPECT_TRUE(snapshot.velocities == (std::vector<Vector>{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}));
    EXPECT_EQ(snapshot.types, (std::vector{2, 2, 1}));
    EXPECT_EQ(snapshot.masses, (std::vector{1.008, 1.008, 16.0}));
    EXPECT_EQ(snapshot.molecules, (std::vector<std::int64_t>{7, 7, 8}));
    EXPECT_EQ(snapshot.bonds, (decltype(snapshot.bonds){{4, 5000000000}, {30, 4}}));
    EXPECT_TRUE(snapshot.box.vector(1) == (Vector{0.5, 8, 0}));
    EXPECT_TRUE(snapshot.box.vector(2) == (Vector{-1, 2, 7}));
  }
}

TEST(LammpsData, TellsTheStyleFromTheHintOrTheColumns) {
  auto const style = [](std::string const& heading, std::array<char const*, 3> const& middle) {
    auto const snapshot = read_lammps(data(heading + "\n\n1 " + middle[0] + " 1 2 3\n2 " +
                                           middle[1] + " 1 2 3\n3 " + middle[2] + " 4 5 6\n"));
    EXPECT_TRUE(snapshot.positions.back() == (Vector{4, 5, 6}));
    return std::pair{snapshot.types, snapshot.molecules.size()};
  };
  auto const plain = std::pair{std::vector{1, 2, 2}, std::size_t{0}};
  auto const molecular = std::pair{std::vector{1, 2, 2}, std::size_t{3}};
  EXPECT_EQ(style("Atoms", {"1", "2", "2"}), plain);
  EXPECT_EQ(style("Atoms # charge", {"1 1", "2 1", "2 1"}), plain);
  EXPECT_EQ(style("Atoms", {"1 1", "2 1", "2 -2"}), plain);
  EXPECT_EQ(style("Atoms # bond", {"1 1", "1 2", "1 2"}), molecular);
  EXPECT_EQ(style("Atoms # molecular/kk", {"1 1", "1 2", "1 2"}), molecular);
  EXPECT_EQ(style("Atoms # id mol type x y z", {"1 1", "2 2", "3 2"}), molecular);
  EXPECT_EQ(style("Atom Type Labels\n\n1 O\n2 H\n\nAtoms", {"O", "H", "2"}), plain);
}

TEST(LammpsData, NamesWhatIsWrong) {
  auto const broken = [](char const* pattern, char const* replacement, char const* cause) {
    return refuses([&] { return read_lammps(replaced(full_data(), pattern, replacement)); }, cause);
  };
  EXPECT_TRUE(broken("3 atoms", "1000000000 atoms",
                     "line 3: the header counts 1000000000 atoms, but the file has 3"));
  EXPECT_TRUE(broken("2 1 30 4\n[^]*", "", "counts 2 bonds, but the file has 1"));
  EXPECT_TRUE(broken("1 30 4", "1 31 4", "line 36: no atom before this has the id 31"));
  EXPECT_TRUE(broken("1 30 4", "1 4 4", "bonded to itself"));
  EXPECT_TRUE(broken("30 7 2", "4 7 2", "line 25: two atoms have the id 4, here and on line 23"));
  EXPECT_TRUE(broken("30 7 2", "30 7 3", "line 23: '3' is none of the header's 2 atom types"));
  EXPECT_TRUE(broken("3 3 3 0 0 1", "3 3", "expected 7 or 10 columns, but found 6"));
  EXPECT_TRUE(broken("3 3 3 0", "3 nan 3 0", "'nan' is NaN or infinite"));
  EXPECT_TRUE(broken("-1 9 xlo xhi", "", "2 numbers and 'xlo xhi'"));
  EXPECT_TRUE(broken("0 8 ylo", "8 0 ylo", "'ylo yhi' do not rise"));
  EXPECT_TRUE(refuses([] { return read_lammps(full_data(), 1); }, "no frame 1: the file has 1"));
}

std::string frame(std::string const& box, std::string const& atoms) {
  return "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS " + box + "ITEM: ATOMS " +
         atoms;
}

TEST(LammpsDump, UndoesTheBoundsAndTheScalingOfATriclinicBox) {
  for (auto const* box : {"xy xz yz pp pp fm\n-1 11 2\n-1 8 -2\n0 4 -1\n",
                          "abc origin pp pp ss\n8 0 0 1\n2 8 0 0\n-2 -1 4 0\n"}) {
    auto const snapshot =
        read_lammps(frame(box, "zs mol xs ys type id\n0.5 3 0.25 1 2 9\n0 4 0 0 1 2\n"));
    EXPECT_TRUE(snapshot.box.vector(0) == (Vector{8, 0, 0}));
    EXPECT_TRUE(snapshot.box.vector(2) == (Vector{-2, -1, 4}));
    EXPECT_TRUE(snapshot.box.is_periodic(1) && !snapshot.box.is_periodic(2));
    EXPECT_TRUE(snapshot.positions == (std::vector<Vector>{{1, 0, 0}, {4, 7.5, 2}}));
    EXPECT_EQ(snapshot.types, (std::vector{1, 2}));
    EXPECT_EQ(snapshot.molecules, (std::vector<std::int64_t>{4, 3}));
  }
}

std::string two_frames() {
  auto const* const box = "pp pp pp\n0 5\n0 5\n0 5\n";
  return "ITEM: UNITS\nlj\n" + frame(box, "x y z\n1 1 1\n2 2 2\n") + "ITEM: TIME\n0.5\n" +
         frame(box, "element xu yu zu\nC 1 1 1\nH -7 2 2\n\n");
}

TEST(LammpsDump, GivesAnyFrameOrEachInTurn) {
  EXPECT_EQ(read_lammps(two_frames(), 1).positions[1][0], -7);
  Folder const folder;
  std::vector<double> seen;
  io::for_each_frame(folder.file("dump", two_frames()), "", [&](auto const& snapshot, double done) {
    seen.insert(seen.end(), {snapshot.positions[1][0], std::round(2 * done)});
  });
  EXPECT_EQ(seen, (std::vector<double>{2, 1, -7, 2}));
}

TEST(LammpsDump, ReadsOneFrameInManySpellings) {
  auto const clean = frame("pp pp pp\n0 5\n0 5\n0 5\n", "id x y z\n1 1 1 1\n2 2.5 2 2\n");
  for (auto const& text :
       {clean, "\xEF\xBB\xBF" + replaced(replaced(clean, "\n", "\r\n"), " ", "\t") + "\r\n \r\n",
        "# by hand\n" + replaced(clean, "\n", " # note\n# more\n"),
        replaced(clean, "ITEM: ATOMS[^]*",
                 "Item: Atoms Z q Y X ID\n2 0 2 0.25D+01 2\n1 0 1 1 1\n")}) {
    EXPECT_EQ(read_lammps(text).positions, (std::vector<Vector>{{1, 1, 1}, {2.5, 2, 2}})) << text;
    EXPECT_EQ(read_lammps(text).box.vector(1), (Vector{0, 5, 0}));
  }
}

TEST(LammpsDump, NamesWhatIsWrong) {
  auto const broken = [](char const* pattern, char const* replacement, char const* cause) {
    return refuses([&] { return read_lammps(replaced(two_frames(), pattern, replacement)); },
                   cause);
  };
  EXPECT_TRUE(broken("ATOMS\n2", "ATOMS\n3", "line 14: the frame is cut off after 2 of its 3"));
  EXPECT_TRUE(broken("ATOMS\n2", "ATOMS\n1000000000", "cut off after 2 of its 1000000000"));
  EXPECT_TRUE(broken("ATOMS\n2", "ATOMS\n1", "line 13: expected the next ITEM"));
  EXPECT_TRUE(broken("pp pp pp", "pp pq pp", "line 7: BOX BOUNDS must end in three boundaries"));
  EXPECT_TRUE(broken("pp pp pp", "pp pp", "three boundaries"));
  EXPECT_TRUE(broken("x y z", "x vy z", "the positions are missing"));
  EXPECT_TRUE(broken("2 2 2", "2 2", "expected 3 columns, but found 2"));
  EXPECT_TRUE(broken("0 5\nITEM[^]*", "", "cut off within a frame's header"));
  EXPECT_TRUE(broken("OF ATOMS", "OF ENTRIES", "does not belong in a dump of atoms"));
  EXPECT_TRUE(refuses([] { return read_lammps(two_frames(), 2); }, "no frame 2: the file has 2"));
}

TEST(LammpsDump, TakesEachCoordinateAsItComes) {
  auto const* const box = "pp pp pp\n0 5\n0 5\n1 5\n";
  EXPECT_EQ(read_lammps(frame(box, "xu yu zs\n7 8 0.5\n1 1 0\n")).positions,
            (std::vector<Vector>{{7, 8, 3}, {1, 1, 1}}));
  auto const flat = read_lammps(frame(box, "xs y vz\n0.2 2 9\n0.4 3 9\n"));
  EXPECT_EQ(flat.positions, (std::vector<Vector>{{1, 2, 0}, {2, 3, 0}}));
  EXPECT_TRUE(flat.box.is_periodic(1) && !flat.box.is_periodic(2));

  auto const tilted = [](char const* xz) {
    return read_lammps(frame(std::string("xy xz yz pp pp pp\n0 9 1\n0 5 ") + xz + "\n0 5 0\n",
                             "xu yu z\n7 8 1\n1 1 0\n"));
  };
  EXPECT_EQ(tilted("0").positions.front(), (Vector{7, 8, 1}));
  EXPECT_TRUE(refuses([&] { return tilted("2"); }, "must all be of one kind"));
}

TEST(LammpsDump, KeepsItsUnitForLaterFrames) {
  EXPECT_EQ(read_lammps(replaced(two_frames(), "lj", "metal"), 1).unit, "Angstrom");
}

TEST(LammpsDump, IsRefusedIfItEndsWithinANumber) {
  auto const text = frame("pp pp pp\n0 5\n0 5\n0 5\n", "x y z\n1 1 1\n2 2 2.5");
  EXPECT_TRUE(refuses([&] { return read_lammps(text); }, "line 11: the file ends within '2.5'"));
  EXPECT_EQ(read_lammps(text + " ").positions.back()[2], 2.5);
}

TEST(LammpsData, IsInTwoDimensionsWithoutBoundsAlongZ) {
  auto const text = replaced(data("Atoms\n\n1 1 1 2 0\n2 1 3 4 0\n3 2 5 6 0"), ".*zhi", "");
  EXPECT_TRUE(read_lammps(text).box.is_periodic(1) && !read_lammps(text).box.is_periodic(2));
  EXPECT_TRUE(refuses([&] { return read_lammps(text + "7"); }, "the header needs 'zlo zhi'"));
}

}  // namespace
}  // namespace plesio::test
