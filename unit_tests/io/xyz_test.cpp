#include <plesio/io/snapshot.hpp>

#include "harness/errors.hpp"
#include "harness/files.hpp"

namespace plesio::test {
namespace {

io::Snapshot read_xyz(std::string const& text, int frame = 0) {
  Folder const folder;
  return io::read_snapshot(folder.file("in.xyz", text), {frame, {}});
}

Triple<bool> periodicity(Box const& box) {
  return {box.is_periodic(0), box.is_periodic(1), box.is_periodic(2)};
}

TEST(Xyz, ReadsOneSystemInManySpellings) {
  std::string const lattice = R"(Lattice="9 0 0 2.5 8 0 -3 1.5 10")";
  std::string const atoms = "\nAr 1 2.5 -3\nAr 0.125 5 600\n";
  std::vector<std::string> const spellings{
      "2\n" + lattice + R"( Properties=species:S:1:pos:R:3 pbc="T T T")" + atoms,
      "2\n" + lattice + atoms + "\n \n",
      "\xEF\xBB\xBF 2 \r\n" + lattice + "\r\nAr 1 2.5 -3\r\nAr 0.125 5 600",
      "# argon\n2 # atoms\n" + lattice + " Properties=species:S:1:pos:R:3\n" +
          "Ar 1 2.5 -3 # first\n  # second:\nAr 0.125 5 600\n# end",
      "2\r" + lattice + "\r\tAr\t1\t2.5\t-3\rAr +1.25D-1 5. 6e+2\r",
      "2\nLATTICE = [[9, 0, 0], [2.5, 8, 0], [-3, 1.5, 10]] PBC=[True, true, 1]" + atoms,
      R"(2
note="it's \"Lattice=1\"" flag )" +
          lattice + " properties=id:I:1:forces:R:2:pos:R:3:species:S:1\n" +
          "7 0 0 1 2.5 -3 Ar\n4 0 0 0.125 5 600 Ar\n",
  };
  for (auto const& text : spellings) {
    SCOPED_TRACE(text);
    auto const snapshot = read_xyz(text);
    EXPECT_EQ(snapshot.positions, (std::vector<Vector>{{1, 2.5, -3}, {0.125, 5, 600}}));
    EXPECT_EQ(snapshot.box.vector(2), (Vector{-3, 1.5, 10}));
    EXPECT_EQ(periodicity(snapshot.box), (Triple<bool>{true, true, true}));
  }
}

TEST(Xyz, TakesFreeTextForAnOpenBox) {
  auto const snapshot = read_xyz("1\nArgon, it's step 5: E = -1.5 \"unclosed [\nAr 1 2 3 0.5\n");
  EXPECT_EQ(snapshot.positions, (std::vector<Vector>{{1, 2, 3}}));
  EXPECT_EQ(periodicity(snapshot.box), Triple<bool>{});
}

TEST(Xyz, SelectsAmongFramesOfDifferentSizes) {
  std::string const text =
      "2\n\nH 0 0 0\nH 1 1 1\n0\n\n1\nLattice=\"4 0 0 0 0 0 0 0 4\" pbc=\"T F T\"\nO 7 8 9\n";
  EXPECT_EQ(read_xyz(text, 1).positions.size(), 0U);
  EXPECT_EQ(read_xyz(text, 2).positions, (std::vector<Vector>{{7, 8, 9}}));
  EXPECT_EQ(periodicity(read_xyz(text, 2).box), (Triple<bool>{true, false, true}));
  EXPECT_TRUE(refuses([&] { return read_xyz(text, 3); }, "no frame 3: the file has 3"));
  EXPECT_TRUE(refuses([&] { return read_xyz(text, -1); }, "frame -1 is negative"));
}

TEST(Xyz, FindsItsKeysAmongOthers) {
  std::string const lattice = R"(Lattice="9 0 0 0 8 0 0 0 7" )";
  for (std::string const others :
       {R"(note= pbc="T F T")", R"(a= b= pbc = "T F T" c=)", R"(dir="D:\old runs\" pbc="T F T")",
        R"(pbc="T F T" dir="D:\")", R"(lattice="1 0 0 0 1 0 0 0 1" PBC=F pbc="T F T" Pbc=T)",
        R"(properties="a:b" Properties=species:S:1:pos:R:3 properties=x pbc="T F T")",
        R"(properties=hard pbc="T F T")"}) {
    auto const snapshot = read_xyz(("1\n" + lattice).append(others).append("\nAr 1 2 3\n"));
    EXPECT_EQ(periodicity(snapshot.box), (Triple<bool>{true, false, true})) << others;
    EXPECT_EQ(snapshot.box.vector(2), (Vector{0, 0, 7})) << others;
  }
  for (std::string const keys : {"lattice=fcc", "lattice=3.6", R"(Lattice="0 0 0 0 0 0 0 0 0")"}) {
    EXPECT_EQ(periodicity(read_xyz("1\n" + keys + "\nAr 1 2 3\n").box), Triple<bool>{}) << keys;
  }
}

TEST(Xyz, ReadsWhatFollowsTheParticles) {
  std::string const qm9 =
      "2\ngdb 5\t1.5\nC 1.5*^-3 0 0 -0.1\nO 0 0 1 0.1\n2100.5\nC#O\tC#O\nInChI=1S\n";
  EXPECT_EQ(read_xyz(qm9 + qm9, 1).positions, (std::vector<Vector>{{0.0015, 0, 0}, {0, 0, 1}}));
  EXPECT_TRUE(
      refuses([&] { return read_xyz("1" + qm9.substr(1)); }, "line 4: expected the particle"));

  std::string const slab = "1\n\nAr 1 2 3\nVEC1 4 0 0\nVEC2 1 5 0\n";
  auto const second = read_xyz(slab + slab, 1);
  EXPECT_EQ(second.positions.size(), 1U);
  EXPECT_EQ(second.box.vector(1), (Vector{1, 5, 0}));
  EXPECT_EQ(periodicity(second.box), (Triple<bool>{true, true, false}));
}

TEST(Xyz, ReadsTwoDimensions) {
  std::string const lattice = R"(Lattice="9 0 0 0 8 0 0 0 1" )";
  for (auto const& keys : {lattice, lattice + "Properties=species:S:1:pos:R:2"}) {
    auto const snapshot = read_xyz("2\n" + keys + "\nA 1 2\nB 3 4\n");
    EXPECT_EQ(snapshot.positions, (std::vector<Vector>{{1, 2, 0}, {3, 4, 0}}));
    EXPECT_EQ(periodicity(snapshot.box), (Triple<bool>{true, true, false}));
  }
  EXPECT_TRUE(refuses([] { return read_xyz("2\n\n1 2 3\n4 5 6\n"); }, "expected 4 columns"));
  EXPECT_TRUE(refuses([] { return read_xyz("2\n\nA 1 2\nB 3 4 5\n"); }, "expected 3 columns"));
}

TEST(Xyz, NamesTheLineAndTheCause) {
  std::pair<char const*, char const*> const cases[] = {
      {"", "in.xyz: the file is empty"},
      {"HEADER PROTEIN\n", "line 1: Plesio does not read this format: it reads H5MD"},
      {"-2\n\n", "would start with its particle count, not '-2'"},
      {"2", "line 1: the file is cut off"},
      {"1000000000\n\nH 0 0 0\n", "line 3: the file is cut off after 1 of the frame's 1000000000"},
      {"1\n\nH 0 0 0\nH 1 1 1\n", "line 4: expected the particle count"},
      {"1\n\n1 0 0 0\n1 1 1 1\n", "line 4: expected the particle count"},
      {"1\n\nH 0 0", "line 3: expected 4 columns, but found 3"},
      {"1\nProperties=species:S:1:pos:R:3\nH 7 0 0 0", "line 3: expected 4 columns, but found 5"},
      {"1\n\nH 0 1,5 0", "line 3: '1,5' is not a number"},
      {"2\n\nH 0 0 0\nH 0 nan 0", "line 4: the position of particle 1 is NaN"},
      {"1\nProperties=species:S:1\nH", "line 2: Properties is missing the positions"},
      {"1\nProperties=pos:R\nH", "line 2: Properties is not a list"},
      {"1\nLattice=\"1 2 3\"\nH 0 0 0", "line 2: Lattice needs 9 numbers"},
      {"1\nLattice=\"1 0 0 2 0 0 0 0 1\"\nH 0 0 0", "line 2: the periodic box is singular"},
      {"1\npbc=\"T T T\"\nH 0 0 0", "line 2: pbc is set, but the Lattice is missing"},
      {"1\npbc=\"T yes T\"\nH 0 0 0", "line 2: pbc has 'yes'"},
      {"\xFF\xFE"
       "1",
       "UTF-16"},
  };
  for (auto const& bad : cases)
    EXPECT_TRUE(refuses([&] { return read_xyz(bad.first); }, bad.second));
}

}  // namespace
}  // namespace plesio::test
