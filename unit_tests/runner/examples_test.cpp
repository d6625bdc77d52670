// The granular and the SPH example, against LAMMPS and the analytic profile.

#include "runner/run.hpp"

namespace plesio::test {
namespace {

constexpr char const* grains = PLESIO_SOURCE_DIR "/examples/data/grains.data";

/// What examples/dem does. It prints that program's first four columns. The motion is
/// chaotic, so rounding errors would show in a longer run.
constexpr char const* lammps_shear = R"lammps(
atom_style sphere
newton off
read_data grains.data
change_box all triclinic
comm_modify vel yes
neighbor 0.1 bin
neigh_modify delay 0
pair_style gran/hooke/history 2000 500 20 0 0.5 0
pair_coeff * *
variable flow atom 0.5*y
velocity all set v_flow 0 0
timestep 0.001
fix move all nve/sphere
fix shear all deform 1 xy erate 0.5 remap v
compute torque all property/atom tqx tqy tqz
variable force atom sqrt(fx^2+fy^2+fz^2)
variable torque atom sqrt(c_torque[1]^2+c_torque[2]^2+c_torque[3]^2)
compute means all reduce ave v_force v_torque
compute virial all pressure NULL virial
variable stress equal -c_virial[4]
thermo_style custom step c_means[1] c_means[2] v_stress
thermo_modify norm no
fix table all print 250 "$(step) $(c_means[1]) $(c_means[2]) $(v_stress)" file table screen no
thermo 250
run 1250
)lammps";

TEST(Example, ShearsGrainsWithTheForcesOfLammps) {
  if (std::string(PLESIO_LAMMPS).empty()) GTEST_SKIP() << "LAMMPS was not found";
  Folder const folder;
  static_cast<void>(folder.file("grains.data", contents_of(grains)));
  auto const lammps =
      run_program(PLESIO_LAMMPS, "-log none -in " + shell_word(folder.file("in", lammps_shear)),
                  "cd " + shell_word(folder.path("")) + " && ");
  auto const expected = numbers_in(contents_of(folder.path("table")));
  ASSERT_EQ(expected.size(), 6U) << lammps.out;

  auto const outcome = run_program(PLESIO_DEM, shell_word(grains));
  auto const rows = numbers_in(outcome.out);
  ASSERT_EQ(rows.size(), expected.size()) << outcome.err;
  for (std::size_t n = 0; n < rows.size(); ++n) {
    for (int column = 0; column < 4; ++column) {
      EXPECT_NEAR(rows[n].at(column), expected[n].at(column), 1e-6) << "row " << n;
    }
  }
  EXPECT_GT(rows.back().at(2), 0.1) << "friction has done nothing";
}

TEST(Example, EstimatesTheDensityOfAPlummerSphere) {
  auto const outcome = run_program(PLESIO_SPH, "");
  auto const rows = numbers_in(outcome.out);
  ASSERT_EQ(rows.size(), 5U) << outcome.err;
  // Smoothing flattens the profile a little.
  for (auto const& row : rows) EXPECT_NEAR(row.at(3) / row.at(4), 1, 0.08) << "from " << row.at(0);
}

}  // namespace
}  // namespace plesio::test
