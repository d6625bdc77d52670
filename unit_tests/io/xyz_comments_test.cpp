// What other programs than ASE write into XYZ files.

#include "harness/errors.hpp"
#include "harness/texts.hpp"

namespace plesio::test {
namespace {

io::Snapshot with_comment(std::string const& comment, std::optional<Triple<bool>> periodic = {}) {
  return read_text("1\n" + comment + "\nH 0 0 0\n", {0, {}, {}, periodic});
}

void expect_cell(Box const& box, Triple<Vector> const& vectors) {
  for (int a = 0; a < 3; ++a) {
    EXPECT_TRUE(box.is_periodic(a));
    EXPECT_LT(norm(box.vector(a) - vectors[a]), 1e-14) << a;
  }
}

TEST(XyzComment, HasTheCellOfIPiOrCpptraj) {
  expect_cell(
      with_comment(
          "# CELL(abcABC):  2 4 6 90 90 60  Step: 7  Bead: 0 positions{angstrom} cell{angstrom}")
          .box,
      {{{2, 0, 0}, {2, std::sqrt(12), 0}, {0, 0, 6}}});
  expect_cell(with_comment("# CELL(abcABC): 1 1 1 60 60 90").box,
              {{{1, 0, 0}, {0, 1, 0}, {0.5, 0.5, std::sqrt(0.5)}}});
  expect_cell(with_comment("Conf 3. Box X: 6.1 0 0 Y: 1 6.4 0 Z: 2 3 6.9").box,
              {{{6.1, 0, 0}, {1, 6.4, 0}, {2, 3, 6.9}}});
  EXPECT_TRUE(refuses(
      [] {
        return with_comment(
            "# CELL(abcABC): 2 4 6 90 90 90 x_centroid{angstrom} cell{atomic_unit}");
      },
      "the positions are in 'angstrom', but the cell is in 'atomic_unit'"));
}

TEST(XyzComment, NeedsTheUsersWordIfItMayBeACell) {
  for (char const* comment :
       {"4 5 6", " 4.0 5.0 6.0 90 90 90", "step 7, box: 4 5 6", "cell=\"4 0 0 0 5 0 0 0 6\"",
        "a=4 b=5 c=6", "PBC [4, 5, 6] E = -3", "Box size: 4 x 5 x 6"}) {
    SCOPED_TRACE(comment);
    EXPECT_TRUE(refuses([&] { return with_comment(comment); }, "may hold a cell"));
    expect_cell(with_comment(comment, {{true, true, true}}).box,
                {{{4, 0, 0}, {0, 5, 0}, {0, 0, 6}}});
    EXPECT_FALSE(with_comment(comment, Triple<bool>{}).box.is_periodic(0));
  }
  EXPECT_TRUE(refuses(
      [] {
        return with_comment("# CELL{H}: 4 1 0 0 5 0 0 0 6", {{true, true, true}});
      },
      "write its vectors as Lattice"));
}

TEST(XyzComment, MayHaveOtherNumbers) {
  for (char const* comment :
       {"i = 1, time = 0.5, E = -17.2", "0 1", "1 0.5 -76.4", "a box of 216 waters",
        "cell=\"4 5 6\" pbc=F", "gdb 1 157.7 157.7 157.7"})
    EXPECT_FALSE(with_comment(comment).box.is_periodic(0)) << comment;
}

TEST(XyzColumns, MayBeTextsInQuotes) {
  auto const frame = read_text(
      "3\nProperties=species:S:1:site:S:1:pos:R:3\n\"O\" \"water 0\" 1 2 3\n'H' \"\" 4 5 6\nH O5' "
      "7 8 9\n");
  EXPECT_EQ(frame.positions, (std::vector<Vector>{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}));
  EXPECT_EQ(frame.species, (std::map<int, std::string>{{1, "H"}, {2, "O"}}));
}

TEST(XyzFrames, MayHaveOrcasSignBetweenThem) {
  EXPECT_EQ(read_text("1\n\nH 0 0 0\n>\n1\n\nH 1 2 3\n>\n", {1, {}}).positions,
            (std::vector<Vector>{{1, 2, 3}}));
}

}  // namespace
}  // namespace plesio::test
