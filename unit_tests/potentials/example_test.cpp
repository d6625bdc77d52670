// The MD example and its twin on ranks, against runs of LAMMPS.

#include <cmath>

#include "potentials/lammps_forces.hpp"
#include "runner/run.hpp"

namespace plesio::test {
namespace {

struct FieldCase {
  char const* name;
  /// A file's name, unless it is "mixture".
  std::string potential;
  int types;
  double spacing;
  std::string commands;
};

class MdExample : public testing::TestWithParam<FieldCase> {};

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest's name.
void PrintTo(FieldCase const& given, std::ostream* out) { *out << given.name; }

INSTANTIATE_TEST_SUITE_P(
    , MdExample,
    testing::Values(
        FieldCase{"mixture", "mixture", 2, 1.07,
                  "pair_style lj/cut 2.5\npair_coeff 1 1 1 1\npair_coeff 1 2 1.5 0.8 2\npair_coeff "
                  "2 2 0.5 0.88 2.2"},
        FieldCase{"eam", "Cu_u3.eam", 1, 2.55, "pair_style eam\npair_coeff * * ${file}"},
        FieldCase{"alloy", "CuNi.eam.alloy", 2, 2.5,
                  "pair_style eam/alloy\npair_coeff * * ${file} Ni Cu"},
        FieldCase{"sw", "CdTe.sw", 2, 3.3, "pair_style sw\npair_coeff * * ${file} Cd Te"},
        FieldCase{"tersoff", "Si.tersoff", 1, 2.75,
                  "pair_style tersoff\npair_coeff * * ${file} Si"}),
    testing::PrintToStringParamName());

TEST_P(MdExample, FollowsLammpsFor100Steps) {
  if (!has_lammps_program() || !has_potential_files())
    GTEST_SKIP() << "LAMMPS or its potential files were not found";
  FieldCase const& given = GetParam();
  bool const is_reduced = given.potential == "mixture";
  std::string const potential = is_reduced ? given.potential : potential_file(given.potential);
  ChargedSystem system = rattled(given.types, given.spacing, 6);
  for (Vector& v : system.velocities) v *= is_reduced ? 0.2 : 3;
  Folder const folder;
  std::string const atoms = folder.file("atoms.data", data_file_of(system, false));
  static_cast<void>(folder.file("in", std::string("variable file index ") + potential + "\nunits " +
                                          (is_reduced ? "lj" : "metal") +
                                          "\nread_data atoms.data\n" + given.commands + R"lammps(
neigh_modify every 1 delay 0
fix move all nve
thermo_modify norm yes
thermo 50
fix table all print 50 "$(step) $(pe) $(etotal) $(press)" file table screen no
run 100
)lammps"));
  auto const lammps =
      run_program(PLESIO_LAMMPS, "-log none -in in", "cd " + shell_word(folder.path("")) + " && ");
  auto const expected = numbers_in(contents_of(folder.path("table")));
  ASSERT_EQ(expected.size(), 3U) << lammps.out;

  auto const expect_run = [&](char const* program, std::string const& prelude, bool mixed) {
    SCOPED_TRACE(prelude + program + (mixed ? " mixed" : ""));
    auto const outcome = run_program(
        program, shell_word(atoms) + ' ' + shell_word(potential) + (mixed ? " 100 mixed" : " 100"),
        prelude);
    auto const rows = numbers_in(outcome.out);
    ASSERT_EQ(rows.size(), 3U) << outcome.err;
    for (int n = 0; n < 12; ++n) {
      double const size =
          std::max(std::fabs(expected[0].at(n % 4)), std::fabs(expected[n / 4].at(n % 4)));
      EXPECT_NEAR(rows[n / 4].at(n % 4), expected[n / 4].at(n % 4), (mixed ? 1e-3 : 1e-9) * size)
          << n;
    }
  };
  expect_run(PLESIO_MD, "", false);
  expect_run(PLESIO_MD, "", true);
#ifdef PLESIO_WITH_MPI
  expect_run(PLESIO_MD_MPI, shell_word(PLESIO_MPIEXEC) + " 3 ", false);
#endif
}

TEST(MdExampleInput, TakesElementsByTheirNamesAndRefusesWhatDoesNotFit) {
  Folder const folder;
  std::string const parameters = " 2 2.1 1.8 21 1.2 -0.33 7 0.6 4 0 0\n";
  std::string const potential =
      folder.file("two.sw", "B B B" + parameters + "A A A 1" + parameters.substr(2));
  auto const run_pair = [&](std::string const& second, std::string const& file) {
    std::string const atoms = "2\nLattice=\"9 0 0 0 9 0 0 0 9\"\nA 0 0 0\n" + second + " 2.4 0 0\n";
    return run_program(PLESIO_MD,
                       shell_word(folder.file("atoms.xyz", atoms)) + ' ' + shell_word(file) + " 0");
  };
  auto const rows = numbers_in(run_pair("A", potential).out);
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_NEAR(rows[0].at(1),
              3.5 * (0.6 * std::pow(2.1 / 2.4, 4) - 1) * std::exp(2.1 / (2.4 - 3.78)), 1e-12);
  EXPECT_TRUE(contains(run_pair("B", potential).err, "is missing"));
  EXPECT_TRUE(contains(run_pair("C", potential).err, "lacks the element C"));
  EXPECT_TRUE(contains(run_pair("C", folder.file("one.sw", "X X X" + parameters)).err,
                       "has elements only up to type"));
  EXPECT_TRUE(
      contains(run_pair("A", folder.file("real.sw", "# UNITS: real\nA A A" + parameters)).err,
               "not in metal units"));
  EXPECT_TRUE(contains(run_pair("A", "sticky").err, "the potential must be"));
}

}  // namespace
}  // namespace plesio::test
