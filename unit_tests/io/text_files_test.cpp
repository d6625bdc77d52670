// What the readers of text have in common: species, periodicity and gzip.

#include <gtest/gtest.h>

#include <plesio/io/snapshot.hpp>

#include "harness/errors.hpp"
#include "harness/files.hpp"
#include "harness/texts.hpp"

namespace plesio::test {
namespace {

using Names = std::map<int, std::string>;

std::string dump(std::string const& columns, char const* first, char const* second) {
  return "ITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp ff pp\n0 5\n0 6\n0 7\nITEM: ATOMS " +
         columns + " x y z\n" + first + " 0 0 0\n" + second + " 1 1 1\n";
}

std::string xyz(std::string const& columns, char const* first, char const* second) {
  return "2\nProperties=" + columns + ":pos:R:3\n" + first + " 0 0 0\n" + second + " 1 1 1\n";
}

TEST(Species, HaveOneNumberingForAWholeFile) {
  using Writer = std::string (*)(std::string const&, char const*, char const*);
  std::pair<Writer, char const*> const forms[] = {{xyz, "species:S:1"},
                                                  {xyz, "element:S:1"},
                                                  {dump, "element"},
                                                  {dump, "typelabel"},
                                                  {dump, "type"}};
  for (auto const& [write, column] : forms) {
    SCOPED_TRACE(column);
    auto const text = write(column, "O", "H") + write(column, "O", "C") + write(column, "N", "C");
    std::vector<std::vector<int>> const expected{{2, 1}, {2, 3}, {4, 3}};
    Folder const folder;
    std::vector<std::vector<int>> types;
    io::for_each_frame(folder.file("input", text), {},
                       [&](auto const& frame, double) { types.push_back(frame.types); });
    EXPECT_EQ(types, expected);
    EXPECT_EQ(read_text(text, {2, {}}).types, expected[2]);
    EXPECT_EQ(read_text(text, {2, {}}).species, (Names{{1, "H"}, {2, "O"}, {3, "C"}, {4, "N"}}));
  }
}

TEST(Species, NameTypesThatAreNumbers) {
  auto const numbers = read_text(xyz("Z:I:1", "118", "26"));
  EXPECT_EQ(numbers.types, (std::vector{118, 26}));
  EXPECT_EQ(numbers.species, (Names{{26, "Fe"}, {118, "Og"}}));
  for (auto const& text :
       {xyz("species:S:1:type:I:1", "C 10", "C 2"), dump("element type", "C 10", "C 2")}) {
    EXPECT_EQ(read_text(text).types, (std::vector{10, 2}));
    EXPECT_EQ(read_text(text).species, (Names{{2, "C"}, {10, "C"}}));
  }
  EXPECT_EQ(read_text(dump("element type", "C 1", "H 1")).species, Names());
  EXPECT_EQ(read_text("t\n\n1 atoms\n2 atom types\n0 1 xlo xhi\n0 1 ylo yhi\n0 1 zlo zhi\n\n"
                      "Atom Type Labels\n\n1 OW\n2 HW\n\nAtoms\n\n1 HW 0 0 0\n")
                .species,
            (Names{{1, "OW"}, {2, "HW"}}));
}

TEST(Species, StandAsTheyAreIfWrittenLikeRealNumbers) {
  std::string const data =
      "t\n\n2 atoms\n8 atom types\n0 5 xlo xhi\n0 5 ylo yhi\n0 5 zlo zhi\n\nAtoms # atomic\n\n1.0 "
      "8.0 0 0 0\n2.0 1.0 1 1 1\n";
  for (auto const& text : {xyz("species:S:1", "8.0", "1"), xyz("type:R:1", "8.000e+00", "1."),
                           dump("id type", "1.0 8.0", "1e+06 1.0"), data}) {
    EXPECT_EQ(read_text(text).types, (std::vector{8, 1})) << text;
    EXPECT_EQ(read_text(text).species, Names()) << text;
  }
  EXPECT_EQ(read_text(dump("type", "8.5", "1.0")).species, (Names{{1, "1.0"}, {2, "8.5"}}));
}

TEST(Compression, IsNamedIfItCannotBeRead) {
  EXPECT_TRUE(refuses([] { return read_text("\3757zXZ\1\2"); }, "compressed by xz"));
  EXPECT_TRUE(refuses([] { return read_text("BZh91AY&SY\xF3"); }, "compressed by bzip2"));
  EXPECT_TRUE(refuses([] { return read_text("\xF3\1\xA0z"); }, "'?\?\?z'"));
}

TEST(Periodicity, MayBeSelected) {
  io::Selection selection;
  selection.periodic = {false, true, false};
  for (auto const& text :
       {dump("id", "1", "2"), std::string("1\nLattice=\"0 0 0 0 6 0 0 0 0\" pbc=F\nH 0 0 0\n"),
        std::string("t\n\n0 5 xlo xhi\n0 6 ylo yhi\n0 7 zlo zhi\n")}) {
    Box const box = read_text(text, selection).box;
    EXPECT_TRUE(!box.is_periodic(0) && box.is_periodic(1) && !box.is_periodic(2)) << text;
    EXPECT_EQ(box.vector(1), (Vector{0, 6, 0}));
  }
  EXPECT_TRUE(refuses([&] { return read_text("1\n\nH 0 0 0\n", selection); }, "no box along y"));
}

TEST(Gzip, GivesWhatThePlainFileDoes) {
  std::string text;
  for (int n = 0; n < 3000; ++n) text += dump("id", "2", std::to_string(3 + n).c_str());
  // LAMMPS appends to a gzipped dump in pieces of their own.
  auto const packed = gzipped(text) + gzipped(dump("id", "9", "8"));
  EXPECT_EQ(read_text(packed, {2999, {}}).ids, (std::vector<std::int64_t>{2, 3002}));
  EXPECT_EQ(read_text(packed, {3000, {}}).ids, (std::vector<std::int64_t>{8, 9}));
}

TEST(Gzip, IsRefusedIfCutOffOrDamaged) {
  auto packed = gzipped("1\n\nH 0 0 1.23456789");
  for (std::size_t const missing : {1, 9, 12}) {
    EXPECT_TRUE(refuses([&] { return read_text(packed.substr(0, packed.size() - missing)); },
                        "the compressed file is cut off"));
  }
  ++packed[packed.size() - 6];
  EXPECT_TRUE(refuses([&] { return read_text(packed); }, "is damaged"));
}

}  // namespace
}  // namespace plesio::test
