// The runner's rules, trajectories and g(r).

#include <sstream>

#include "harness/errors.hpp"
#include "runner/run.hpp"

namespace plesio::test {
namespace {

/// Two molecules along x: four atoms 1 apart, of types 1, 2, 1, 2, and one more of type 3.
std::string chain(Folder const& folder) {
  return folder.file("chain.data",
                     "chain\n\n5 atoms\n3 bonds\n3 atom types\n0 20 xlo xhi\n0 20 ylo yhi\n"
                     "0 20 zlo zhi\n\nAtoms\n\n1 1 1 1 1 1\n2 1 2 2 1 1\n3 1 1 3 1 1\n4 1 2 4 1 1\n"
                     "5 2 3 5 1 1\n\nBonds\n\n1 1 1 2\n2 1 2 3\n3 1 3 4\n");
}

std::string trajectory(Folder const& folder) {
  std::string text;
  for (auto const* x : {"1.25", "1.75", "4"}) {
    text += std::string("2\nLattice=\"10 0 0 0 10 0 0 0 10\"\nO 0 0 0\nH ") + x + " 0 0\n";
  }
  return shell_word(folder.file("frames.xyz", text));
}

testing::AssertionResult fails(std::string const& arguments, char const* cause) {
  auto const outcome = run(arguments);
  if (outcome.status != 2) return testing::AssertionFailure() << "status " << outcome.status;
  return contains(outcome.err, cause);
}

TEST(Runner, TakesRadiiFromEachKindOfFile) {
  Folder const folder;
  // Spheres of radii 1, 0.25 and 2 along x, at 1, 2.2 and 4.
  for (auto const& file :
       {folder.file(
            "a.xyz",
            "3\nProperties=species:S:1:pos:R:3:Radius:R:1\nA 1 1 1 1\nA 2.2 1 1 0.25\nA 4 1 1 2\n"),
        folder.file("a.dump",
                    "ITEM: NUMBER OF ATOMS\n3\nITEM: BOX BOUNDS pp pp pp\n0 20\n0 20\n0 20\n"
                    "ITEM: ATOMS id x y z diameter\n3 4 1 1 4\n1 1 1 1 2\n2 2.2 1 1 0.5\n"),
        folder.file("a.data",
                    "spheres\n\n3 atoms\n1 atom types\n0 20 xlo xhi\n0 20 ylo yhi\n0 20 zlo zhi\n\n"
                    "Atoms # sphere\n\n1 1 2 1 1 1 1\n2 1 0.5 1 2.2 1 1\n3 1 4 1 4 1 1\n")}) {
    for (auto const& [flags, pairs] :
         {std::pair{"sum", 6}, {"max", 2}, {"own", 1}, {"min --cutoff 1", 2}}) {
      EXPECT_EQ(report(file, std::string("--verify --radii ") + flags)["pairs"], pairs)
          << file << ' ' << flags;
    }
  }
  EXPECT_TRUE(fails("build " + shell_word(chain(folder)) + " --radii sum", "--radii needs radii"));
}

TEST(Runner, FindsTheNearestWithoutACutoff) {
  Folder const folder;
  auto const found = report(chain(folder), "--nearest 7 --periodic xyz --verify -o " +
                                               shell_word(folder.path("list.h5")));
  EXPECT_EQ(found["pairs"], 35);
  EXPECT_EQ(found["algorithm"], "tree");
  EXPECT_TRUE(found["cutoff"].is_null());
  EXPECT_TRUE(fails("build " + shell_word(chain(folder)), "--cutoff is required"));
}

TEST(Runner, AppliesEachRule) {
  Folder const folder;
  for (auto const& [flags, pairs] : {std::pair{"", 10},
                                     {"--special drop,flag,keep", 7},
                                     {"--special keep,drop,drop", 7},
                                     {"--exclude-types 2-1,3-3", 6},
                                     {"--exclude-molecule intra", 4},
                                     {"--exclude-molecule inter", 6},
                                     {"--type-cutoffs 1-2:1.5,3-1:12", 9}}) {
    EXPECT_EQ(report(chain(folder), std::string("--cutoff 5 --half --verify ") + flags)["pairs"],
              pairs)
        << flags;
  }
}

TEST(Runner, NamesARuleThatItCannotReadOrApply) {
  Folder const folder;
  auto const build = "build " + shell_word(chain(folder)) + " --cutoff 5 ";
  EXPECT_TRUE(fails(build + "--special drop,keep", "three of drop, keep and flag"));
  EXPECT_TRUE(fails(build + "--exclude-types 1-2,3", "'3' is not a pair of types"));
  EXPECT_TRUE(fails(build + "--type-cutoffs 1-2", "with a cutoff, such as"));
  EXPECT_TRUE(fails(build + "--type-cutoffs 1-2:-1", "must be finite and not negative"));
  EXPECT_TRUE(fails(build + "--exclude-molecule both", "--exclude-molecule"));
  EXPECT_TRUE(fails(build + "--frames all -o list.h5", "excludes"));
  auto const xyz = "build " + trajectory(folder) + " --cutoff 2 ";
  EXPECT_TRUE(fails(xyz + "--special drop,drop,drop", "needs bonds"));
  EXPECT_TRUE(fails(xyz + "--frames all --exclude-molecule intra", "frame 0: --exclude-molecule"));
  auto const bare = shell_word(folder.file("bare.xyz", "1\nProperties=pos:R:3\n0 0 0\n"));
  EXPECT_TRUE(fails("build " + bare + " --cutoff 2 --exclude-types 1-1", "needs types"));
}

TEST(Runner, ReportsEveryFrame) {
  Folder const folder;
  auto const command = "build " + trajectory(folder) + " --cutoff 2 --frames all";
  auto const outcome = run(command + " --json");
  EXPECT_EQ(outcome.err, "");
  std::istringstream lines(outcome.out);
  std::vector<int> seen;
  for (std::string line; std::getline(lines, line);) {
    auto const object = nlohmann::json::parse(line);
    seen.insert(seen.end(), {object["frame"].get<int>(), object["pairs"].get<int>()});
  }
  EXPECT_EQ(seen, (std::vector{0, 2, 1, 2, 2, 0}));
  auto const table = run(command).out;
  EXPECT_EQ(std::count(table.begin(), table.end(), '\n'), 4);
}

TEST(Runner, ShowsProgressOnATerminal) {
  Folder const folder;
  auto const outcome =
      run_program("script", "-qec \"" + shell_word(PLESIO_RUNNER) + " build " + trajectory(folder) +
                                " --cutoff 2 --frames all\" /dev/null < /dev/null");
  if (outcome.status == 127 || contains(outcome.err, "pseudo-terminal")) {
    GTEST_SKIP() << "script(1) cannot make a terminal here";
  }
  EXPECT_TRUE(contains(outcome.out, "###] 100%, frames: 3\r\033[K"));
}

TEST(Rdf, AveragesOverFramesIntoATableAndAPlot) {
  Folder const folder;
  auto const outcome = run("rdf " + trajectory(folder) + " --cutoff 2 --bins 2 --frames all -o " +
                           shell_word(folder.path("g.csv")));
  EXPECT_TRUE(contains(outcome.out, "from 3 frames"));
  // Two frames of three have one neighbor in a shell of 28 pi / 3, at a density of 1 / 1000.
  EXPECT_EQ(contents_of(folder.path("g.csv")),
            "r,g,coordination\n0.5,0,0\n1.5,22.73642044,0.6666666667\n");
  EXPECT_TRUE(contains(contents_of(folder.path("g.svg")), "points='227.5,390 542.5,37.6 '"));
}

TEST(Rdf, WritesNothingIfItCannotBeTaken) {
  Folder const folder;
  auto const open = folder.file("open.xyz", "1\n\nO 0 0 0\n");
  auto const flags = " --cutoff 2 -o " + shell_word(folder.path("g.csv"));
  EXPECT_TRUE(fails("rdf " + shell_word(open) + flags, "periodic along all three axes"));
  EXPECT_TRUE(fails("rdf " + trajectory(folder) + flags + " --pair 1-7", "no such particles"));
  EXPECT_TRUE(
      fails("rdf " + trajectory(folder) + flags + " --svg " + trajectory(folder), "the input"));
  EXPECT_TRUE(fails("rdf " + trajectory(folder) + " --cutoff 2 -o g.svg", "would both be"));
  EXPECT_EQ(folder.size(), 2);
}

}  // namespace
}  // namespace plesio::test
