// What the runner makes of its input, and what it shows of it.

#include <cmath>

#include "harness/systems.hpp"
#include "runner/run.hpp"

namespace plesio::test {
namespace {

/// A square lattice of 6 by 6, as LAMMPS writes one in two dimensions.
std::string flat_data() {
  std::string text =
      "flat\n\n36 atoms\n1 atom types\n0 6 xlo xhi\n0 6 ylo yhi\n-0.5 0.5 zlo zhi\n\nAtoms\n\n";
  for (int i = 0; i < 36; ++i) {
    text += std::to_string(i + 1) + " 1 " + std::to_string(i % 6) + ' ' + std::to_string(i / 6) +
            " 0\n";
  }
  return text;
}

TEST(Runner, TakesAndShowsThePeriodicAxes) {
  Folder const folder;
  auto const file = folder.file("flat.data", flat_data());
  auto const json = report(file, "--cutoff 1.1 --periodic xy --verify");
  EXPECT_EQ(json["pairs"], 4 * 36);
  EXPECT_EQ(json["periodic"], "xy");
  EXPECT_EQ(json["box"][1], (std::vector{0, 6, 0}));
  EXPECT_EQ(json["atom_style"], "atomic");
  EXPECT_EQ(report(file, "--cutoff 1.1 --periodic none")["pairs"], 4 * 30);
  EXPECT_EQ(report(file, "--cutoff 1.1 --periodic xyz")["pairs"], 6 * 36);
  EXPECT_EQ(report(file, "--cutoff 0.9")["pairs"], 0);

  for (std::string const flags :
       {"--cutoff 1.1 ", "--nearest 4 ", "--cutoff 0.5 --type-cutoffs 1-1:1 "})
    EXPECT_TRUE(fails_with(run("build " + flags + shell_word(file)), "give --periodic xy"));
  EXPECT_TRUE(refuses([&] { return io::read_snapshot(file); }, "Selection::periodic"));
  auto const outcome = run("build --cutoff 0.9 " + shell_word(file));
  EXPECT_TRUE(contains(
      outcome.out, "box        (6, 0, 0) (0, 6, 0) (0, 0, 1)\nperiodic   xyz\natom style atomic"));
  EXPECT_TRUE(fails_with(run("build --cutoff 1 --periodic ab " + shell_word(file)), "--periodic"));
}

TEST(Runner, TakesGOfRInTwoDimensions) {
  Folder const folder;
  auto const outcome =
      run("rdf --cutoff 1.2 --bins 2 --periodic xy -o " + shell_word(folder.path("g.csv")) + " " +
          shell_word(folder.file("flat.data", flat_data())));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  auto const last = numbers_in(contents_of(folder.path("g.csv"))).back();
  EXPECT_NEAR(last.at(1), 4 / (35.0 / 36 * M_PI * (1.2 * 1.2 - 0.6 * 0.6)), 1e-8);
  EXPECT_EQ(last.at(2), 4);
}

TEST(Runner, TakesNamesForTypesInEveryFrame) {
  Folder const folder;
  std::string const head = "3\nLattice=\"9 0 0 0 9 0 0 0 9\"\n";
  auto const file = folder.file(
      "in.xyz", head + "O 0 0 0\nH 1 0 0\nH 0 1 1\n" + head + "C 0 0 0\nH 1 0 0\nO 0 1 1\n");
  auto const pairs = [&](std::string const& flags) {
    return report(file, "--cutoff 2 --batch --verify " + flags)["system_pairs"];
  };
  EXPECT_EQ(pairs("--exclude-types H-O"), (std::vector{2, 4}));
  EXPECT_EQ(pairs("--type-cutoffs C-O:1.2,H-H:1"), (std::vector{4, 4}));
  auto const first = report(file, "--cutoff 2 --exclude-types C-H");
  EXPECT_EQ(first["pairs"], 6);
  EXPECT_EQ(first["species"], (nlohmann::json{{"1", "H"}, {"2", "O"}}));

  auto const flags = " --cutoff 2 " + shell_word(file);
  ASSERT_EQ(
      run("rdf --frames all --pair O-H -o " + shell_word(folder.path("g.csv")) + flags).status, 0);
  EXPECT_EQ(numbers_in(contents_of(folder.path("g.csv"))).back().at(2), 1.5);
  EXPECT_TRUE(fails_with(run("build --exclude-types H-Ox" + flags),
                         "no species is called 'Ox': the file has C, H, O"));
  EXPECT_TRUE(fails_with(
      run("build --cutoff 0.5 --exclude-types H-O " + shell_word(folder.file("d", flat_data()))),
      "use the types' numbers"));
}

TEST(Runner, AsksForTheAtomStyleOnlyIfItMatters) {
  Folder const folder;
  auto const file =
      folder.file("in.data",
                  "t\n\n2 atoms\n2 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n\n"
                  "Atoms\n\n1 1 1 0 0 0\n2 1 2 0 0 1\n");
  EXPECT_EQ(report(file, "--cutoff 2")["atom_style"], "molecular or charge");
  for (std::string const flag : {"--exclude-types 1-2", "--exclude-molecule intra"}) {
    EXPECT_TRUE(
        fails_with(run("build --cutoff 2 " + flag + " " + shell_word(file)), "--atom-style"));
    EXPECT_EQ(report(file, "--cutoff 2 --atom-style molecular " + flag)["pairs"], 0);
  }
  EXPECT_EQ(report(file, "--cutoff 2 --atom-style charge --exclude-types 1-2")["pairs"], 2);
}

TEST(Runner, KeepsTextAsText) {
  Folder const folder;
  auto snapshot = crystal(4, 1);
  snapshot.unit = "\xC2\xB5m]]>&\x1B[2J\xC2\x9B\xFF";
  auto const file = folder.path("a\x1B[1m.h5md");
  io::write_h5md(file, {snapshot});
  std::string const end = "\\u001b[2J\\u009b\xEF\xBF\xBD";
  auto const flags = " --cutoff 1.5 " + shell_word(file);
  auto const text = run("build" + flags).out;
  EXPECT_TRUE(contains(text, "a\\u001b[1m.h5md"));
  EXPECT_TRUE(contains(text, "\xC2\xB5m]]>&" + end));
  EXPECT_TRUE(contains(run("build --json" + flags).out, end));
  EXPECT_TRUE(fails_with(run("build --frame 1" + flags), "a\\u001b[1m.h5md"));
  ASSERT_EQ(run("rdf -o " + shell_word(folder.path("g.csv")) + flags).status, 0);
  EXPECT_TRUE(contains(contents_of(folder.path("g.svg")), "r (\xC2\xB5m]]&gt;&amp;" + end + ")"));
}

TEST(Runner, ChecksItsOutputBeforeItsInput) {
  Folder const folder;
  for (std::string const command : {"build --cutoff 1 absent", "rdf --cutoff 1 absent"}) {
    EXPECT_TRUE(
        fails_with(run(command + " -o " + shell_word(folder.path("no/out"))), "cannot write"));
  }
}

TEST(Runner, WarnsIfALauncherHasStartedItWithoutItsMpi) {
  std::string const launched = "SLURM_STEP_NUM_TASKS=4 ";
  EXPECT_TRUE(contains(run("--version", launched).err, "each process does the whole job"));
  EXPECT_EQ(run("--version", launched + "PLESIO_NO_MPI=1 ").err, "");
}

}  // namespace
}  // namespace plesio::test
