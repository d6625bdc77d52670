// The runner and the MD example under mpiexec, against themselves on one rank.

#include <iomanip>

#include <plesio/io/snapshot.hpp>

#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "runner/run.hpp"
#include "support/uneven.hpp"
#include "support/workloads.hpp"

namespace plesio::test {
namespace {

std::string on(int ranks) {
  return "timeout 300 " + shell_word(PLESIO_MPIEXEC) + " " + std::to_string(ranks) + " ";
}

/// A LAMMPS data file of a system in LAMMPS's form of a box.
std::string data_text(io::Snapshot const& system) {
  auto const& [a, b, c] =
      std::array{system.box.vector(0), system.box.vector(1), system.box.vector(2)};
  std::ostringstream out;
  out << std::setprecision(17) << "title\n\n"
      << system.positions.size() << " atoms\n"
      << system.bonds.size() << " bonds\n4 atom types\n0 " << a[0] << " xlo xhi\n0 " << b[1]
      << " ylo yhi\n0 " << c[2] << " zlo zhi\n"
      << b[0] << ' ' << c[0] << ' ' << c[1] << " xy xz yz\n\nAtoms # molecular\n\n";
  bool const bonded = !system.ids.empty();
  auto const id = [&](std::size_t i) {
    return bonded ? system.ids[i] : static_cast<std::int64_t>(i + 1);
  };
  auto const put = [&](Vector const& v) {
    out << ' ' << v[0] << ' ' << v[1] << ' ' << v[2] << '\n';
  };
  for (std::size_t i = 0; i < system.positions.size(); ++i) {
    out << id(i) << ' ' << (bonded ? system.molecules[i] : 1) << ' '
        << (bonded ? system.types[i] + 1 : 1);
    put(system.positions[i]);
  }
  out << (bonded ? "\nBonds\n\n" : "\nVelocities\n\n");
  for (std::size_t n = 0; n < system.bonds.size(); ++n) {
    out << n + 1 << " 1 " << system.bonds[n][0] << ' ' << system.bonds[n][1] << '\n';
  }
  for (std::size_t i = 0; i < system.velocities.size(); ++i) {
    out << id(i);
    put(system.velocities[i]);
  }
  return out.str();
}

void expect_same_totals(std::string const& file, std::string const& flags, int ranks) {
  auto const one = report(file, flags);
  auto const many = report(file, flags + " --verify", on(ranks));
  for (auto const* key :
       {"particles", "pairs", "min_neighbors", "mean_neighbors", "max_neighbors", "shifts"}) {
    EXPECT_EQ(many[key], one[key]) << key << " of " << file << ' ' << flags;
  }
  EXPECT_EQ(many["ranks"], ranks);
  EXPECT_EQ(many["verified"], true);
}

TEST(RunnerOnRanks, ReportsTheTotalsOfOneRank) {
  expect_same_totals(liquid, "--cutoff 2.8", 4);
  expect_same_totals(liquid, "--cutoff 7 --half --layout padded --precision float", 7);
  Folder const folder;
  // Pairs at exactly the cutoff, and ties for the nearest, in a box that does not round well.
  io::write_h5md(folder.path("crystal.h5md"), {crystal(6, 0.7)});
  expect_same_totals(folder.path("crystal.h5md"), "--cutoff 1.4 --nearest 9", 4);
  expect_same_totals(folder.path("crystal.h5md"), "--cutoff 0.7", 2);
  expect_same_totals(folder.file("two.xyz", "2\n\nO 0 0 0\nH 1 0 0\n"), "--cutoff 2", 4);
}

TEST(RunnerOnRanks, TakesRadiiAndFindsTheNearestWithoutACutoff) {
  expect_same_totals(PLESIO_SOURCE_DIR "/examples/data/grains.data", "--radii sum --half", 4);
  Folder const folder;
  io::write_h5md(folder.path("plummer.h5md"), {support::plummer_sphere(700)});
  expect_same_totals(folder.path("plummer.h5md"), "--nearest 20", 7);
  // Each rank has fewer than are wanted, and the rows have ties.
  io::write_h5md(folder.path("crystal.h5md"), {crystal(3, 0.7)});
  expect_same_totals(folder.path("crystal.h5md"), "--nearest 40", 4);
  expect_same_totals(folder.path("crystal.h5md"), "--nearest 20 --periodic none", 2);
}

TEST(RunnerOnRanks, WritesTheFileOfOneRank) {
  Folder const folder;
  auto const file = folder.file("molecules.data", data_text(molecules(triclinic(), 300)));
  std::string const flags =
      "--cutoff 4.5 --half --sorted --special drop,flag,flag --exclude-types 1-2 --type-cutoffs "
      "3-3:2 -o ";
  auto const one = report(file, flags + shell_word(folder.path("one.h5")));
  auto const many = report(file, "--verify " + flags + shell_word(folder.path("many.h5")), on(4));
  EXPECT_EQ(many["pairs"], one["pairs"]);
  EXPECT_GT(one["pairs"], 10000);
  EXPECT_TRUE(contents_of(folder.path("many.h5")) == contents_of(folder.path("one.h5")));
  expect_same_totals(file, "--cutoff 2 --exclude-molecule intra", 2);
}

TEST(RunnerOnRanks, PrintsEachFrameAndOtherCommandsOnce) {
  Folder const folder;
  io::write_h5md(folder.path("in.h5md"),
                 {gas(triclinic(), 200), gas(triclinic(), 1), gas(triclinic(), 90)});
  auto const arguments = "build " + shell_word(folder.path("in.h5md")) + " --cutoff 3 --frames all";
  auto one = numbers_in(run(arguments).out);
  auto many = numbers_in(run(arguments, on(2)).out);
  ASSERT_EQ(many.size(), 3U);
  for (auto* rows : {&one, &many}) {
    for (auto& row : *rows) row.pop_back();  // The time.
  }
  EXPECT_EQ(many, one);
  EXPECT_EQ(run("--version", on(2)).out, run("--version").out);
  EXPECT_EQ(run("--version", "PLESIO_NO_MPI=1 " + on(2)).out,
            run("--version").out + run("--version").out);
}

TEST(RunnerOnRanks, SaysOnceWhatIsWrongOnOneRank) {
  Folder const folder;
  auto snapshot = gas(triclinic(), 100);
  snapshot.positions[70][1] = std::nan("");
  io::write_h5md(folder.path("in.h5md"), {snapshot});
  auto const bad = run("build " + shell_word(folder.path("in.h5md")) + " --cutoff 2", on(4));
  EXPECT_EQ(bad.status, 2);
  EXPECT_TRUE(contains(bad.err, "plesio: rank 2: the position of particle 70 is not finite\n"));
  EXPECT_EQ(bad.err.find("plesio: "), bad.err.rfind("plesio: "));

  auto const unwritable = run(
      "build " + shell_word(liquid) + " --cutoff 2 -o " + shell_word(folder.path("none/list.h5")),
      on(2));
  EXPECT_EQ(unwritable.status, 2);
  EXPECT_TRUE(contains(unwritable.err, "none/list.h5"));
  auto const differing = run("info : -n 1 " + shell_word(PLESIO_RUNNER) + " --version", on(1));
  EXPECT_EQ(differing.status, 2);
  EXPECT_TRUE(contains(differing.err, "rank 1: its arguments differ"));
}

class MdOnRanks : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(, MdOnRanks, testing::Values(1, 2, 4, 7),
                         testing::PrintToStringParamName());

TEST_P(MdOnRanks, FollowsTheSerialEnergyFor100Steps) {
  auto melt = support::hot_crystal(6);
  double const side = melt.box.vector(0)[0];
  melt.box = {{side, 0, 0}, {side / 6, side, 0}, {-side / 3, side / 6, side}};
  Folder const folder;
  auto const arguments = shell_word(folder.file("melt.data", data_text(melt))) +
                         (GetParam() == 2 ? " morse 100" : " lj 100");
  auto const serial = numbers_in(run_program(PLESIO_MD, arguments).out);
  auto const outcome = run_program(PLESIO_MD_MPI, arguments, on(GetParam()));
  auto const rows = numbers_in(outcome.out);
  ASSERT_EQ(rows.size(), 3U) << outcome.err;
  ASSERT_EQ(serial.size(), 3U);
  EXPECT_GT(serial[2][1] - serial[0][1], 0.5);  // It has melted.
  for (int n = 0; n < 12; ++n) EXPECT_NEAR(rows[n / 4].at(n % 4), serial[n / 4].at(n % 4), 1e-8);
}

}  // namespace
}  // namespace plesio::test
