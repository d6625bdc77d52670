#include <algorithm>

#include "harness/errors.hpp"
#include "harness/systems.hpp"
#include "runner/run.hpp"

namespace plesio::test {
namespace {

std::string build_liquid(std::string const& flags) {
  return "build " + shell_word(liquid) + " " + flags;
}

TEST(Runner, PrintsCountsKernelsAndPhases) {
  auto const outcome = run(build_liquid("--cutoff 2.8 --verify --kernels portable"));
  EXPECT_EQ(outcome.status, 0);
  for (char const* part :
       {"particles  1372", "pairs      103424", "mean 75.38", "portable kernels, binned", "  bin ",
        "  fill ", "filter scalar, fill from masks", "equal to brute force"}) {
    EXPECT_TRUE(contains(outcome.out, part));
  }
}

TEST(Runner, PassesEachFlagOn) {
  auto const json = report(liquid,
                           "--cutoff 2.8 --half --layout padded --precision float --repeat 3 "
                           "--algorithm all-pairs --shifts --sorted --verify");
  EXPECT_EQ(json["pairs"], 51712);
  EXPECT_EQ(json["min_neighbors"], 0);
  EXPECT_EQ(json["layout"], "padded");
  EXPECT_EQ(json["precision"], "float");
  EXPECT_EQ(json["algorithm"], "all-pairs");
  EXPECT_EQ(json["filter"], "none");
  EXPECT_EQ(json["fill"], "search");
  EXPECT_EQ(json["shifts"], true);
  EXPECT_EQ(json["verified"], true);
  EXPECT_TRUE(json["phase_seconds"].contains("sort"));
  EXPECT_TRUE(json["build_seconds"].is_number_float());
}

TEST(Runner, FindsTheSamePairsOnAnyNumberOfThreads) {
  Folder const folder;
  auto const file = folder.path("liquid.h5md");
  ASSERT_EQ(run("generate lj-32k -o " + shell_word(file)).status, 0);
  EXPECT_EQ(report(file, "--cutoff 2.8 --threads 3")["pairs"],
            report(file, "--cutoff 2.8 --threads 1")["pairs"]);
  EXPECT_TRUE(fails_with(run(build_liquid("--cutoff 2.8 --threads 0")), "--threads"));
}

TEST(Runner, RoundsPositionsForFloatPrecision) {
  Folder const folder;
  auto const file = folder.file("in.xyz", "2\n\nH 0 0 0\nH 1.00000001 0 0\n");
  EXPECT_EQ(report(file, "--cutoff 1 --verify")["pairs"], 0);
  EXPECT_EQ(report(file, "--cutoff 1 --verify --precision float")["pairs"], 2);
  EXPECT_EQ(report(file, "--cutoff 1 --verify --precision float --strict")["pairs"], 0);
}

TEST(Runner, TurnsShiftsOnWhereTheBoxNeedsThem) {
  Folder const folder;
  auto const file = folder.file("in.xyz", "1\nLattice=\"1 0 0 0 1 0 0 0 1\"\nPo 0 0 0\n");
  auto const json = report(file, "--cutoff 1.5");
  EXPECT_EQ(json["pairs"], 18);
  EXPECT_EQ(json["shifts"], true);
}

// The counts are ASE's.
TEST(Runner, ReadsTheFilesOfEachH5mdWriter) {
  struct Case {
    char const* file;
    char const* flags;
    int particles;
    int pairs;
    char const* unit;
  };
  for (auto const& [file, flags, particles, pairs, unit] :
       {Case{"lammps.h5md", "--cutoff 2.8 --frame 1", 256, 15796, ""},
        {"mdanalysis.h5md", "--cutoff 0.4 --frame 1", 40, 328, "nm"},
        {"mdanalysis_no_box.h5md", "--cutoff 2.5", 10, 34, "Angstrom"},
        {"znh5md.h5", "--cutoff 2.5 --frame 0", 20, 82, "Angstrom"},
        {"znh5md.h5", "--cutoff 2.5 --frame 1", 12, 32, "Angstrom"},
        {"znh5md.h5", "--cutoff 2.5 --frame 2", 30, 188, "Angstrom"}}) {
    auto const json = report(data_file(file), flags);
    EXPECT_EQ(json["particles"], particles) << file;
    EXPECT_EQ(json["pairs"], pairs) << file;
    EXPECT_EQ(json["unit"], unit) << file;
  }
}

TEST(Runner, BuildsAllFramesAsOneBatch) {
  auto const json = report(data_file("znh5md.h5"), "--cutoff 2.5 --batch --verify");
  EXPECT_EQ(json["systems"], 3);
  EXPECT_EQ(json["particles"], 62);
  EXPECT_EQ(json["system_pairs"], (std::vector{82, 32, 188}));

  Folder const folder;
  auto const file = folder.file(
      "in.xyz", "2\n\nH 0 0 0\nH 1 0 0\n0\n\n1\nLattice=\"1 0 0 0 1 0 0 0 1\"\nPo 0 0 0\n");
  EXPECT_EQ(report(file, "--cutoff 1.5 --batch --verify")["system_pairs"], (std::vector{2, 0, 18}));
  EXPECT_EQ(report(file, "--cutoff 1.5 --batch --nearest 4 --verify -o " +
                             shell_word(folder.path("out")))["pairs"],
            6);
  EXPECT_TRUE(contains(run("build --cutoff 1 --batch " + shell_word(file)).out, "a batch of 3"));
  EXPECT_TRUE(fails_with(run("build --cutoff 1 --batch --frame 1 " + shell_word(file)), "--batch"));
}

TEST(Runner, RefusesAListThatCannotFitWithItsBytes) {
  EXPECT_TRUE(fails_with(run(build_liquid("--cutoff 500")), "e+12 bytes in"));
  EXPECT_TRUE(fails_with(run(build_liquid("--cutoff 2.8e10")), "bytes: check the cutoff"));
}

TEST(Runner, WritesTheSameSortedFileOnEveryPath) {
  Folder const folder;
  auto const written = [&](std::string const& flags) {
    auto const path = folder.path("list.h5");
    EXPECT_EQ(run(build_liquid("--cutoff 2.8 --sorted -o " + shell_word(path) + flags)).status, 0);
    return contents_of(path);
  };
  auto const first = written("");
  EXPECT_GT(first.size(), 4U * 103424);
  EXPECT_TRUE(written(" --layout padded --algorithm all-pairs --kernels portable") == first);
  EXPECT_EQ(folder.size(), 1);
}

TEST(Runner, RefusesBadArgumentsInOneLine) {
  EXPECT_TRUE(fails_with(run(""), "a command is missing"));
  EXPECT_TRUE(fails_with(run("frobnicate"), "frobnicate"));
  EXPECT_TRUE(fails_with(run("generate lj-2m"), "lj-2m"));
  EXPECT_TRUE(fails_with(run(build_liquid("")), "--cutoff"));
  EXPECT_TRUE(fails_with(run(build_liquid("--cutoff 0")), "cutoff must be positive"));
  EXPECT_TRUE(fails_with(run(build_liquid("--cutoff -1")), "cutoff must be positive"));
  EXPECT_TRUE(fails_with(run(build_liquid("--cutoff 2,8")), "'2,8' is not a number"));
  EXPECT_TRUE(fails_with(run(build_liquid("--cutoff 1 --repeat 0")), "--repeat"));
  EXPECT_TRUE(fails_with(run(build_liquid("--cutoff 1 --layout wide")), "--layout"));
  EXPECT_TRUE(fails_with(run(build_liquid("--cutoff 1 --frame 7")), "no frame 7"));
}

TEST(Runner, RefusesBadFilesInOneLine) {
  Folder const folder;
  auto const build = [](std::string const& path) {
    return run("build --cutoff 1 " + shell_word(path));
  };
  EXPECT_TRUE(fails_with(build(folder.path("none.h5md")), "none.h5md: No such file"));
  EXPECT_TRUE(fails_with(build(folder.path(".")), "not a regular file"));
  EXPECT_TRUE(fails_with(build(data_file("list_v1.h5")), "/particles is missing"));
  EXPECT_TRUE(
      fails_with(build(folder.file("cut.h5md", contents_of(liquid).substr(0, 9000))), "cut off"));
  auto snapshot = crystal(3, 1);
  snapshot.positions[5][1] = NAN;
  io::write_h5md(folder.path("nan.h5md"), {snapshot});
  EXPECT_TRUE(fails_with(build(folder.path("nan.h5md")), "particle 5 is NaN"));
}

TEST(Runner, NeverReplacesItsInput) {
  Folder const folder;
  auto const file = folder.file("in.h5md", contents_of(liquid));
  std::filesystem::create_symlink(file, folder.path("link"));
  EXPECT_TRUE(fails_with(
      run("build --cutoff 1 " + shell_word(file) + " -o " + shell_word(folder.path("link"))),
      "is the input file"));
  EXPECT_TRUE(contents_of(file) == contents_of(liquid));
}

TEST(Runner, LeavesNoFileWhenItCannotFinishOne) {
  Folder const folder;
  auto const flags = [&](char const* name) {
    return build_liquid("--cutoff 2.8 -o " + shell_word(folder.path(name)));
  };
  EXPECT_TRUE(fails_with(run(flags("absent/list.h5")), "cannot write"));
  // A limit on the file's size fails a write just as a full disk does.
  for (char const* blocks : {"2", "100"}) {
    EXPECT_TRUE(fails_with(run(flags("list.h5"), std::string("ulimit -f ") + blocks + "; "),
                           "list.h5: File too large"));
  }
  EXPECT_EQ(folder.size(), 0);
}

TEST(Runner, GeneratesAWorkloadThatItCanBuild) {
  Folder const folder;
  auto const path = folder.path("lj.h5md");
  auto const outcome = run("generate lj-32k --order shuffled -o " + shell_word(path));
  EXPECT_TRUE(contains(outcome.out, "32000 particles, for --cutoff 2.8"));
  EXPECT_NEAR(report(path, "--cutoff 2.8")["mean_neighbors"].get<double>(), 76, 0.5);
}

TEST(Runner, DescribesItself) {
  auto const info = run("info");
  EXPECT_EQ(info.status, 0);
  for (char const* part : {"Kokkos", "execution space", "Tuning table"}) {
    EXPECT_TRUE(contains(info.out, part));
  }
  EXPECT_TRUE(contains(run("build --help").out, "--cutoff"));
  EXPECT_EQ(run("--version").out, "plesio " PLESIO_VERSION "\n");
}

}  // namespace
}  // namespace plesio::test
